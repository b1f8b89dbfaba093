"""The workspaces that the user has listed, each under a short name."""

import itertools
import os
import re
from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.workspace.root import root_around, root_named


class _Stored(TypedDict, total=False):
    roots: dict[str, str]


def _path() -> str:
    return os.path.join(state_folder(), "workspaces.json")


def listed_workspaces() -> dict[str, Path]:
    """A damaged list is a FileError, since a bill that lacks a client would look whole."""
    return {name: Path(root) for name, root in state_file.require(_path(), _Stored).get("roots", {}).items()}


def add_workspace(folder: str | Path, name: str = "") -> tuple[str, Path]:
    """Adding one again changes only its name, and only if one is given."""
    if not os.path.isdir(folder):
        raise FileError(folder, "there is no such folder")
    root = root_around(str(folder))
    if re.search(r"[/\\\s]|^-", name):
        raise CockpitError("A workspace's name has no slash or space in it, and does not start with a dash.")
    listed_workspaces()  # A damaged list must not give way to one that holds only this workspace.
    with state_file.edit(_path(), _Stored) as stored:
        roots = stored.setdefault("roots", {})
        known = next((one for one in roots if roots[one] == root), "")
        if roots.get(name, root) != root:
            raise CockpitError(f"{name} is already the name of {roots[name]}.")
        usual = "-".join(os.path.basename(root).split()).lstrip("-") or "root"
        free = (f"{usual}-{number}" if number > 1 else usual for number in itertools.count(1))
        name = name or known or next(one for one in free if one not in roots)
        stored["roots"] = {name if one == known else one: path for one, path in roots.items()} | {name: root}
    return name, Path(root)


def find_workspace(text: str) -> tuple[str, Path]:
    """By its name, or else by its folder."""
    listed = listed_workspaces()
    name = (
        text if text in listed else next((one for one in listed if listed[one] == Path(root_named(text))), "")
    )
    if not name:
        known = (
            f"Those listed are: {', '.join(listed)}." if listed else "Add one with `cockpit workspaces add`."
        )
        raise CockpitError(f"There is no workspace {text}. {known}")
    return name, listed[name]


def remove_workspace(text: str) -> tuple[str, Path]:
    name, root = find_workspace(text)
    with state_file.edit(_path(), _Stored) as stored:
        stored.get("roots", {}).pop(name, None)
    return name, root
