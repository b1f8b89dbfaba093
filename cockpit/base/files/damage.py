"""The list of state files that could not be used. Hooks add to it, since they can show nothing themselves.

Each entry is a small file of its own, and holds until the file that it names is changed or deleted.
"""

import json
import os

from cockpit.base.files.atomic import read_bytes, remove, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import key_for, state_folder

DAMAGED = "it is damaged, so Cockpit cannot use what it held; mend it, or delete it"

met: dict[str, str] = {}
"""This holds the cause for each file that this process could not use."""


def _folder() -> str:
    return os.path.join(state_folder(), "damaged")


def _edition(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_size]


def note_damage(error: FileError) -> None:
    met[error.path] = error.cause
    entry = json.dumps([error.path, error.cause, _edition(error.path)]).encode()
    place = os.path.join(_folder(), key_for(error.path))
    try:
        if read_bytes(place) != entry:
            write_bytes(place, entry, durable=False)
    except FileError:
        pass  # The reader of the damaged file must go on, and the next one notes it again.


def noted_damage(state: str | os.PathLike[str]) -> list[FileError]:
    """This lists the damage in one workspace's state folder, and in the state that all workspaces share."""
    own, others = os.path.join(state, ""), os.path.join(os.path.dirname(state), "")
    found = []
    if not os.path.isdir(_folder()):
        return []
    for name in sorted(os.listdir(_folder())):
        place = os.path.join(_folder(), name)
        try:
            path, cause, edition = json.loads(read_bytes(place) or b"")
            stands = edition is not None and _edition(path) == edition
        except (FileError, ValueError, TypeError):
            stands = False
        if not stands:
            remove(place)
        elif path.startswith(own) or not path.startswith(others):
            found.append(FileError(path, cause))
    return found


def look_for_damage() -> None:
    """This notes each state file that is not JSON, even one that nothing has opened since."""
    for folder, folders, names in os.walk(state_folder()):
        folders[:] = [name for name in folders if name not in ("notes", "kept")]
        for path in (os.path.join(folder, name) for name in names if name.endswith(".json")):
            try:
                if (data := read_bytes(path)) is not None:
                    json.loads(data)
            except (FileError, ValueError, RecursionError):
                note_damage(FileError(path, DAMAGED))
