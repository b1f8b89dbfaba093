"""Private state: small, versioned JSON objects. Only a file's owner, which declares its record, comes here.

`lean` marks a file that a quick hook reads; see `state_records`.
"""

from __future__ import annotations

import json
import os
import time

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.damage import DAMAGED, note_damage
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.state_records import fits, fits_lean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any, TypeVar

    T = TypeVar("T")

VERSION = 1


def _parse(path: str | os.PathLike[str], record: object, lean: bool) -> Any:
    """None if the file is damaged, as valid JSON that does not fit the record is too."""
    data = read_bytes(path)
    if data is None:
        return {}
    try:
        state = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(state, dict):
        return None
    version = state.pop("version", VERSION)
    if type(version) is int and version > VERSION:
        raise FileError(path, "it was written by a newer Cockpit; upgrade this one")
    return (
        state if version == VERSION and (not state or (fits_lean if lean else fits)(state, record)) else None
    )


def _spelled(state: Any) -> bytes:
    return json.dumps({"version": VERSION, **state}).encode()


def require(path: str | os.PathLike[str], record: type[T], *, lean: bool = False) -> T:
    """The stored object, for a file that it is not safe to do without. Damage is a FileError."""
    try:
        state: T | None = _parse(path, record, lean)
        if state is None:
            raise FileError(path, DAMAGED)
    except FileError as error:
        note_damage(error)
        raise
    return state


def load(path: str | os.PathLike[str], record: type[T], *, lean: bool = False) -> T:
    """The stored object is empty when the file is missing or damaged. Damage is noted for the user."""
    try:
        return require(path, record, lean=lean)
    except FileError:
        return {}  # type: ignore[return-value]


def create(path: str | os.PathLike[str], state: object) -> None:
    """Write a file that nobody else knows of yet, with no lock and no wait for the disk."""
    write_bytes(path, _spelled(state), durable=False)


def edit(
    path: str | os.PathLike[str], record: type[T], *, lean: bool = False, hurried: bool = False
) -> AbstractContextManager[T]:
    """The stored object, to change in place under the lock. A damaged file is set aside, not overwritten.

    A hurried edit, for a hook, gives up on the lock after a second and does not wait for the disk.
    """
    return _Edit(path, record, lean, hurried)


class _Edit:
    """A class, since hooks do without `contextlib`."""

    def __init__(self, path: str | os.PathLike[str], record: object, lean: bool, hurried: bool) -> None:
        self._path, self._record, self._lean, self._hurried = path, record, lean, hurried
        self._lock = Lock(path, 1 if hurried else 30)

    def __enter__(self) -> Any:
        self._lock.__enter__()
        try:
            self._state = _parse(self._path, self._record, self._lean)
            if self._state is None:
                self._set_aside()
            self._before = _spelled(self._state)
        except BaseException:
            self._lock.__exit__()
            raise
        return self._state

    def _set_aside(self) -> None:
        aside = f"{os.fspath(self._path)}.damaged-{time.time_ns()}"
        try:
            os.replace(self._path, aside)
        except OSError as error:
            raise FileError(self._path, error) from error
        note_damage(FileError(aside, "it was damaged, and so set aside; take what you need, and delete it"))
        self._state = {}

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None and (after := _spelled(self._state)) != self._before:
                write_bytes(self._path, after, durable=not self._hurried, locked=True)
        finally:
            self._lock.__exit__()
