"""Edits that wait for a review. A hook adds to it, so it imports little and takes no lock."""

import os
import time
from typing import Any, TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove

_LONGEST = 20_000
_MOST = 500


class QueuedEdit(TypedDict, total=False):
    thread: object
    path: str
    changes: list[tuple[str, str]]
    """The text before and after each."""


def folder(state: str | os.PathLike[str]) -> str:
    return os.path.join(state, "edit-queue")


def is_on(state: str | os.PathLike[str]) -> bool:
    """The switch is the folder itself, since a hook has no time to read the config."""
    return os.path.isdir(folder(state))


def waiting(state: str | os.PathLike[str]) -> list[str]:
    """The queued files, oldest first."""
    try:
        names = sorted(os.listdir(folder(state)))
    except OSError:
        return []
    return [os.path.join(folder(state), name) for name in names if name.endswith(".json")]


def read(path: str) -> QueuedEdit:
    if queued := state_file.load(path, QueuedEdit, lean=True):
        return queued
    # An edit that changes nothing still sets a damaged file aside.
    with state_file.edit(path, QueuedEdit, lean=True) as queued:
        return queued


def add(state: str | os.PathLike[str], thread: str, path: str, given: "dict[str, Any]") -> None:
    """`given` is the input of the tool that edited. A queue that nobody empties loses its oldest."""
    changes = [
        (
            str(edit.get("old_string", ""))[:_LONGEST],
            str(edit.get("new_string", edit.get("content", edit.get("new_source", ""))))[:_LONGEST],
        )
        for edit in given.get("edits") or [given]
    ]
    record = QueuedEdit(thread=thread, path=path, changes=changes)
    state_file.create(os.path.join(folder(state), f"{time.time_ns()}-{os.getpid()}.json"), record)
    for oldest in waiting(state)[:-_MOST]:
        remove(oldest)


def drop_thread(state: str | os.PathLike[str], thread: str) -> None:
    for path in waiting(state):
        if read(path).get("thread") == thread:
            remove(path)
