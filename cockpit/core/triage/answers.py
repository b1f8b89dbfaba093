"""The user's answers to what waits on them. They are private state until a session has been told."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import msgspec
from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import clean, shorten
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import outbox
from cockpit.core.triage.records import Item


class CardAnswer(Struct, frozen=True):
    choice: str = ""
    state: Literal["selected", "confirmed", "cleared"] = "cleared"
    note: str = ""

    def toggled(self, choice: str) -> "CardAnswer":
        """The first press selects a choice, the second confirms it and the third clears it."""
        if choice != self.choice:
            return CardAnswer(choice, "selected", self.note)
        return (
            CardAnswer(choice, "confirmed", self.note)
            if self.state == "selected"
            else CardAnswer(note=self.note)
        )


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


def answers_path(workspace: Workspace) -> Path:
    return workspace.state / "answers.json"


def read_answers(workspace: Workspace, items: Sequence[Item]) -> dict[str, CardAnswer]:
    stored = state_file.load(answers_path(workspace), dict[str, _Stored])
    current = (item for item in items if item.id in stored and stored[item.id]["question"] == _question(item))
    return {item.id: msgspec.convert(stored[item.id]["answer"], CardAnswer) for item in current}


def forget_answers(workspace: Workspace, items: Sequence[Item]) -> None:
    """Forget the answers whose item is no longer among `items`."""
    path = answers_path(workspace)
    if gone := state_file.load(path, dict[str, _Stored]).keys() - {item.id for item in items}:
        with contextlib.suppress(FileError), state_file.edit(path, dict[str, _Stored]) as stored:
            for key in gone:
                stored.pop(key, None)


def save_answer(workspace: Workspace, item: Item, answer: CardAnswer) -> None:
    """A confirmed answer goes to the item's session; any other state takes back one not yet delivered."""
    with state_file.edit(answers_path(workspace), dict[str, _Stored]) as stored:
        given = _StoredAnswer(choice=answer.choice, state=answer.state, note=answer.note)
        entry: _Stored = {"question": _question(item), "answer": given}
        # The same answer may arrive twice, and the session must hear it once.
        is_repeated, stored[item.id] = stored.get(item.id) == entry, entry
    if item.session and not is_repeated:
        text = ""
        if answer.state == "confirmed":
            said = [f"Item: {shorten(item.title, 300)}", f"Answer: {shorten(answer.choice, 300)}"]
            said += [f"Note: {shorten(answer.note, 1500)}"] if answer.note else []
            text = "\n> ".join(["The user has answered a pending item in Cockpit:", *map(clean, said)])
        outbox.post(workspace.state, item.session, f"answer-{item.id}", text)
