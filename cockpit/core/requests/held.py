"""The file by which a waiting hook and whoever answers it meet. There is one for each request.

It holds the request whole, so it goes when the hook leaves. An answer leaves a receipt without words.
"""

import json
import os
import time
import zlib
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


class Receipt(TypedDict):
    thread: str
    call: int
    """This is the same for two requests that a transcript cannot tell apart."""
    taken: Time
    """This is when the hook passed the user's decision on."""


def call_of(held: Held) -> int:
    return zlib.crc32(json.dumps([held["transcript"], held["tool"], held["given"]], sort_keys=True).encode())


def requests_folder(state: Path) -> Path:
    return state / "requests"


def open_app_lock(state: Path) -> Lock:
    """An open app holds this."""
    return Lock(state / "app", 0.05)


class HeldFile:
    def __init__(self, state: Path, request: str) -> None:
        self.id = request
        self.path = requests_folder(state) / f"{request}.json"
        self._receipt = self.path.with_suffix(".taken")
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

    def take(self) -> bool:
        """The hook takes the decision, which leaves only a receipt. False means that it was withdrawn."""
        with self.edit() as held:
            if "decision" not in held:
                return False
            receipt = Receipt(thread=held["thread"], call=call_of(held), taken=time.time())
            state_file.create(self._receipt, receipt)
            remove(self.path)
        return True

    def receipt(self) -> Receipt | None:
        receipt = state_file.load(self._receipt, Receipt)
        return receipt if len(receipt) else None

    def discard(self) -> None:
        for path in (self.path, self.bell, self._receipt):
            remove(path)
        self.hook.discard()
        Lock(self.path).discard()


def _files(state: Path, ending: str) -> Iterator[HeldFile]:
    names = listing(requests_folder(state))
    return (HeldFile(state, name.removesuffix(ending)) for name in names if name.endswith(ending))


def held_files(state: Path) -> Iterator[HeldFile]:
    return _files(state, ".json")


def receipts(state: Path) -> list[Receipt]:
    return [receipt for file in _files(state, ".taken") if (receipt := file.receipt())]


def sweep_requests(state: Path, now: float) -> None:
    """This removes the requests whose hook was killed, and the receipts that nobody needs any more."""
    for file in held_files(state):
        if not file.hook.is_held() and file.path.exists():
            file.discard()
    for file in _files(state, ".taken"):
        receipt = file.receipt()
        if not receipt or now - receipt["taken"] > _KEPT:
            file.discard()


def prepare_folder(state: Path, now: float) -> None:
    """Requests hold commands and the text of edits, so the folder is private."""
    try:
        os.makedirs(requests_folder(state), mode=0o700, exist_ok=True)
    except OSError as error:
        raise FileError(requests_folder(state), error) from error
    sweep_requests(state, now)
