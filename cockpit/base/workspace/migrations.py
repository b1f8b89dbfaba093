"""Bringing what earlier releases stored up to today's formats. No other module knows the old ones.

Each step can be cut off and run again. Empty files record that the machine and a workspace have had them all.
A workspace's identity takes over the state that was kept under its path, in `identity.new_key`.
"""

import contextlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cockpit.base.files import state_file
from cockpit.base.files.atomic import read_bytes, remove, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import cache_folder, key_for, state_folder
from cockpit.base.files.lock import Lock
from cockpit.base.files.paths import listing
from cockpit.base.workspace.gstack import VERSIONED, gstack_roots
from cockpit.base.workspace.root import is_thread_id, root_around
from cockpit.base.workspace.stays import add_past_stay

DONE = "migrated-2"
"""Raise the number when you add a step."""


def _remove_caches_of_words() -> None:
    """These caches of both releases hold words, secrets too, that would otherwise never expire."""
    import shutil

    folders = ("history", "replies", "spoken", "turns", "tool-use")
    files = ("rollups-*", "recall/*-transcripts.sqlite*", "transcripts-1.sqlite*")
    for pattern in (*(f"{name}-[0-9]" for name in folders), *files):
        for path in Path(cache_folder()).glob(pattern):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                remove(path)


def _merge_folder(source: Path, target: Path) -> None:
    """A log gains the lines that it lacks. Any other file that both folders have keeps both copies."""
    for old in sorted(path for path in source.rglob("*") if path.is_file()):
        new, data = target / old.relative_to(source), read_bytes(old) or b""
        present = read_bytes(new)
        if present is None or present == data:
            write_bytes(new, data)
        elif new.suffix == ".jsonl":
            known = set(present.splitlines())
            lines = b"".join(line + b"\n" for line in data.splitlines() if line not in known)
            with Lock(new), new.open("ab") as log:
                log.write(lines if present.endswith(b"\n") else b"\n" + lines)
        else:
            write_bytes(new.with_stem(f"{new.stem}-earlier"), data)
        remove(old)
    for folder, _, _ in os.walk(source, topdown=False):
        os.rmdir(folder)


def _merge_misnamed_timelines(gstack: Path) -> None:
    """f53f577 took the `v2:` in gstack's cache of names for the start of a project's name."""
    for entry in listing(gstack / "slug-cache"):
        cached = (read_bytes(gstack / "slug-cache" / entry) or b"").decode(errors="replace").strip()
        name = cached.removeprefix(VERSIONED)
        if name != cached and f"v2{name}" in listing(gstack / "projects"):
            _merge_folder(gstack / "projects" / f"v2{name}", gstack / "projects" / name)


def _move_limits_to_the_account(state: Path, account: Path) -> None:
    """f53f577 recorded rate limits for each workspace."""
    old = state / "status" / "limits.json"
    if recorded := state_file.load(old, dict[str, dict[str, Any]]):
        new = Path(state_folder(), "accounts", key_for(account), "limits.json")
        with state_file.edit(new, dict[str, Any]) as windows:
            for name, window in recorded.items():
                windows.setdefault(name, window)
        remove(old)


def _list_earlier_sessions(state: Path) -> None:
    """Up to 8f17957, a binding named only the one session that its thread had last left."""
    for path in (state / "threads").glob("*.json"):
        if state_file.load(path, dict[str, Any]).get("before"):
            with state_file.edit(path, dict[str, Any]) as binding:
                binding["earlier"] = [(binding.pop("before"), binding.get("at", 0))]


def _move_dismissed_habits(state: Path) -> None:
    """Up to 8f17957, the audit kept its dismissals apart from those of other findings."""
    habits = state_file.load(state / "audit.json", dict[str, Any]).get("dismissed")
    if isinstance(habits, dict):
        with state_file.edit(state / "dismissed.json", dict[str, Any]) as dismissed:
            dismissed.update(habits)
        with state_file.edit(state / "audit.json", dict[str, Any]) as audit:
            del audit["dismissed"]


def _record_removed_worktrees(state: Path) -> None:
    """8f17957 listed a workspace's worktrees, removed ones too, in a file of their own."""
    for folder in state_file.load(state / "worktrees.json", dict[str, list[str]]).get("folders", []):
        if not os.path.exists(folder):
            add_past_stay(state.name, folder, is_root=False)
    remove(state / "worktrees.json")


def _first_folder(thread: str, claude_folders: Sequence[Path]) -> str:
    """This finds where a thread began, in its transcript or else in its kept file."""
    import zstandard

    paths = [path for folder in claude_folders for path in folder.glob(f"projects/*/{thread}.jsonl")]
    for path in (*paths, *Path(state_folder()).glob(f"kept/*/{thread}.*.zst")):
        with contextlib.suppress(OSError, ValueError, zstandard.ZstdError), path.open("rb") as file:
            lines = (
                [zstandard.ZstdDecompressor().stream_reader(file).read()] if path.suffix == ".zst" else file
            )
            for line in lines:
                if found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)+")', line):
                    return str(json.loads(found[1]))
    return ""


def _keep_learned_preferences_home(claude_folders: Sequence[Path]) -> None:
    """Up to 8f17957, what a model learned was global. It goes back to its workspace, or else is muted."""
    store = Path(state_folder(), "calibration", "store.sqlite")
    if not store.exists():
        return
    import sqlite3

    learned = """SELECT id, origin FROM rows WHERE root = '' AND dimension != ''
        AND NOT EXISTS (SELECT 1 FROM history WHERE row = rows.id AND actor = 'user')"""
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(store)) as database, database:
        for number, origin in database.execute(learned).fetchall():
            if cwd := is_thread_id(origin) and _first_folder(origin, claude_folders):
                database.execute("UPDATE rows SET root = ? WHERE id = ?", (root_around(cwd), number))
            else:
                database.execute("UPDATE rows SET state = 'muted' WHERE id = ? AND state = 'live'", (number,))


def migrate(state: Path, claude_folders: Sequence[Path]) -> None:
    """Run the steps that the machine, and the workspace with this `state` folder, have not had.

    A step that fails, as on a full disk, is tried again the next time that the workspace is opened.
    """
    machine_done = Path(state_folder(), DONE)
    if not machine_done.exists():
        with contextlib.suppress(FileError, OSError), Lock(machine_done):
            _remove_caches_of_words()
            for gstack in gstack_roots(claude_folders):
                _merge_misnamed_timelines(gstack)
            _keep_learned_preferences_home(claude_folders)
            machine_done.touch()
    if state.is_dir() and not (state / DONE).exists():
        with contextlib.suppress(FileError, OSError), Lock(state / DONE):
            _move_limits_to_the_account(state, claude_folders[0])
            _list_earlier_sessions(state)
            _move_dismissed_habits(state)
            _record_removed_worktrees(state)
            (state / DONE).touch()
