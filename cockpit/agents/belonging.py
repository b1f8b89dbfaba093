"""The one rule that says whether a thread began in a workspace, also after folders were linked or moved."""

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import TypedDict

from cockpit.agents.claude.locate import LONGEST_NAME, encode_folder
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.path_names import slashed
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.root import state_of
from cockpit.base.workspace.workspace import Workspace


class _Seen(TypedDict, total=False):
    folders: list[str]


def known_worktrees(workspace: Workspace) -> list[str]:
    """Those that git lists, and those that have been removed, whose threads are still the workspace's."""
    path, listed = workspace.state / "worktrees.json", [str(one) for one in workspace.checkouts[1:]]
    seen = state_file.load(path, _Seen).get("folders", [])
    if new := [one for one in listed if one not in seen and not is_inside(one, workspace.root)]:
        with contextlib.suppress(FileError), state_file.edit(path, _Seen) as stored:
            stored["folders"] = seen + new
    return listed + [one for one in seen if one not in listed and not os.path.exists(one)]


class Homes:
    """The folders that count as a workspace: its root, its worktrees, and the root's former names."""

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self._folders: list[str] = []
        self._prefixes: tuple[str, ...] = ()
        self.add(folders)

    def add(self, folders: Iterable[str | Path]) -> None:
        self._folders = list(dict.fromkeys([*self._folders, *map(str, folders)]))
        self._prefixes = tuple(
            encode_folder(one)[:LONGEST_NAME].lower().rstrip("-") + "-" for one in self._folders
        )

    def is_near(self, filed_in: str) -> bool:
        """A project folder's name is a lossy spelling of a path, so it only narrows the search."""
        return f"{filed_in.lower()[:LONGEST_NAME]}-".startswith(self._prefixes)

    def hold(self, cwd: str, filed_in: str = "") -> bool:
        """Whether it began inside, or its transcript was moved along with the folder in which it began."""
        if not cwd:
            return False
        if any(is_inside(cwd, folder) for folder in self._folders):
            return True
        if not filed_in or encode_folder(cwd).lower() == filed_in.lower():
            return False
        steps = PurePosixPath(slashed(cwd)).parts
        moved = (
            os.path.join(home, *steps[cut:]) for home in self._folders for cut in range(1, len(steps) + 1)
        )
        return any(encode_folder(folder).lower() == filed_in.lower() for folder in moved)

    def learn(self, cwd: str, has_filed_thread: Callable[[], bool]) -> None:
        """Take up a folder elsewhere if it is a link to here, or was this workspace before it was moved."""
        if not cwd or self.hold(cwd):
            return
        if self.hold(os.path.realpath(cwd)):
            self.add([cwd])
        elif not os.path.exists(cwd) and has_filed_thread():
            gone = (folder for folder in (Path(cwd), *Path(cwd).parents) if not os.path.exists(folder))
            if former := next((folder for folder in gone if os.path.isdir(state_of(folder))), None):
                self.add([former])
