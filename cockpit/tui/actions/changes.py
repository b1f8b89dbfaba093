"""Reading what a session changed, and sending it comments on the lines."""

import itertools

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.diffs import DiffLine
from cockpit.core.actions.reply import reply
from cockpit.core.board.records import BoardRow
from cockpit.core.review.changes import Changes, read_changes
from cockpit.core.review.review import comments_as_reply
from cockpit.tui.actions.launch import launcher_for, run_in_place
from cockpit.tui.desktop import git_tool_command
from cockpit.tui.host import Host
from cockpit.tui.views.changes import diff_line, lexer_for
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import Dialog, key_hints
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.editor import Editor
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span

_KEYS = [("m", "comment"), ("s", "send comments"), ("n", "next file"), ("t", "git tool")]
_KEYS += [("left", ""), ("right", "sideways"), ("escape", "close")]


class DiffViewer(Dialog[str]):
    def __init__(self, title: str, lines: list[DiffLine], comments: dict[int, str], at: int) -> None:
        super().__init__(title, _KEYS, "-whole")
        self._lines, self._comments, self._start = lines, comments, 0
        self.list: LineList[int] = LineList(self._draw, lambda index: index, classes="")
        self._note = Drawing(self._draw_note, classes="bar")
        self.list.moved = self._note.redraw
        self.list.show(range(len(lines)))
        self.list.select(at)

    @property
    def inner_width(self) -> int:
        return self.app.size.width - 2

    def _draw(self, index: int, _: int) -> Line:
        return diff_line(self._lines[index], phrases.as_typed(self._comments.get(index, "")), self._start)

    def _draw_note(self, *_: int) -> list[Line]:
        at, waiting = self.list.item or 0, phrases.count(len(self._comments), "comment")
        place = Span(f" {self._lines[at].path} · {waiting}  ", "dim")
        return [[place, Span(phrases.as_typed(self._comments.get(at, "")), "warn")]]

    def body(self) -> ComposeResult:
        self.list.styles.height = max(1, self.app.size.height - 4 - len(key_hints(_KEYS, self.inner_width)))
        yield from (self.list, self._note)

    def pressed(self, key: str) -> None:
        if key == "m":
            at = self.list.item or 0
            editor = Editor("Comment on this line", self._comments.get(at, ""), verb="keep it")
            self.app.push_screen(editor, lambda _: self._write(at, editor.text.strip()))
        elif key == "n":
            later = range((self.list.item or 0) + 1, len(self._lines))
            self.list.select(next((index for index in later if not self._lines[index].mark), 0))
        elif key in ("left", "right"):
            self._start = max(0, self._start + (40 if key == "right" else -40))
            self.list.redraw()
        else:
            self.answer(key)

    def _write(self, at: int, text: str) -> None:
        if text:
            self._comments[at] = text
        else:
            self._comments.pop(at, None)
        self.list.redraw()
        self._note.redraw()


def read_lines(app: Host, number: str, most: int | None = None) -> tuple[Changes, list[DiffLine]]:
    survey = app.survey()
    changes = read_changes(survey, survey.session(number))
    lines = list(itertools.islice(changes.lines(), most))
    for name in {line.path.rpartition("/")[2] for line in lines if line.mark == "+"}:
        lexer_for(name)
    return changes, lines


async def open_git_tool(app: Host, row: BoardRow) -> None:
    if row.place and row.place.is_gone:
        raise CockpitError(f"{row.label} worked in {row.place.cwd}, which is gone.")
    run_in_place(app, git_tool_command(app.workspace.config), row.place.cwd if row.place else app.root)


async def review_changes(app: Host, row: BoardRow) -> None:
    changes, lines = await app.in_own_thread(lambda: read_lines(app, row.id))
    if not lines:
        app.report(f"{row.label} changed nothing {changes.scope}.")
        return
    comments, at = dict[int, str](), 0
    while True:
        viewer = DiffViewer(f"What {row.label} changed {changes.scope}", lines, comments, at)
        key, at = await app.push_screen_wait(viewer), viewer.list.item or 0
        unsent = Notice("Your comments are not sent", "Close and lose them?", [("y", "lose them")])
        if key is None and (not comments or await app.push_screen_wait(unsent) is not None):
            return
        with app.surviving():
            if key == "t":
                await open_git_tool(app, row)
            elif key == "s" and (app.demo or not comments):
                raise CockpitError("In the demo nothing is sent." if comments else "Press m on a line first.")
            elif key == "s":
                text = comments_as_reply([(lines[index], comments[index]) for index in sorted(comments)])
                replied = await reply(launcher_for(app), row.id, text, "the app")
                app.report(f"{row.label}: {replied.message}", ok=replied.state != "undelivered")
                return
