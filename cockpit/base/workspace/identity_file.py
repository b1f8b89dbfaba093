"""This module owns the file that holds every workspace's identity. Quick hooks read it."""

import os
from contextlib import AbstractContextManager
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.folders import state_folder
from cockpit.base.files.state_records import Time


class Stay(TypedDict):
    """A stay is the time during which a folder's path was a workspace's root, or one of its worktrees."""

    folder: str
    is_root: bool
    since: Time
    until: Time | None


class Identity(TypedDict):
    """An identity holds what recognises a workspace, and everywhere that it has been."""

    root: str
    """This is where it was seen last."""
    token: str
    """The repository's git folder holds the same text. It is empty outside git."""
    part: str
    """This is the root's path within its checkout."""
    folders: list[str]
    """Each is an inode and a birth time. The root has the last, and had the others on other disks."""
    git: str
    origin: str
    seen: Time
    stays: list[Stay]


Identities = dict[str, Identity]
"""The key of each identity is also the name of its folder of private state."""

_loaded: dict[object, Identities] = {}


def _path() -> str:
    return os.path.join(state_folder(), "identities.json")


def identities() -> Identities:
    """Every caller gets the same object until the file changes, so none may change it."""
    path = _path()
    try:
        status = os.stat(path)
    except OSError:
        return {}
    edition = path, status.st_mtime_ns, status.st_size, status.st_ino
    found = _loaded.get(edition)
    if found is None:
        _loaded.clear()
        found = _loaded[edition] = state_file.load(path, Identities, lean=True)
    return found


def edit_identities() -> AbstractContextManager[Identities]:
    _loaded.clear()
    return state_file.edit(_path(), Identities, lean=True)


def state_under(key: str) -> str:
    return os.path.join(state_folder(), "workspaces", key)
