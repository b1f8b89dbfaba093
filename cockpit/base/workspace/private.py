"""Notes that live outside their repository, so that a client's `git status` stays clean."""

import os
from pathlib import Path
from typing import Any

from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing
from cockpit.base.workspace.config import Config
from cockpit.base.workspace.identity import family_of
from cockpit.base.workspace.identity_file import Identity, identities, state_under
from cockpit.base.workspace.root import has_sessions

_CHOSE_INSIDE = "notes-inside"


def _notes(key: str) -> Path:
    return Path(state_under(key), "notes")


def _are_clones(one: Identity, other: Identity) -> bool:
    if one["part"] != other["part"]:
        return False
    places = {stay["folder"] for stay in other["stays"]}
    is_copy = one["token"] and family_of(one["token"]) == family_of(other["token"])
    return bool(is_copy or (one["origin"] and one["origin"] in {other["origin"], *places}))


def _is_second_clone(key: str) -> bool:
    """This tells whether another clone has private notes, and this one has not chosen a place for its own."""
    known, state = identities(), state_under(key)
    if key not in known or os.path.exists(os.path.join(state, _CHOSE_INSIDE)):
        return False
    if not any(_are_clones(known[key], known[other]) and listing(_notes(other)) for other in known):
        return False
    return not (os.path.isdir(state) and has_sessions(known[key]["root"]))


def notes_of(key: str) -> Path | None:
    """This gives the folder of a workspace's private notes. A second clone's are private at first."""
    if _notes(key).is_dir():
        return _notes(key)
    return make_private(key) if _is_second_clone(key) else None


def make_private(key: str) -> Path:
    try:
        _notes(key).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(_notes(key), error) from error
    return _notes(key)


def keep_notes_inside(key: str) -> None:
    """This records that the user wants the notes in the working tree. Private ones must not exist yet."""
    write_bytes(os.path.join(state_under(key), _CHOSE_INSIDE), b"")
    try:
        if _notes(key).is_dir():
            _notes(key).rmdir()
    except OSError as error:
        raise FileError(_notes(key), error) from error


def private_paths(notes: Path, config: Config) -> dict[str, Any]:
    """Where things are written. Session files and notes in the repository itself are still read."""
    usual = Config()
    inside = [name for name in config.session_folders if not os.path.isabs(os.path.expanduser(name))]
    written = ("fanout_log", "status_log", "daily_folder", "drafts_folder", "inbox_folder", "evals_folder")
    return {name: str(notes / Path(getattr(usual, name)).name) for name in written} | {
        "session_folders": (str(notes / "sessions"), *inside),
        "memory_folders": (str(notes / "memory"), *config.memory_folders),
    }
