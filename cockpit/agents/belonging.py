"""This module holds the one rule that says which workspace a thread belongs to.

A thread belongs to the innermost workspace that was at its first folder when it began. If that folder has
no sessions, or the user says so, another workspace can claim the thread by filing it.
"""

import bisect
import contextlib
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cockpit.agents.claims import claim, read_claims
from cockpit.agents.claude.locate import LONGEST_NAME, encode_folder
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import key_for
from cockpit.base.files.path_names import is_inside, slashed
from cockpit.base.workspace.checkouts import WORKTREES
from cockpit.base.workspace.identity import is_at_home
from cockpit.base.workspace.identity_file import Stay, identities, state_under
from cockpit.base.workspace.root import is_workspace, root_around, stands_alone
from cockpit.base.workspace.stays import add_past_stay, holders, settle, whereabouts
from cockpit.base.workspace.workspace import Workspace


class Beginning(NamedTuple):
    """A beginning is where and when a thread began."""

    cwd: str
    at: float
    filed_in: str = ""
    """This is the name of the project folder that holds its transcript."""


def stays_of(workspace: Workspace) -> list[Stay]:
    if identity := identities().get(workspace.key):
        return identity["stays"]
    return [
        Stay(folder=str(one), is_root=one == workspace.root, since=0, until=None)
        for one in workspace.checkouts
    ]


def known_worktrees(workspace: Workspace) -> list[str]:
    """This lists the worktrees that git lists, and those that have been removed."""
    listed = [str(one) for one in workspace.checkouts[1:]]
    former = [stay["folder"] for stay in stays_of(workspace) if stay["until"] and not stay["is_root"]]
    return list(dict.fromkeys([*listed, *former]))


def _prefix(folder: str) -> str:
    return encode_folder(folder)[:LONGEST_NAME].lower().rstrip("-") + "-"


class Homes:
    """This tells a workspace's threads from all others, as of its last refresh."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._key = workspace, workspace.key
        self._links: list[str] = []
        self._unsaved: set[str] = set()
        self._look()

    def refresh(self) -> None:
        """A worktree may have been added or removed."""
        if os.path.isdir(self._workspace.root):
            settle(str(self._workspace.root), is_opened=False)
        self._look()

    def _look(self) -> None:
        self._stays, self._claims = stays_of(self._workspace), read_claims()
        self._prefixes = tuple(map(_prefix, [*(stay["folder"] for stay in self._stays), *self._links]))
        others = (one["stays"] for key, one in identities().items() if key != self._key)
        contested = {stay["folder"] for stays in others for stay in stays}
        alone = [stay["folder"] for stay in self._stays if stay["folder"] not in contested]
        self._own_names = set(map(encode_folder, alone))
        self._own_trees = tuple(encode_folder(f"{folder}/{WORKTREES}/") for folder in alone)
        self._visited: set[str] = set()
        self._is_apart: dict[str, bool] = {}
        self._births: dict[tuple[str, str, int], str] = {}
        self._changes: list[float] | None = None

    def is_near(self, filed_in: str) -> bool:
        """A project folder's name is a lossy spelling of a path, so it only narrows the search."""
        return f"{filed_in.lower()[:LONGEST_NAME]}-".startswith(self._prefixes)

    def _visit(self, cwd: str) -> None:
        """A workspace that was never opened gets its identity here, and so keeps its threads."""
        if cwd not in self._visited and os.path.isdir(cwd):
            root = root_around(cwd)
            if root != str(self._workspace.root) and stands_alone(root):
                settle(root, is_opened=False)
                self._births, self._changes = {}, None
        self._visited.add(cwd)

    def _counts(self, key: str) -> bool:
        """A plain folder in which Cockpit was merely run takes no threads from the workspace around it."""
        if key not in self._is_apart:
            identity = identities()[key]
            self._is_apart[key] = (
                key == self._key or not is_at_home(identity) or stands_alone(identity["root"])
            )
        return self._is_apart[key]

    def birthplace(self, began: Beginning) -> str:
        """This gives the key of the workspace in which a thread began, or "" if it began in none."""
        if not began.cwd:
            return ""
        self._visit(began.cwd)
        if self._changes is None:
            stays = [stay for identity in identities().values() for stay in identity["stays"]]
            self._changes = sorted(ts for stay in stays for ts in (stay["since"], stay["until"]) if ts)
        # Threads that began in one folder, with no workspace coming or going between them, share an answer.
        place = began.cwd, began.filed_in, bisect.bisect_right(self._changes, began.at)
        if place not in self._births:
            self._births[place] = self._holder_of(began)
        return self._births[place]

    def _holder_of(self, began: Beginning) -> str:
        for cwd in (began.cwd, os.path.realpath(began.cwd)):
            for key, _ in holders(cwd, began.at):
                if self._counts(key):
                    return key
        is_unrecorded = self._key not in identities() and is_inside(began.cwd, self._workspace.root)
        return self._key if is_unrecorded or self._was_moved_here(began) else ""

    def _was_moved_here(self, began: Beginning) -> bool:
        """This tells whether the user moved its transcript along with the folder in which it began."""
        filed_in = began.filed_in.lower()
        if not filed_in or encode_folder(began.cwd).lower() == filed_in:
            return False
        steps = PurePosixPath(slashed(began.cwd)).parts
        return any(
            encode_folder(os.path.join(stay["folder"], *steps[cut:])).lower() == filed_in
            for stay in self._stays
            for cut in range(1, len(steps) + 1)
        )

    def owner(self, thread: str, began: Beginning) -> str:
        """This gives the key of the one workspace that has the thread, or "" if none has."""
        return self._claims.get(thread) or self.birthplace(began)

    def may_file(
        self, thread: str, filed_in: str, beginning: Callable[[], Beginning], *, adopted: bool
    ) -> bool:
        """This tells whether a thread that one of the sessions lists is really this workspace's.

        A clone lists its original's threads too. The user can give it one, which is then `adopted`.
        """
        if thread in self._claims:
            return self._claims[thread] == self._key
        if filed_in in self._own_names or filed_in.startswith(self._own_trees):
            return True
        began = beginning()
        home = self.birthplace(began)
        if home == self._key or not began.cwd:
            return True
        if home and not adopted and is_workspace_or_gone(home):
            return False
        self._claims[thread] = self._key
        self._unsaved.add(thread)
        return True

    def save_claims(self) -> None:
        """This stores the claims that `may_file` has made, in one write."""
        if self._unsaved:
            with contextlib.suppress(FileError):
                self._claims, self._unsaved = claim(self._unsaved, self._key), set()

    def learn(self, cwd: str, has_filed_thread: Callable[[], bool]) -> None:
        """This takes up a link to here, or a path that the workspace left before Cockpit kept identities."""
        if not cwd:
            return
        real = os.path.realpath(cwd)
        if real != cwd and any(is_inside(real, stay["folder"]) for stay in self._stays):
            self._links.append(cwd)
            self._look()
        elif not os.path.exists(cwd) and has_filed_thread():
            gone = (str(folder) for folder in (Path(cwd), *Path(cwd).parents) if not os.path.exists(folder))
            if former := next((one for one in gone if os.path.isdir(state_under(key_for(one)))), None):
                with contextlib.suppress(FileError):
                    add_past_stay(self._key, former, is_root=True)
                self._look()


def is_workspace_or_gone(key: str) -> bool:
    root = whereabouts(key)
    return not root or is_workspace(root)
