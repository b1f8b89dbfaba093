"""Private state: small, versioned JSON objects."""

from __future__ import annotations

import json
import os
import time

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.schema import is_sound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    State = dict[str, Any]

VERSION = 1


def _parse(path: str | os.PathLike[str]) -> State | None:
    """None if the file is damaged."""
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
    return state if version == VERSION and is_sound(path, state) else None


def load(path: str | os.PathLike[str]) -> State:
    """The stored object; empty when the file is missing or damaged."""
    try:
        return _parse(path) or {}
    except FileError:
        return {}


def update(
    path: str | os.PathLike[str], change: Callable[[State], object], *, hurried: bool = False
) -> State:
    """Let `change` edit the stored object in place. A damaged file is set aside, not overwritten.

    A hurried update, for a hook, gives up on the lock after a second and does not wait for the disk.
    """
    with Lock(path, 1 if hurried else 30):
        state = _parse(path)
        if state is None:
            try:
                os.replace(path, f"{os.fspath(path)}.damaged-{time.time_ns()}")
            except OSError as error:
                raise FileError(path, error) from error
            state = {}
        before = json.dumps({"version": VERSION, **state})
        change(state)
        if (after := json.dumps({"version": VERSION, **state})) != before:
            write_bytes(path, after.encode(), durable=not hurried, locked=True)
        return state
