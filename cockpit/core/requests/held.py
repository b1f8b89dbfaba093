"""The file by which a waiting hook and whoever answers it meet. There is one for each request."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.paths import listing
from cockpit.base.files.state_records import Time

_KEPT = 120


class Held(TypedDict):
    thread: str
    subagent: str
    tool: str
    given: dict[str, Any]
    suggestions: Any
    cwd: str
    transcript: str
    since: Time
    decision: NotRequired[dict[str, Any]]
    """Set once, by the user's answer."""
    taken: NotRequired[Time]
    """When the hook passed that decision on."""
    over: NotRequired[Time]
    """When the hook left, with or without one."""


def requests_folder(state: Path) -> Path:
    return state / "requests"


def open_app_lock(state: Path) -> Lock:
    """An open app holds this."""
    return Lock(state / "app", 0.05)


class HeldFile:
    def __init__(self, state: Path, request: str) -> None:
        self.id = request
        self.path = requests_folder(state) / f"{request}.json"
        self.bell = str(self.path.with_suffix(".bell"))
        self.hook = Lock(self.path.with_suffix(".hook"), 1)
        """The hook holds this for as long as it lives."""

    def create(self, held: Held) -> None:
        state_file.create(self.path, held)

    def read(self) -> Held | None:
        held = state_file.load(self.path, Held)
        return held if len(held) else None

    def edit(self) -> AbstractContextManager[Held]:
        return state_file.edit(self.path, Held, hurried=True)


def held_files(state: Path) -> Iterator[HeldFile]:
    names = listing(requests_folder(state))
    return (HeldFile(state, name[:-5]) for name in names if name.endswith(".json"))


def prepare_folder(state: Path, now: float) -> None:
    """Requests hold commands and the text of edits, so the folder is private and old ones are removed."""
    try:
        os.makedirs(requests_folder(state), mode=0o700, exist_ok=True)
    except OSError as error:
        raise FileError(requests_folder(state), error) from error
    for file in held_files(state):
        held = file.read()
        if held and now - held.get("over", held["since"]) > _KEPT and not file.hook.is_held():
            remove(file.path)
            remove(file.bell)
            file.hook.discard()
            Lock(file.path).discard()
