"""The user's answers to what waits on them. They are private state until a session has been told."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import clean, shorten
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import outbox
from cockpit.core.triage.records import Item


@dataclass(frozen=True, slots=True)
class CardAnswer:
    choice: str = ""
    state: str = "cleared"
    """ "selected", "confirmed" or "cleared"."""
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


def _question(item: Item) -> list[object]:
    """An item that is added again, or escalated, under the same title asks something new."""
    return [item.added, "ESCALATED" in item.status]


def read_answers(workspace: Workspace, items: Sequence[Item]) -> dict[str, CardAnswer]:
    stored = state_file.load(workspace.state / "answers.json")
    current = (item for item in items if item.id in stored and stored[item.id]["question"] == _question(item))
    return {item.id: CardAnswer(**stored[item.id]["answer"]) for item in current}


def forget_answers(workspace: Workspace, items: Sequence[Item]) -> None:
    """Those whose item is no longer among `items`."""
    path = workspace.state / "answers.json"
    if gone := state_file.load(path).keys() - {item.id for item in items}:
        with contextlib.suppress(FileError):
            state_file.update(path, lambda state: [state.pop(key, None) for key in gone])


def save_answer(workspace: Workspace, item: Item, answer: CardAnswer) -> None:
    """A confirmed answer goes to the item's session; any other state takes back one not yet delivered."""

    def change(state: dict[str, Any]) -> None:
        state[item.id] = {"question": _question(item), "answer": asdict(answer)}

    state_file.update(workspace.state / "answers.json", change)
    if item.session:
        text = ""
        if answer.state == "confirmed":
            said = [f"Item: {shorten(item.title, 300)}", f"Answer: {shorten(answer.choice, 300)}"]
            said += [f"Note: {shorten(answer.note, 1500)}"] if answer.note else []
            text = "\n> ".join(["The user has answered a pending item in Cockpit:", *map(clean, said)])
        outbox.post(workspace.state, item.session, f"answer-{item.id}", text)
