"""Each button runs in a thread of its own, and returns what to tell the user."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from typing import Self, TypeVar

from starlette.datastructures import QueryParams

from cockpit.agents.requests import Answer
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions import answer as answering
from cockpit.core.actions import findings
from cockpit.core.actions.cycle import cycle
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.prompter import Confirmation, Step, Tone
from cockpit.core.actions.reply import Replied, cancel, reply, send_again
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.features.calibration import verbs
from cockpit.features.findings import read_findings
from cockpit.web.boards import Boards

T = TypeVar("T")
_HERE = "the web page"
STALE = "That has changed since this page showed it, so nothing was done."


class NeedsYes(Exception):
    """The page asks the question. After a yes it sends the same form again, with `fields` added."""

    def __init__(self, question: Confirmation, **fields: str) -> None:
        self.question, self.fields = question, fields


def _yes_to(question: Confirmation) -> str:
    """A yes to a text that must be read, such as a list of commits, holds for that very text alone."""
    asked = question.title + question.text if question.is_long else question.title
    return hashlib.sha256(asked.encode(errors="replace")).hexdigest()


class _Prompter:
    def __init__(self, agreed: Sequence[str], on_progress: Callable[[str], None]) -> None:
        self._agreed, self._on_progress, self.said = agreed, on_progress, list[str]()

    async def confirm(self, question: Confirmation) -> bool:
        # A mere offer comes after the work, which must not be done again for it.
        if question.unasked is False:
            return False
        if _yes_to(question) not in self._agreed:
            raise NeedsYes(question, yes=_yes_to(question))
        return True

    async def choose(self, title: str, steps: Sequence[Step[T]], verb: str) -> None:
        raise CockpitError("That needs the app or the command line.")

    def report(self, message: str, tone: Tone = "done") -> None:
        self._on_progress(message)
        if tone != "progress":
            self.said.append(message)

    async def work(self, job: Callable[[], T]) -> T:
        return job()


def _outcome(replied: Replied) -> str:
    """Word a reply's outcome without mentioning the clipboard, which is not the phone's."""
    if replied.state == "undelivered":
        raise CockpitError(f"Not delivered: {replied.reply.why}.")
    return replied.message


class Press:
    """This is one press of a button. A form names only what the board lists, and says how it looked there."""

    def __init__(
        self, boards: Boards, form: QueryParams, on_progress: Callable[[str], None], *, demo: bool
    ) -> None:
        self._boards, self._form, self._demo = boards, form, demo
        self._workspace, self._verb = boards.workspace(form.get("in", "")), form.get("do", "")
        self._board = boards.boards[self._workspace.name]
        self._prompter = _Prompter(form.getlist("yes"), on_progress)

    def carry_out(self, button: Callable[[Self], str]) -> str:
        """A failure also tells of the steps that were done before it, such as a merge before its bank."""
        try:
            return button(self)
        except (CockpitError, OSError) as error:
            raise CockpitError(" ".join([*self._prompter.said, str(error)])) from error

    def _text(self, name: str) -> str:
        return self._form.get(name, "").replace("\r\n", "\n").strip()

    def _verb_among(self, *verbs: str) -> str:
        if self._verb not in verbs:
            raise CockpitError("There is no such action.")
        return self._verb

    def _row(self) -> BoardRow:
        row = next((row for row in self._board.rows if row.owner == self._text("n")), None)
        if row is None or (row.thread.id if row.thread else "") != self._text("thread"):
            raise CockpitError(STALE)
        return row

    def _launcher(self) -> Launcher:
        if self._demo:
            raise CockpitError("In the demo nothing runs. In your own workspace this would reach the thread.")
        return Launcher(self._workspace, self._prompter, stop=self._boards.stopping)

    def _send(self, row: BoardRow, text: str) -> str:
        return _outcome(asyncio.run(reply(self._launcher(), row.owner, text, _HERE)))

    def answer(self) -> str:
        verb, request = self._verb_among("allow", "auto", "always", "deny", "choose"), self._text("request")
        choices = []
        for number, question in enumerate(answering.waiting_for(self._workspace, request).questions):
            picked = [
                one
                for at, one in enumerate(question.choices)
                if str(at) in self._form.getlist(f"pick-{number}")
            ]
            own = [text] if (text := self._text(f"own-{number}")) else []
            choices.append(tuple(picked + own if question.several else own or picked[:1]))
        if verb == "choose" and not all(choices):
            raise CockpitError("Answer each question first.")
        message = self._text("message") if verb == "deny" else ""
        given = Answer(verb, message, tuple(choices) if verb == "choose" else ())
        return answering.answer(self._workspace, request, given, _HERE)[0]

    def reply(self) -> str:
        return self._send(self._row(), self._text("text"))

    def kept(self) -> str:
        verb, key = self._verb_among("send", "cancel"), self._text("reply")
        if verb == "send":
            return _outcome(asyncio.run(send_again(self._launcher(), key, _HERE)))
        cancel(self._workspace, key)
        return "The reply is cancelled."

    async def _cycle(self, row: BoardRow) -> None:
        """The page cannot ask in the middle of the work, so it asks first about closing the old thread."""
        launcher = self._launcher()
        if row.process and not row.process.job and not self._workspace.config.keep_thread:
            text = (
                f"After the bank, its old thread in {row.process.place} is closed, unless it has newer work. "
                "Anything half-typed in its input box is lost."
            )
            await self._prompter.confirm(
                Confirmation(f"Replace the thread of {row.label}?", text, "cycle it")
            )
        await cycle(launcher, row.id, close=True)

    def session(self) -> str:
        verb, row = self._verb_among("bank", "cycle", "resume", "read"), self._row()
        if verb == "read":
            mark_read(self._workspace, row.owner, row.answered_at)
        elif verb == "cycle":
            asyncio.run(self._cycle(row))
        else:
            asyncio.run(self._launcher().launch(verb, row.id))
        return " ".join(self._prompter.said)

    def finding(self) -> str:
        survey = Survey(self._workspace)
        finding = findings.with_id(read_findings(survey, everything=True), self._text("finding"))
        if self._verb_among("follow", "dismiss") == "dismiss":
            findings.dismiss(self._workspace, finding, survey.now)
            return "Dismissed."
        remedy = finding.remedy(self._text("remedy"))
        asyncio.run(findings.follow(self._prompter, survey, finding, remedy, self._text("answer")))
        return " ".join(self._prompter.said)

    def preference(self) -> str:
        verb, typed = self._verb_among("pin", "unpin", "save", "delete", "undo"), self._text("number")
        number = int(typed) if typed.isdecimal() and len(typed) < 15 else 0
        if verb == "undo":
            return f"Undid: {verbs.undo()[-1].action}."
        if verb == "save":
            verbs.reword(self._workspace, number, self._text("text"))
        elif verb == "delete":
            verbs.delete(number)
        elif verb == "pin":
            verbs.pin(number)
        else:
            verbs.unpin(number)
        return {"pin": "Pinned.", "unpin": "Unpinned.", "save": "Saved.", "delete": "Deleted."}[verb]
