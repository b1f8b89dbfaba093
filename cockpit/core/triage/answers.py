"""The user's answers to what waits on them. They are private state until a session has been told."""

import contextlib
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import msgspec
from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.phrases import clean, shorten
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import outbox
from cockpit.core.triage.records import Item


class CardAnswer(Struct, frozen=True):
    choice: str = ""
    state: Literal["selected", "confirmed", "cleared"] = "cleared"
    note: str = ""

    @property
    def edition(self) -> str:
        """A token that changes with the answer."""
        return f"{zlib.crc32(repr((self.choice, self.state, self.note)).encode()):08x}"

    def toggled(self, choice: str) -> "CardAnswer":
        """The first press selects a choice, the second confirms it and the third clears it."""
        if choice != self.choice:
            return CardAnswer(choice, "selected", self.note)
        return (
            CardAnswer(choice, "confirmed", self.note)
            if self.state == "selected"
            else CardAnswer(note=self.note)
        )


class Replaced(Struct, frozen=True):
    """The answer that another took the place of."""

    answer: CardAnswer
    was_waiting: bool
    """Whether its session had yet to hear it."""


class _StoredAnswer(TypedDict, total=False):
    choice: str
    state: Literal["selected", "confirmed", "cleared"]
    note: str


class _Stored(TypedDict):
    question: list[Any]
    answer: _StoredAnswer


def _question(item: Item) -> list[object]:
    """An item that is added again, or escalated, under the same title asks something new."""
    return [item.added, "ESCALATED" in item.status]


def _is_answered(stored: dict[str, _Stored], item: Item) -> bool:
    return item.id in stored and stored[item.id]["question"] == _question(item)


def _answer_in(stored: dict[str, _Stored], item: Item) -> CardAnswer:
    if _is_answered(stored, item):
        return msgspec.convert(stored[item.id]["answer"], CardAnswer)
    return CardAnswer()


def answers_path(workspace: Workspace) -> Path:
    return workspace.state / "answers.json"


def read_answers(workspace: Workspace, items: Sequence[Item]) -> dict[str, CardAnswer]:
    stored = state_file.load(answers_path(workspace), dict[str, _Stored])
    return {item.id: _answer_in(stored, item) for item in items if _is_answered(stored, item)}


def forget_answers(workspace: Workspace, items: Sequence[Item]) -> None:
    """Forget the answers whose item is no longer among `items`."""
    path = answers_path(workspace)
    if gone := state_file.load(path, dict[str, _Stored]).keys() - {item.id for item in items}:
        with contextlib.suppress(FileError), state_file.edit(path, dict[str, _Stored]) as stored:
            for key in gone:
                stored.pop(key, None)


def _message(item: Item, answer: CardAnswer) -> str:
    """Word an answer for the item's session, which hears nothing of one that is not confirmed."""
    if answer.state != "confirmed":
        return ""
    said = [f"Item: {shorten(item.title, 300)}", f"Answer: {shorten(answer.choice, 300)}"]
    if answer.note:
        said.append(f"Note: {shorten(answer.note, 1500)}")
    return "\n> ".join(["The user has answered a pending item in Cockpit:", *map(clean, said)])


def _write_down(workspace: Workspace, item: Item, answer: CardAnswer, earlier: CardAnswer) -> None:
    # The hooks of each turn read answers, and must not pay for loading the reader of items.
    from cockpit.core.triage.written_answers import write_answer

    if answer.state == "confirmed":
        write_answer(workspace, item, " - ".join(filter(None, (answer.choice, answer.note))))
    elif earlier.state == "confirmed":
        write_answer(workspace, item, "")


def _entry(item: Item, answer: CardAnswer) -> _Stored:
    given = _StoredAnswer(choice=answer.choice, state=answer.state, note=answer.note)
    return {"question": _question(item), "answer": given}


def save_answer(
    workspace: Workspace, item: Item, answer: CardAnswer, over: Collection[str] | None = None
) -> Replaced:
    """A confirmed answer goes to the item's session, or into its file if it has none. Any other state takes
    back one that is not yet delivered.

    `over` holds the editions of the answer that the user knew of. Any other is not replaced.
    """
    with state_file.edit(answers_path(workspace), dict[str, _Stored]) as stored:
        earlier, key = _answer_in(stored, item), f"answer-{item.id}"
        was_waiting = bool(item.session and key in outbox.waiting(workspace.state, item.session))
        # The same answer may arrive twice, and the session must hear it once.
        if stored.get(item.id) == _entry(item, answer):
            return Replaced(earlier, was_waiting)
        if over is not None and earlier.edition not in over:
            now_is = f" It is now “{earlier.choice}”." if earlier.choice else ""
            raise CockpitError(f"Its answer was changed elsewhere meanwhile.{now_is}")
        if item.session:
            outbox.post(workspace.state, item.session, key, _message(item, answer))
        else:
            _write_down(workspace, item, answer, earlier)
        stored[item.id] = _entry(item, answer)
    return Replaced(earlier, was_waiting)


def take_back_answer(workspace: Workspace, item: Item, given: CardAnswer, replaced: Replaced) -> None:
    """Put back what an answer replaced. A session never hears the earlier answer a second time."""
    with state_file.edit(answers_path(workspace), dict[str, _Stored]) as stored:
        current, key = _answer_in(stored, item), f"answer-{item.id}"
        if current == replaced.answer:
            return
        if current != given:
            raise CockpitError("Its answer has been changed since.")
        text = _message(item, replaced.answer) if replaced.was_waiting else ""
        if not item.session:
            _write_down(workspace, item, replaced.answer, given)
        elif given.state != "confirmed":
            outbox.post(workspace.state, item.session, key, text)
        elif not outbox.amend(workspace.state, item.session, key, text):
            raise CockpitError(f"Session {item.session} has already been told.")
        stored[item.id] = _entry(item, replaced.answer)
