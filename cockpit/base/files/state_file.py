"""Private state: small, versioned JSON objects. Only a file's owner, which declares its record, comes here.

`lean` marks a file that a quick hook reads; see `state_records`.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.damage import DAMAGED, note_damage
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.state_records import fits, fits_lean

T = TypeVar("T")


VERSION = 1


def _parse(path: str | os.PathLike[str], record: object, lean: bool) -> Any:
    """The file's content, or None if it is damaged.

    Valid JSON that does not fit the record is damaged too.
    """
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


def _set_aside(path: str | os.PathLike[str]) -> None:
    aside = f"{os.fspath(path)}.damaged-{time.time_ns()}"
    try:
        os.replace(path, aside)
    except OSError as error:
        raise FileError(path, error) from error
    note_damage(FileError(aside, "it was damaged, and so set aside; take what you need, and delete it"))


@contextmanager
def edit(
    path: str | os.PathLike[str], record: type[T], *, lean: bool = False, hurried: bool = False
) -> Iterator[T]:
    """The stored object, to change in place under the lock. A damaged file is set aside, not overwritten.

    A hurried edit, for a hook, gives up on the lock after a second and does not wait for the disk.
    """
    with Lock(path, 1 if hurried else 30):
        state = _parse(path, record, lean)
        if state is None:
            _set_aside(path)
            state = {}
        before = _spelled(state)
        yield state
        if (after := _spelled(state)) != before:
            write_bytes(path, after, durable=not hurried, locked=True)
