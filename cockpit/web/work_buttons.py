"""These buttons start, stop, review and merge a session's work, and change what stands in it."""

import asyncio
import time
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import clean
from cockpit.base.files.secrets import mask
from cockpit.base.workspace.diffs import DiffLine
from cockpit.base.workspace.private import keep_notes_inside
from cockpit.core.actions import standing, steering
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.new_session import has_no_home_for_notes
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.core.actions.retire import left_behind
from cockpit.core.actions.start_work import Work, start_item, start_work
from cockpit.core.board.records import BoardRow
from cockpit.core.review.review import comments_as_reply, mark_reviewed
from cockpit.core.sessions.standing import KINDS, what_stands
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.records import Item
from cockpit.features.changes import pull_request
from cockpit.features.changes.merge import ENDING_WORDS, carry_out_merge, plan_merge
from cockpit.features.changes.readiness import Stopped, insist_on_a_person
from cockpit.web.buttons import STALE, NeedsYes, Press

_WHERE_NOTES_LIVE = Confirmation(
    "Keep your notes in the repository?",
    "A commit then shares them. To keep them outside it, make this first session in a terminal.",
    "keep them there",
)


def _comments(sent: str) -> list[tuple[DiffLine, str]]:
    try:
        comments = msgspec.json.decode(sent or "[]", type=list[tuple[DiffLine, str]])
    except msgspec.DecodeError as error:
        raise CockpitError(f"The comments cannot be read: {error}") from error
    if not comments:
        raise CockpitError("Tap a line to comment on it first.")
    return sorted(comments, key=lambda pair: (pair[0].path, pair[0].number, pair[0].mark != "-"))


class WorkPress(Press):
    def _ask(self, question: Confirmation) -> None:
        asyncio.run(insist(self._prompter, question))

    def _item(self) -> Item:
        """This gives the pending item that the form names, with any words that the user added to it."""
        for item in (pending.item for pending in self._board.open_items):
            if (item.id, item.edition) == (self._text("item"), self._text("edition")):
                added = ("", *self._text("task").split("\n")) if self._text("task") else ()
                return replace(item, lines=(*item.lines, *added))
        raise CockpitError(STALE)

    def _mark_reviewed(self, row: BoardRow) -> None:
        survey = Survey(self._workspace)
        mark_reviewed(survey, survey.session(row.id), self._text("seen"))

    def task(self) -> str:
        launcher, agent = self._launcher(), self._text("agent") or None
        if agent and agent not in AGENTS:
            raise CockpitError("There is no such agent.")
        if has_no_home_for_notes(self._workspace):
            self._ask(_WHERE_NOTES_LIVE)
            keep_notes_inside(self._workspace.key)
        model, worktree = self._text("model"), bool(self._text("worktree"))
        if self._text("item"):
            start = start_item(launcher, self._item(), agent=agent, model=model, worktree=worktree)
        else:
            start = start_work(launcher, Work(self._text("task"), "", worktree, agent, model))
        launch = asyncio.run(start)
        return " ".join(self._prompter.said) or f"Started {launch.label}."

    def stop(self) -> str:
        close, row = self._verb_among("interrupt", "close") == "close", self._row()
        launcher = self._launcher()
        if close:
            text = "Whatever it is doing ends. Its conversation stays, and a reply reopens it."
            self._ask(Confirmation(f"Close the thread of {row.label}?", text, "close it"))
        return asyncio.run(steering.stop(launcher, row.owner, close=close))

    def stands(self) -> str:
        verb, survey, now = self._verb_among("add", "correct", "retire"), Survey(self._workspace), time.time()
        session = survey.session(self._text("n"))
        if verb == "add":
            if self._text("kind") not in KINDS:
                raise CockpitError("There is no such kind of line.")
            standing.add_line(session, self._text("kind"), self._text("text"), now)
            return "Added. The next thread is told."
        line = standing.find_line(what_stands(session, survey.sessions), self._text("line"))
        if verb == "correct":
            standing.correct_line(session, line, self._text("text"), now)
            return "Corrected."
        self._ask(Confirmation("Retire this line?", mask(line.text), "retire it"))
        standing.retire_lines(session, [line], now)
        return "Retired."

    def review(self) -> str:
        verb, row = self._verb_among("reviewed", "comments"), self._row()
        if verb == "reviewed":
            self._mark_reviewed(row)
            return f"Marked {row.label} as reviewed."
        text, remark = comments_as_reply(_comments(self._text("comments"))), ""
        self._launcher()  # The demo refuses before it asks.
        self._ask(Confirmation(f"Send this to {row.label}?", text, "send"))
        # Before the reply, since the thread then goes back to work.
        try:
            self._mark_reviewed(row)
        except CockpitError as error:
            remark = f" {error}"
        return self._send(row, text) + remark

    def _merge(self, launcher: Launcher, row: BoardRow, verb: str) -> None:
        pull_request.refresh_pull_requests(self._workspace, row.id)
        plan = plan_merge(Survey(self._workspace), row.id)
        parts = [plan.text]
        if verb == "bank":
            parts.append(f"Its thread is banked. {ENDING_WORDS}")
        elif verb == "end":
            parts.append(ENDING_WORDS)
        if verb != "merge":
            parts[-1] += left_behind(self._board, plan.session, is_banked=verb == "bank")
        doing = "end" if plan.is_merged else "merge"
        self._ask(Confirmation(f"{doing.title()} {row.label}?", "\n\n".join(parts), doing, is_long=True))
        if not plan.is_merged:
            self._mark_reviewed(row)
        session = asyncio.run(carry_out_merge(launcher, plan, end=verb != "merge", bank=verb == "bank"))
        if session.ended:
            self._prompter.report(f"Ended session {row.label}.")

    def merge(self) -> str:
        verb, row = self._verb_among("merge", "end", "bank", "pull-request"), self._row()
        launcher = self._launcher()
        insist_on_a_person(launcher)
        # The thread gets the very words that the user read, and the checks do not run again for them.
        if words := self._text("for_thread"):
            return self._send(row, words)
        try:
            if verb == "pull-request":
                asyncio.run(pull_request.open_pull_request(launcher, row.id))
            else:
                self._merge(launcher, row, verb)
        except Stopped as stopped:
            question = Confirmation(
                f"{row.label} is not merged", mask(stopped.offer), "send it to the thread"
            )
            raise NeedsYes(question, for_thread=clean(mask(stopped.for_thread))) from stopped
        return " ".join(self._prompter.said)


BUTTONS: dict[str, Callable[[WorkPress], str]] = {
    button.__name__: button
    for button in (
        *(Press.answer, Press.reply, Press.kept, Press.session, Press.finding, Press.preference),
        *(WorkPress.task, WorkPress.stop, WorkPress.stands, WorkPress.review, WorkPress.merge),
    )
}
