"""What a session's threads did since its last bank entry."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypedDict

from msgspec import Struct

from cockpit.agents.transcript import Event
from cockpit.base.files import state_file
from cockpit.base.files.dates import DAY, local_day
from cockpit.base.files.folders import drafts_folder
from cockpit.base.files.path_names import anchored, comparable
from cockpit.base.files.paths import is_inside, relative
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import BankEntry, Session
from cockpit.core.sessions.shell_edits import ShellEdits
from cockpit.core.sessions.survey import Survey

_IN_WORKTREE = re.compile(r"[/\\]\.claude[/\\]worktrees[/\\][^/\\]+")
_HOUSEKEEPING = ("bank", "bank-full", "resume", "catch-up", "wrap-up", "meta-wrap-up", "board")


class Unbanked(Struct, frozen=True):
    prompts: int
    files: tuple[str, ...]
    since: float

    def __bool__(self) -> bool:
        return bool(self.prompts or self.files)


def housekeeping_commands(workspace: Workspace) -> set[str]:
    config = workspace.config
    own = re.findall(r"^/(\S+)", "\n".join((config.resume, config.bank, config.wrap_up)), re.MULTILINE)
    return {*_HOUSEKEEPING, *(f"cockpit:{name}" for name in _HOUSEKEEPING), *own}


class _Coverage(TypedDict):
    entry: list[Any]
    until: Time


def _identity(session: Session) -> list[object]:
    entry = session.last_bank
    return [len(session.banks), entry.heading if entry else ""]


def record_coverage(workspace: Workspace, session: Session, until: float) -> None:
    """Remember how far the session's newest entry reaches, which its heading gives only to the minute."""
    with state_file.edit(workspace.state / "coverage.json", dict[str, _Coverage]) as state:
        reach = max(until, state[session.id]["until"]) if session.id in state else until
        state[session.id] = {"entry": _identity(session), "until": reach}


@lru_cache(maxsize=1 << 14)
def _spelled(name: str, root: Path, drafts: str) -> tuple[str, str] | None:
    """An edited file as it is compared and as it is shown; None for a bank's draft.

    A file and its copy in a worktree are compared as one.
    """
    path = anchored(name, root)
    return None if is_inside(path, drafts) else (_IN_WORKTREE.sub("", comparable(path)), relative(path, root))


class UnbankedCounter:
    """A counter of unbanked work, as of one refresh of the survey."""

    def __init__(self, survey: Survey, since: float | None = None) -> None:
        """With `since`, it counts the work after that time, banked or not."""
        self._survey, self._since = survey, since
        self._coverage = state_file.load(survey.workspace.state / "coverage.json", dict[str, _Coverage])
        self._housekeeping = housekeeping_commands(survey.workspace)
        self.shell = ShellEdits(survey, cache(self.banked_until), self._housekeeping)

    def banked_until(self, session: Session) -> float:
        if self._since is not None:
            return self._since
        entry = session.last_bank
        if entry is None:
            return 0
        recorded = self._coverage.get(session.id)
        if recorded and recorded["entry"] == _identity(session):
            return float(recorded["until"])
        return min(self._estimate(session, entry), session.modified + 60)

    def _estimate(self, session: Session, entry: BankEntry) -> float:
        """The time of an entry that someone else wrote, whose heading may give just a day, or nothing."""
        updated = session.last_updated
        when = entry.when or updated
        if when is None:
            return session.modified
        if when.timed:
            return when.ts + 60 if when.ts % 60 == 0 else when.ts + 1
        name = session.path.name.lower()
        writes = [
            edit.ts
            for thread, _, _ in self._survey.filing.periods(session)
            if self._survey.threads.active_since(thread, when.ts)
            for edit in self._survey.threads.history(thread).edits
            if edit.command in self._housekeeping and edit.text.lower().endswith(name) and not edit.failed
        ]
        if writes := [ts for ts in writes if when.ts <= ts < when.ts + DAY]:
            return max(writes)
        same_day = updated and updated.timed and local_day(updated.ts) == local_day(when.ts)
        return updated.ts + 60 if updated and same_day else when.ts

    def of_session(self, session: Session, until: float = float("inf")) -> Unbanked:
        since = self.banked_until(session)
        periods = [
            (t, max(start, since), min(end, until)) for t, start, end in self._survey.filing.periods(session)
        ]
        by_shell = [edit.path for edit in self.shell.of(session) if edit.ts <= until]
        return self.of_periods(periods, since, session, by_shell)

    def edited(self, session: Session) -> set[str]:
        """The comparable paths of the unbanked files that its threads changed with their edit tools."""
        since, root = self.banked_until(session), self._survey.workspace.root
        periods = [(t, max(start, since), end) for t, start, end in self._survey.filing.periods(session)]
        return {comparable(anchored(name, root)) for name in self.of_periods(periods).files}

    def of_periods(
        self,
        periods: Iterable[tuple[str, float, float]],
        since: float = 0,
        session: Session | None = None,
        more: Iterable[str] = (),
    ) -> Unbanked:
        workspace = self._survey.workspace
        prompts: set[str | float] = set()
        periods = [period for period in periods if self._survey.threads.active_since(*period[:2])]
        self._survey.threads.read(thread for thread, _, _ in periods)
        names = dict.fromkeys(more)
        files: dict[str, str] = {}
        for thread, start, end in periods:
            for history in self._survey.threads.histories(thread):
                prompts.update(event.id or event.ts for event in self._work(history.prompts, start, end))
                names.update((event.text, None) for event in self._work(history.edits, start, end))
        drafts = drafts_folder()
        for name in names:
            if spelled := _spelled(self._survey.threads.today(name), workspace.root, drafts):
                key, shown = spelled
                if key not in files or _IN_WORKTREE.search(f"/{shown}"):
                    files[key] = shown
        if session:
            files.pop(_IN_WORKTREE.sub("", comparable(session.path)), None)
        return Unbanked(len(prompts), tuple(sorted(files.values())), since)

    def _work(self, events: list[Event], start: float, end: float) -> list[Event]:
        return [
            e for e in events if start < e.ts <= end and not e.failed and e.command not in self._housekeeping
        ]
