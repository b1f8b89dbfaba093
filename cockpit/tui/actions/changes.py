"""This action reviews what a session changed, and sends it comments on the lines."""

import itertools
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.diffs import DiffLine
from cockpit.core.actions.reply import reply
from cockpit.core.board.records import BoardRow
from cockpit.core.review.branch_state import read_branch_state
from cockpit.core.review.changes import Changes
from cockpit.core.review.review import comments_as_reply, mark_reviewed, read_review
from cockpit.tui.actions.launch import launcher_for, run_in_place
from cockpit.tui.desktop import git_tool_command
from cockpit.tui.host import Host
from cockpit.tui.views.changes import diff_line, lexer_for
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import Dialog, key_hints
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.editor import Editor
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, prose

Comments = dict[DiffLine, str]
_COMMITS = 5


class Reading(NamedTuple):
    changes: Changes
    lines: list[DiffLine]
    facts: list[str]
    """These lines say how the branch stands, and name its latest commits."""
    seen: str
    is_everything: bool


def read_lines(app: Host, number: str, most: int | None = None, *, everything: bool | None = None) -> Reading:
    """Unless `everything` says which, this reads what is new, or everything if nothing is."""
    survey = app.survey()
    session = survey.session(number)
    review, state = read_review(survey, session), read_branch_state(survey, session)
    if everything is None:
        everything = not review.new.files or review.new is review.everything
    changes = review.everything if everything else review.new
    lines = list(itertools.islice(changes.lines(), most))
    for name in {line.path.rpartition("/")[2] for line in lines if line.mark == "+"}:
        lexer_for(name)
    facts = [" ".join(state.sentences(survey.now)), changes.unknown_words]
    if branch := state.branch:
        facts += [
            f"{commit.id[:7]} {phrases.shorten(commit.subject, 64)}" for commit in branch.commits[:_COMMITS]
        ]
        if branch.ahead > _COMMITS:
            facts.append(f"and {phrases.count(branch.ahead - _COMMITS, 'earlier commit')}")
    return Reading(changes, lines, list(filter(None, facts)), review.seen, everything)


