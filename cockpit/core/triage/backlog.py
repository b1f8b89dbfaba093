"""Every pending item of the workspace, with its age and flags."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.dates import DAY, day_start, local_day
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import Memo, stamp
from cockpit.base.files.problems import Problem
from cockpit.base.files.state_records import Time
from cockpit.base.files.text import read_document
from cockpit.base.workspace.git import line_dates
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import StandingLine
from cockpit.core.triage.answers import answers_path, forget_answers, read_answers
from cockpit.core.triage.documents import registry_body, user_gate
from cockpit.core.triage.items import ItemReader
from cockpit.core.triage.loops import as_pending, open_loops
from cockpit.core.triage.places import RATED_EVERY, registry_paths
from cockpit.core.triage.records import AgedItem, Item
from cockpit.core.triage.trend import record_trend
from cockpit.core.triage.vocabulary import UNSTARTED

Parsed = tuple[list[Item], list[Problem]]


class _FirstSeen(TypedDict, total=False):
    items: dict[str, tuple[Time, str]]
    """The time since when each undated item has been there, and how that is known."""


class Backlog:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.gate = user_gate(workspace)
        self._registries = Memo(self._read_registry)
        self._sessions: dict[Session, Parsed] = {}
        self._line_dates = Memo(line_dates)
        self._first_seen: dict[str, tuple[float, str]] = {}
        self._now = 0.0
        self._basis: object = None
        self._rated: tuple[AgedItem, ...] = ()
        self._loops: dict[Session, list[StandingLine]] = {}
        self._pending_basis: object = None
        self._pending: tuple[AgedItem, ...] = ()
        self.problems: list[Problem] = []

    def _read_registry(self, path: Path) -> Parsed:
        reader = ItemReader(path, self.gate, self._now)
        try:
            document = read_document(path)
            return reader.read([registry_body(document)]), document.conflicts() + reader.problems
        except FileError as error:
            return [], [Problem(path, None, error.cause)]

    def _read_session(self, session: Session) -> Parsed:
        reader = ItemReader(session.path, self.gate, self._now, session)
        return reader.read(session.pending), reader.problems

    def items(self, sessions: Sequence[Session], now: float) -> list[Item]:
        """The registry's items, and those of sessions that are active or were absorbed by another."""
        self._now = now
        self._sessions = {
            s: self._sessions.get(s) or self._read_session(s)
            for s in sessions
            if not s.ended or s.absorbed_into
        }
        parsed = [*map(self._registries, registry_paths(self._workspace)), *self._sessions.values()]
        self.problems = [problem for _, problems in parsed for problem in problems]
        return [item for items, _ in parsed for item in items]

    def pending(self, sessions: Sequence[Session], now: float) -> tuple[AgedItem, ...]:
        """The rated items, with the open loops before the closed ones. The same object until one changes."""
        rated = self.rated(sessions, now)
        basis = rated, list(sessions), local_day(now)
        if basis != self._pending_basis:
            self._loops = {
                session: self._loops_of(session, sessions) for session in sessions if not session.ended
            }
            listed = {one.item.id for one in rated}
            found = (
                as_pending(one, loop, now, self._workspace.name)
                for one, loops in self._loops.items()
                for loop in loops
            )
            loops = {one.item.id: one for one in found if one.item.id not in listed}
            merged = sorted([*rated, *loops.values()], key=lambda one: (not one.item.open, one.asleep))
            self._pending_basis = basis
            if self._pending != tuple(merged):
                self._pending = tuple(merged)
        return self._pending

    def _loops_of(self, session: Session, sessions: Sequence[Session]) -> list[StandingLine]:
        if session in self._loops and not (session.inherited_from or session.absorbed):
            return self._loops[session]
        return open_loops(session, sessions)

    def rated(self, sessions: Sequence[Session], now: float) -> tuple[AgedItem, ...]:
        """The items with their ages and flags: those that wait on the user first, then the oldest."""
        items, workspace = self.items(sessions, now), self._workspace
        basis = items, stamp(answers_path(workspace)), now // RATED_EVERY
        if basis != self._basis:
            undated = [item for item in items if item.open and item.added is None]
            self._remember(undated, {path: self._line_dates(path) for path in {i.path for i in undated}}, now)
            if items and not self.problems:
                forget_answers(workspace, items)
            answered = {
                k for k, answer in read_answers(workspace, items).items() if answer.state == "confirmed"
            }
            rated = [self._rate(item, now, item.id in answered) for item in items]
            rated.sort(key=lambda p: (not p.item.open, p.asleep, "gated" not in p.flags, p.since or now))
            self._basis, self._rated = basis, tuple(rated)
            record_trend(workspace, rated, now)
        return self._rated

    def _remember(self, items: list[Item], written: dict[Path, dict[str, float]], now: float) -> None:
        """Note each undated item's age at first sight, since a decision rewrites the line that git dates."""
        fresh = {}
        for item in items:
            committed = written[item.path].get(item.lines[0].strip())
            known = self._first_seen.get(item.id)
            if known is None or (committed and committed < known[0]):
                fresh[item.id] = (committed, "git") if committed else (now, "first seen")

        if fresh:
            try:
                with state_file.edit(self._workspace.state / "first-seen.json", _FirstSeen) as state:
                    seen = state.setdefault("items", {})
                    for key, value in fresh.items():
                        ts, source = seen.get(key, value)
                        seen[key] = min(value, (ts, source))
                self._first_seen = seen
            except FileError:
                self._first_seen |= fresh

    def _rate(self, item: Item, now: float, answered: bool) -> AgedItem:
        since, source = (item.added, "own date") if item.added else self._first_seen.get(item.id, (None, ""))
        if not item.added and item.gated_since and item.gated_since < (since or now):
            since, source = item.gated_since, "own date"
        age = None if since is None else max(0, (local_day(now) - local_day(since)).days)
        asleep = item.open and (item.deferred_until or 0) > now
        flags: list[str] = []
        if item.open and not asleep:
            looked_at = max(since or now, item.kept or 0)
            idle_days = (local_day(now) - local_day(looked_at)).days
            unstarted = item.status in ("", *UNSTARTED)
            is_back = (item.deferred_until or 0) > (item.kept or 0)
            began = max(item.gated_since or since or now, item.kept or 0)
            # A date with no time may mean the end of that day, and a guess must not raise an alarm.
            waited = now - began
            if began == day_start(local_day(began)):
                waited -= DAY
            marks = {
                "stale": unstarted and (idle_days > self._workspace.config.stale_days or is_back),
                "gated": item.waits_on_user and not answered,
                "escalate": item.waits_on_user
                and not answered
                and (waited > DAY or "ESCALATED" in item.status),
                "no-acceptance": not item.acceptance,
            }
            flags = [flag for flag, holds in marks.items() if holds]
        waited_days = max(0, (local_day(now) - local_day(item.gated_since)).days) if item.gated_since else age
        return AgedItem(
            item, since, source, age, tuple(flags), asleep, waited_days or 0, self._workspace.name
        )
