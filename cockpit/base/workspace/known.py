"""The workspaces that the user has listed, each under a short name."""

import itertools
import os
import re
from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.workspace.boundary import insist_on_own, may_see, own_root
from cockpit.base.workspace.identity_file import identities
from cockpit.base.workspace.root import root_around, root_named
from cockpit.base.workspace.stays import holders, settle, whereabouts


class _Stored(TypedDict, total=False):
    roots: dict[str, str]
    """Each name has the path at which its workspace was listed."""
    keys: dict[str, str]
    """Each name has its workspace's identity, by which that is found after a move."""
    is_shown: bool
    """Whether the board that the user last had was the one of all these workspaces."""


def _path() -> str:
    return os.path.join(state_folder(), "workspaces.json")


def _key(stored: _Stored, name: str) -> str:
    """Release 8f17957 listed only a path, which stands for the first workspace that was seen there."""
    root = stored["roots"][name]
    if key := stored.get("keys", {}).get(name):
        return key
    first = [key for key, stay in holders(root, 0) if stay["folder"] == root]
    if first:
        return first[0]
    return settle(root, is_opened=False) if os.path.isdir(root) else ""


def _root(stored: _Stored, name: str) -> str:
    """A workspace that cannot be found gets a path that does not exist, so none is taken for it."""
    key = _key(stored, name)
    if key not in identities():
        return stored["roots"][name]
    last = identities()[key]["root"]
    return whereabouts(key) or (f"{last} (moved away)" if os.path.exists(last) else last)


def listed_workspaces() -> dict[str, Path]:
    """A damaged list is a FileError, since a bill that lacks a client would look whole."""
    stored = state_file.require(_path(), _Stored)
    roots = {name: _root(stored, name) for name in stored.get("roots", {})}
    return {name: Path(root) for name, root in roots.items() if may_see(root)}


def remember_board(*, several: bool) -> None:
    if state_file.require(_path(), _Stored).get("is_shown", False) != several:
        with state_file.edit(_path(), _Stored) as stored:
            stored["is_shown"] = several


def last_board_had(root: Path) -> bool:
    """This tells whether the user last had the board of several workspaces, and that one is among them."""
    if own_root() or not state_file.load(_path(), _Stored).get("is_shown"):
        return False
    return root in listed_workspaces().values()


def add_workspace(folder: str | Path, name: str = "") -> tuple[str, Path]:
    """Adding one again changes only its name, and only if one is given."""
    if not os.path.isdir(folder):
        raise FileError(folder, "there is no such folder")
    root = root_around(str(folder))
    insist_on_own(root)
    if re.search(r"[/\\\s]|^-", name):
        raise CockpitError("A workspace's name has no slash or space in it, and does not start with a dash.")
    listed_workspaces()  # A damaged list must not give way to one that holds only this workspace.
    with state_file.edit(_path(), _Stored) as stored:
        roots = {one: _root(stored, one) for one in stored.get("roots", {})}
        known = next((one for one in roots if roots[one] == root), "")
        if roots.get(name, root) != root:
            raise CockpitError(f"{name} is already the name of {roots[name]}.")
        usual = "-".join(os.path.basename(root).split()).lstrip("-") or "root"
        free = (f"{usual}-{number}" if number > 1 else usual for number in itertools.count(1))
        name = name or known or next(one for one in free if one not in roots)
        paths = stored.get("roots", {})
        stored["roots"] = {name if one == known else one: paths[one] for one in paths} | {name: root}
        stored.setdefault("keys", {})[name] = settle(root)
    return name, Path(root)


def find_workspace(text: str) -> tuple[str, Path]:
    """Find a listed workspace by its name, or else by its folder."""
    listed = listed_workspaces()
    name = (
        text if text in listed else next((one for one in listed if listed[one] == Path(root_named(text))), "")
    )
    if not name:
        insist_on_own()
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