class DiffViewer(Dialog[str]):
    def __init__(self, title: str, reading: Reading, comments: Comments, at: int) -> None:
        keys = [("m", "comment"), ("s", "send comments"), ("r", "reviewed")]
        if reading.changes.place.is_worktree:
            keys.append(("M", "merge"))
        keys += [("a", "only new" if reading.is_everything else "everything"), ("n", "next file")]
        keys += [("t", "git tool"), ("right", "sideways"), ("escape", "close")]
        super().__init__(title, keys, "-whole")
        self._lines, self._facts, self._comments, self._start = reading.lines, reading.facts, comments, 0
        self.list: LineList[int] = LineList(self._draw, lambda index: index, classes="")
        self._note = Drawing(self._draw_note, classes="bar")
        self.list.moved = self._note.redraw
        self.list.show(range(len(self._lines)), "There is nothing to show.")
        self.list.select(at)

    @property
    def inner_width(self) -> int:
        return self.app.size.width - 2

    @property
    def _line(self) -> DiffLine | None:
        return self._lines[self.list.item or 0] if self._lines else None

    def _draw(self, index: int, _: int) -> Line:
        return diff_line(self._lines[index], self._comments.get(self._lines[index], ""), self._start)

    def _draw_facts(self, width: int, _: int = 0) -> list[Line]:
        return [[Span(" "), *line] for fact in self._facts for line in prose(fact, width - 2, "info")]

    def _draw_note(self, *_: int) -> list[Line]:
        if (line := self._line) is None:
            return []
        place = Span(f" {line.path} · {phrases.count(len(self._comments), 'comment')}  ", "dim")
        return [[place, Span(phrases.as_typed(self._comments.get(line, "")), "warn")]]

    def body(self) -> ComposeResult:
        room = self.app.size.height - 4 - len(key_hints(self._keys, self.inner_width))
        facts, above = Drawing(self._draw_facts), min(len(self._draw_facts(self.inner_width)), room // 3)
        facts.styles.height, self.list.styles.height = above, max(1, room - above)
        yield from (facts, self.list, self._note)

    def pressed(self, key: str) -> None:
        if key == "m":
            if line := self._line:
                editor = Editor("Comment on this line", self._comments.get(line, ""), verb="keep it")
                self.app.push_screen(editor, lambda _: self._write(line, editor.text.strip()))
        elif key == "n":
            later = range((self.list.item or 0) + 1, len(self._lines))
            self.list.select(next((index for index in later if not self._lines[index].mark), 0))
        elif key in ("left", "right"):
            self._start = max(0, self._start + (40 if key == "right" else -40))
            self.list.redraw()
        else:
            self.answer(key)

    def _write(self, line: DiffLine, text: str) -> None:
        if text:
            self._comments[line] = text
        else:
            self._comments.pop(line, None)
        self.list.redraw()
        self._note.redraw()


async def open_git_tool(app: Host, row: BoardRow) -> None:
    if row.place and row.place.is_gone:
        raise CockpitError(f"{row.label} worked in {row.place.cwd}, which is gone.")
    run_in_place(app, git_tool_command(app.workspace.config), row.place.cwd if row.place else app.root)


def _mark(app: Host, number: str, seen: str) -> bool:
    """This tells whether the changes were still those that the user saw."""
    survey = app.survey()
    try:
        mark_reviewed(survey, survey.session(number), seen)
    except CockpitError as error:
        app.report(str(error), ok=False)
        return False
    return True


async def _send(app: Host, row: BoardRow, reading: Reading, comments: Comments) -> bool:
    """This shows the comments as the reply that they make, and tells whether the user sent it."""
    if not comments:
        raise CockpitError("Press m on a line first.")
    ordered = sorted(comments.items(), key=lambda pair: (pair[0].path, pair[0].number, pair[0].mark != "-"))
    text = await app.push_screen_wait(Editor(f"Send this to {row.label}?", comments_as_reply(ordered)))
    if not text:
        return False
    if app.demo:
        raise CockpitError("In the demo nothing is sent.")
    # Before the reply, since the thread then goes back to work.
    await app.in_own_thread(lambda: _mark(app, row.id, reading.seen))
    replied = await reply(launcher_for(app), row.id, text, "the app")
    app.report(f"{row.label}: {replied.message}", ok=replied.state != "undelivered")
    return True


async def review_changes(app: Host, row: BoardRow) -> None:
    async def read(everything: bool | None) -> Reading:
        return await app.in_own_thread(lambda: read_lines(app, row.id, everything=everything))

    reading, comments, at = await read(None), Comments(), 0
    if not (reading.lines or reading.changes.place.is_worktree):
        app.report(
            f"{row.label} changed nothing {reading.changes.scope}. {reading.changes.unknown_words}".strip()
        )
        return
    while True:
        viewer = DiffViewer(f"What {row.label} changed {reading.changes.scope}", reading, comments, at)
        key, at = await app.push_screen_wait(viewer), viewer.list.item or 0
        unsent = Notice("Your comments are not sent", "Go on and lose them?", [("y", "lose them")])
        if key in (None, "r", "M") and comments and await app.push_screen_wait(unsent) is None:
            continue
        if key is None:
            return
        with app.surviving():
            if key == "t":
                await open_git_tool(app, row)
            elif key == "a":
                reading, at = await read(not reading.is_everything), 0
            elif key == "s":
                if await _send(app, row, reading, comments):
                    return
            elif not await app.in_own_thread(partial(_mark, app, row.id, reading.seen)):
                reading, at = await read(None), 0
            elif key == "M":
                app.perform("merge", row)
                return
            else:
                app.report(f"Marked {row.label} as reviewed.")
                return
