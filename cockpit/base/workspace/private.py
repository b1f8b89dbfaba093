"""Notes that live outside their repository, so that a client's `git status` stays clean."""

import os
from pathlib import Path
from typing import Any

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.workspace.checkouts import shared_folder, top_of
from cockpit.base.workspace.config import Config
from cockpit.base.workspace.root import private_notes


def _marker(root: Path) -> str:
    """In the git folder, so that the notes are found again after the repository has been moved."""
    return os.path.join(shared_folder(str(root)), "cockpit-notes") if top_of(str(root)) == str(root) else ""


def notes_of(root: Path) -> Path | None:
    if os.path.isdir(own := private_notes(root)):
        return Path(own)
    former = os.fsdecode(read_bytes(marker) or b"") if os.path.isfile(marker := _marker(root)) else ""
    # While the former folder is there, this one is a copy, which must not share its sessions.
    is_moved = os.path.isabs(former) and "\0" not in former and not os.path.exists(former)
    if is_moved and os.path.isdir(notes := private_notes(former)):
        try:
            os.makedirs(os.path.dirname(own), exist_ok=True)
            os.rename(notes, own)
        except OSError as error:
            raise FileError(notes, error) from error
        return make_private(root)
    return None


def make_private(root: Path) -> Path:
    notes = Path(private_notes(root))
    try:
        notes.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(notes, error) from error
    if marker := _marker(root):
        write_bytes(marker, os.fsencode(root))
    return notes


def private_paths(notes: Path, config: Config) -> dict[str, Any]:
    """Where things are written. Session files and notes in the repository itself are still read."""
    usual = Config()
    inside = [name for name in config.session_folders if not os.path.isabs(os.path.expanduser(name))]
    written = ("fanout_log", "status_log", "daily_folder", "drafts_folder", "inbox_folder", "evals_folder")
    return {name: str(notes / Path(getattr(usual, name)).name) for name in written} | {
        "session_folders": (str(notes / "sessions"), *inside),
        "memory_folders": (str(notes / "memory"), *config.memory_folders),
    }
