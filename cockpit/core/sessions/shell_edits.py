"""Files that shell commands changed. No transcript says which, so git is asked and the owner inferred."""

import contextlib
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cockpit.agents.transcript import Use
from cockpit.base.files.path_names import comparable, slashed
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace import git
from cockpit.base.workspace.diffs import Commit, commits_since
from cockpit.base.workspace.filtered import uncommitted_files
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey

_MAY_RUN = 900
"""A file is put down to a command that began at most this long before it changed."""
_SLACK = 5
_MOST_FILES = 5000


class ShellEdit(NamedTuple):
    path: str
    ts: float
    is_named: bool
    """One of the session's commands names the file."""


class _Asked(NamedTuple):
    until: float
    files: list[str]


_asked: WeakKeyDictionary[Survey, dict[Path, _Asked]] = WeakKeyDictionary()


def is_bookkeeping(workspace: Workspace, path: str) -> bool:
    """What Cockpit writes for every session."""
    config = workspace.config
    own = (
        config.fanout_log,
        config.status_log,
        config.daily_folder,
        config.drafts_folder,
        config.inbox_folder,
    )
    return is_session_file(path.rpartition("/")[2]) or any(
        is_inside(path, workspace.path(one)) for one in own
    )


def _brought(move: Use, path: Path, ts: float) -> bool:
    return -_SLACK <= ts - move.ts <= _MAY_RUN and path.name in move.name


def _changed_at(path: Path, moves: list[Use]) -> float:
    """When a file changed, or for a deleted one when its folder did. `mv` and `cp -p` bring an old time
    along.
    """
    for place in (path, *path.parents):
        with contextlib.suppress(OSError):
            status = place.lstat()
            was_moved = any(_brought(use, path, status.st_ctime) for use in moves)
            return max(status.st_mtime, status.st_ctime * was_moved)
    return 0


class ShellEdits:
    """The files that shell commands changed since each session's last bank, as of one refresh of
    the survey.
    """

    def __init__(
        self, survey: Survey, banked_until: Callable[[Session], float], housekeeping: set[str]
    ) -> None:
        self._survey, self._since, self._housekeeping = survey, banked_until, housekeeping
        self.places = Places(survey)
        self._by_checkout: dict[Path, dict[Session, list[ShellEdit]]] = {}
        self._ran: dict[Session, list[Use]] = {}
        self._in_git = git.in_repository(survey.workspace.root)

    def _commands(self, session: Session) -> list[Use]:
        if session not in self._ran:
            threads, since = self._survey.threads, self._since(session)
            periods = [
                p for p in self._survey.filing.periods(session) if threads.active_since(p.thread, since)
            ]
            uses = threads.commands((period.thread for period in periods), since)
            self._ran[session] = [
                use
                for thread, start, end in periods
                for use in uses[thread]
                if start < use.ts <= end and use.id not in self._housekeeping
            ]
        return self._ran[session]

    def _uncommitted(self, top: Path) -> list[str]:
        """A board is built every second, so git gets at most a twentieth of the time."""
        asked, began = _asked.setdefault(self._survey, {}), time.monotonic()
        if top not in asked or began > asked[top].until:
            files = uncommitted_files(top)[:_MOST_FILES]
            asked[top] = _Asked(began + 20 * (time.monotonic() - began), files)
        return asked[top].files

    def own_commits(self, session: Session, top: Path) -> list[Commit]:
        """The commits made since the session's last bank, just after one of its commands said to commit."""
        times = [use.ts for use in self._commands(session) if "commit" in use.name and "git" in use.name]
        commits = commits_since(top, min(times) - _SLACK) if times else []
        return [commit for commit in commits if any(-_SLACK <= commit.ts - ts <= _MAY_RUN for ts in times)]

    def of(self, session: Session) -> list[ShellEdit]:
        if not (self._in_git and self._commands(session)):
            return []
        place = self.places.of(session)
        if place.cwd not in self._by_checkout:
            top = None if place.is_gone else git.top_folder(place.cwd)
            self._by_checkout[place.cwd] = self._share_out(place.cwd, top) if top else {}
        return self._by_checkout[place.cwd].get(session, [])

    def _edited(self, since: float) -> dict[str, float]:
        """For each file, this gives the time up to which an edit tool explains its changes.

        An edit that has been banked explains only its own change, and one that has not explains all.
        """
        survey, explained = self._survey, dict[str, float]()
        for session in survey.sessions:
            banked = self._since(session)
            for thread in survey.filing.members(session):
                if not survey.threads.active_since(thread, min(since, banked)):
                    continue
                for edit in (edit for one in survey.threads.histories(thread) for edit in one.edits):
                    if not edit.failed:
                        until = math.inf if edit.ts > banked else min(edit.ts + _MAY_RUN, banked + _SLACK)
                        explained[comparable(edit.text)] = max(until, explained.get(comparable(edit.text), 0))
        return explained

    def _share_out(self, cwd: Path, top: Path) -> dict[Session, list[ShellEdit]]:
        survey = self._survey
        ran = {
            s: uses for s in survey.sessions if (uses := self._commands(s)) and self.places.of(s).cwd == cwd
        }
        committed = {name: s for s in ran for commit in self.own_commits(s, top) for name in commit.files}
        moves = [use for uses in ran.values() for use in uses if "mv " in use.name or "cp " in use.name]
        found: dict[Session, list[ShellEdit]] = {}
        edited = self._edited(min(map(self._since, ran), default=0))
        for name in dict.fromkeys([*self._uncommitted(top), *committed]):
            path, ts, word = slashed(top / name), _changed_at(top / name, moves), name.rpartition("/")[2]
            if name.endswith("/") or is_bookkeeping(survey.workspace, path):
                continue
            last = {
                session: max(uses, key=lambda use: (word in use.name, use.ts))
                for session in ran
                if ts > self._since(session)
                and (uses := [use for use in ran[session] if -_SLACK <= ts - use.ts <= _MAY_RUN])
            }
            owner = max(
                last, key=lambda one: (word in last[one].name, last[one].ts), default=committed.get(name)
            )
            is_named = owner in last and word in last[owner].name
            if owner and (is_named or edited.get(comparable(path), 0) < ts):
                found.setdefault(owner, []).append(ShellEdit(path, ts, is_named))
        return found
