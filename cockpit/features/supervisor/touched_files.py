"""The hook that runs before each edit looks up here which session changed which file, and when."""

import os
import time
from contextlib import AbstractContextManager
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.path_names import anchored, comparable
from cockpit.base.files.state_records import Count, Time
from cockpit.core.sessions.status_file import edit_status, read_status, status_folder

_DAY = 86_400
_NOTED_RECENTLY = 600


class _Touched(TypedDict, total=False):
    log: tuple[str, Count]
    """This holds the status log's path, and its size when it was last taken in."""
    files: dict[str, dict[str, Time]]
    """This holds each session's latest change to each file, by the file's comparable path."""


def _path(state: str | os.PathLike[str]) -> str:
    return os.path.join(status_folder(state), "touched.json")


def _edit(state: str | os.PathLike[str]) -> AbstractContextManager[_Touched]:
    return state_file.edit(_path(state), _Touched, lean=True, hurried=True)


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def replace_touches(state: str | os.PathLike[str], files: dict[str, dict[str, float]]) -> None:
    with _edit(state) as touched:
        touched["files"] = files


def _touch(root: str, state: str, session: str, key: str, now: float) -> list[str]:
    """Note that the session changes the file. Returns the other sessions that did so in the last day."""
    touched = state_file.load(_path(state), _Touched, lean=True)
    if "log" not in touched or _size(touched["log"][0]) != touched["log"][1]:
        touched = _take_in_status_log(root, state, now)
    changed = touched.get("files", {}).get(key, {})
    if now - changed.get(session, 0) > _NOTED_RECENTLY:
        with _edit(state) as touched:
            touched.setdefault("files", {}).setdefault(key, {})[session] = now
    return sorted(other for other, ts in changed.items() if other != session and now - ts < _DAY)


def _take_in_status_log(root: str, state: str, now: float) -> _Touched:
    """Take in the status log, to which the user's own tools may have added since a hook last looked."""
    from cockpit.base.files.recent_records import recent
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.sessions.status_log import status_log

    log = status_log(open_workspace(root))
    size = _size(str(log.path))
    lines = [line for line in recent(log, now - _DAY, now) if 0 < len(line.owner) < 36]
    with _edit(state) as touched:
        touched["log"] = str(log.path), size
        for line in lines:
            for name in line.files:
                changed = touched.setdefault("files", {}).setdefault(comparable(anchored(name, root)), {})
                changed[line.owner] = max(line.ts, changed.get(line.owner, 0))
    return touched


def collision_notice(root: str, state: str, session: str, thread: str, name: str) -> str:
    """Return what to tell a thread that is about to edit another session's file. It is told only once."""
    path = anchored(name, root)
    key = comparable(path)
    others = _touch(root, state, session, key, time.time())
    if not others or key in read_status(state, thread).get("collisions", []):
        return ""
    with edit_status(state, thread) as status:
        if key in status.setdefault("collisions", []):
            return ""
        status["collisions"].append(key)
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.features.supervisor.shared_files import is_shared

    workspace = open_workspace(root)
    if is_shared(workspace, path):
        return ""
    return (
        f"Cockpit: session {' and '.join(others)} also changed {workspace.relative(path)} in the last day. "
        "Read it again before relying on what you remember of it, keep their changes, and tell the user."
    )
