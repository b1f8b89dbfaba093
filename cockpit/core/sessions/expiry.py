"""Folding the state of long-ended threads into one file, so that thousands of them slow nothing down."""

import contextlib
from pathlib import Path

from cockpit.base.files.atomic import remove
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock, remove_idle_locks
from cockpit.base.files.paths import listing, stamp
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.binding_file import (
    StoredBinding,
    binding_path,
    bindings_folder,
    edit_ended,
    load_binding,
)
from cockpit.core.sessions.status_file import read_status, remove_status, status_folder
from cockpit.core.sessions.survey import Survey

LONG = 45 * DAY


def _written(path: str | Path) -> float:
    return (stamp(path) or (0,))[0] / 1e9


def _long_ended(survey: Survey) -> list[str]:
    """The threads that have state, and of which nothing has been heard for a long time."""
    state, heard = survey.workspace.state, dict[str, float]()
    for folder in (bindings_folder(state), status_folder(state)):
        for name in listing(folder):
            thread = name.removesuffix(".json")
            if is_thread_id(thread):
                heard[thread] = max(heard.get(thread, 0), _written(Path(folder, name)))
    return [
        thread
        for thread, last in heard.items()
        if max(last, survey.threads.modified(thread)) < survey.now - LONG
        and thread not in survey.threads.live
    ]


def _lasting_part(survey: Survey, thread: str) -> StoredBinding:
    """Whose the thread was and what it cost. How it last ran no longer matters."""
    state = survey.workspace.state
    kept = load_binding(binding_path(state, thread))
    if kept:
        kept.update({"launched": None, "seen_open": "", "vanished": None})
    if isinstance(cost := read_status(state, thread).get("cost"), int | float):
        kept["cost"] = cost
    return kept


def expire_threads(survey: Survey) -> None:
    """This does its work at most once a day. A thread's files go only after its lasting part is on disk."""
    state = survey.workspace.state
    last_time = state / "expired"
    if not state.is_dir() or survey.now - _written(last_time) < DAY:
        return
    last_time.touch()
    if threads := _long_ended(survey):
        with edit_ended(state) as ended:
            for thread in threads:
                if kept := _lasting_part(survey, thread):
                    ended.setdefault(thread, {}).update(kept)
    for thread in threads:
        path = binding_path(state, thread)
        with contextlib.suppress(FileError), Lock(path, 0):
            if _written(path) < survey.now - LONG:
                remove(path)
                remove_status(state, thread)
        Lock(path).discard()
        Lock(Path(status_folder(state), f"{thread}.json")).discard()
    remove_idle_locks(survey.now - LONG)
