"""The file that tells a new terminal what to run. It can be used once."""

from pathlib import Path
from typing import Any, NotRequired, TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove


class Ticket(TypedDict):
    argv: list[str]
    env: dict[str, str]
    carried: list[str]
    """The names in `env` that the runner needs too."""
    cwd: str
    root: str
    card: str
    """The path of the thread's binding."""
    fork: str | None
    own_prompt: Any
    agent: NotRequired[str]
    find: NotRequired[str]
    """The launch, if its thread will get another id and has to be found."""
    then: NotRequired[list[str]]


def save_ticket(state: Path, thread: str, ticket: Ticket) -> str:
    path = str(state / "tickets" / f"{thread}.json")
    with state_file.edit(path, Ticket) as stored:
        stored.update(ticket)
    return path


def take_ticket(path: str) -> Ticket | None:
    ticket = state_file.load(path, Ticket)
    remove(path)
    return ticket if len(ticket) else None
