"""Where each session works: in the root, or in one of the repository's worktrees."""

import contextlib
import os
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from msgspec import Struct

from cockpit.agents.belonging import known_worktrees
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.path_names import slashed
from cockpit.base.files.paths import is_inside
from cockpit.base.files.state_records import Time
from cockpit.base.workspace import checkouts
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey

_WORKTREES = "/.claude/worktrees/"


class Place(Struct, frozen=True):
    cwd: Path
    branch: str = ""
    is_worktree: bool = False
    is_gone: bool = False


class _Remembered(TypedDict):
    cwd: str
    at: Time


def _path(workspace: Workspace) -> Path:
    return workspace.state / "places.json"


def remember_place(workspace: Workspace, session: str, cwd: Path, at: float) -> None:
    """Remember where a session works, until one of its threads is seen elsewhere after that time."""
    with state_file.edit(_path(workspace), dict[str, _Remembered]) as places:
        places[session] = {"cwd": "" if cwd == workspace.root else str(cwd), "at": at}


class Places:
    """The folders in which sessions and threads work, as of one refresh of the survey."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._root = survey, survey.workspace.root
        self._remembered = state_file.load(_path(survey.workspace), dict[str, _Remembered])
        self._places: dict[Path, Place] = {}
        self._folders: dict[str, Path | None] = {}

    @cached_property
    def _worktrees(self) -> list[str]:
        return sorted(known_worktrees(self._survey.workspace), key=len, reverse=True)

    def checkout_of(self, cwd: str) -> Path | None:
        """The checkout that holds a folder, or None if it is no part of the workspace."""
        if cwd not in self._folders:
            path = self._survey.threads.today(cwd)
            found = next((tree for tree in self._worktrees if is_inside(path, tree)), None)
            before, inside, after = slashed(path).partition(_WORKTREES)
            if not found and inside and is_inside(self._root, before):
                found = f"{before}{inside}{after.partition('/')[0]}"
            elif inside and not os.path.exists(before):
                # The repository was moved, and its worktrees with it.
                moved = self._root / inside.strip("/") / after.partition("/")[0]
                found = str(moved) if os.path.isdir(moved) else found
            if not found and is_inside(path, self._root):
                found = str(self._root)
            self._folders[cwd] = Path(found) if found else None
        return self._folders[cwd]

    def _is_checkout(self, top: str) -> bool:
        """Another repository may have come to a worktree's path, and a copy must not reach its original's."""
        return bool(top) and checkouts.main_checkout(top) == checkouts.top_of(str(self._root))

    def at(self, cwd: Path) -> Place:
        if cwd not in self._places:
            is_there, is_worktree = os.path.isdir(cwd), cwd != self._root
            top = checkouts.top_of(str(cwd)) if is_there else ""
            # What git leaves of a worktree that it has removed lies in the checkout around it.
            is_gone = is_worktree and (is_inside(self._root, top) or not self._is_checkout(top))
            branch = checkouts.branch_of(checkouts.git_folder(top)) if top and not is_gone else ""
            self._places[cwd] = Place(cwd, branch, is_worktree, is_gone)
        return self._places[cwd]

    def _seen(self, thread: str) -> Path | None:
        threads = self._survey.threads
        process, last = threads.live.get(thread), threads.tail(thread).cwd
        if not last:
            return self.checkout_of(process.cwd) if process else None
        return self.checkout_of(last) or (
            self.checkout_of(threads.head(thread).cwd) if self._worktrees else None
        )

    def of_thread(self, thread: str) -> Place:
        return self.at(self._seen(thread) or self._root)

    def of(self, session: Session, thread: str | None = None) -> Place:
        """`thread` is its current one, for a caller that knows."""
        thread = thread or self._survey.current(session) or ""
        known = self._remembered.get(session.id, _Remembered(cwd="", at=0))
        cwd = Path(self._survey.threads.today(known["cwd"])) if known["cwd"] else self._root
        active = self._survey.threads.tail(thread).last_active
        if active > known["at"] and (seen := self._seen(thread)) and seen != cwd:
            cwd, self._remembered[session.id] = seen, _Remembered(cwd=str(seen), at=active)
            with contextlib.suppress(FileError):
                remember_place(self._survey.workspace, session.id, seen, active)
        return self.at(cwd)
