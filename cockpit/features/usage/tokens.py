"""Tokens by day and by session. Each reply counts once, however many files hold a copy."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from cockpit.agents.claude.replies import Replies, Reply, Tokens
from cockpit.agents.claude.reply_index import QUARTER_HOUR, Rollup, by_quarter, read_rollups
from cockpit.base.files.dates import local_day
from cockpit.base.files.paths import is_inside, listing
from cockpit.core.sessions.status_file import (
    read_status,
    status_folder,
)
from cockpit.core.sessions.survey import Survey

UNFILED = ""
_AT_ONCE = 75_000


@dataclass
class Usage:
    quarters: dict[str, dict[int, Tokens]] = field(default_factory=dict)
    """For each session id, its tokens in each quarter of an hour since the epoch."""

    def add(self, owner: str, quarters: dict[int, Tokens]) -> None:
        for quarter, tokens in quarters.items():
            own = self.quarters.setdefault(owner, {})
            own[quarter] = Tokens.sum((own[quarter], tokens)) if quarter in own else tokens

    def by_session(self, since: float = 0) -> dict[str, Tokens]:
        first = since // QUARTER_HOUR
        return {
            owner: Tokens.sum(tokens for quarter, tokens in quarters.items() if quarter >= first)
            for owner, quarters in self.quarters.items()
        }

    def by_day(self, session: str | None = None) -> dict[date, Tokens]:
        by_time: defaultdict[int, list[Tokens]] = defaultdict(list)
        for owner, quarters in self.quarters.items():
            for quarter, tokens in quarters.items() if session in (None, owner) else ():
                by_time[quarter].append(tokens)
        days: defaultdict[date, list[Tokens]] = defaultdict(list)
        for quarter in filter(None, by_time):
            days[local_day(quarter * QUARTER_HOUR)] += by_time[quarter]
        return {day: Tokens.sum(days[day]) for day in sorted(days)}

    @property
    def totals(self) -> Tokens:
        return Tokens.sum(self.by_session().values())


def _owner(survey: Survey, thread: str) -> str | None:
    binding = survey.filing.binding(thread)
    owner = binding.session if binding.role else next((s.id for s in survey.filing.owners(thread)), None)
    return owner or survey.files.archived_owner(thread)


def read_usage(
    survey: Survey, *, everywhere: bool, progress: Callable[[int, int], None] | None = None
) -> Usage:
    near = tuple(f"{folder}{os.sep}" for folder in survey.threads.transcripts.folders)
    owners: dict[str, str] = {}
    for path, thread in survey.threads.transcripts.every_file():
        owner = _owner(survey, thread)
        if (
            owner
            or everywhere
            or (path.startswith(near) and is_inside(survey.threads.head(thread).cwd, survey.workspace.root))
        ):
            owners[path] = owner or UNFILED

    usage, rollups = Usage(), read_rollups(list(owners), progress)
    tangled, settled = _tangled(rollups)
    for path, rollup in rollups.items():
        if path not in tangled:
            usage.add(owners[path], rollup.quarters)
    best: dict[str, tuple[Reply, str]] = {}
    for path in sorted(tangled):
        for key, reply in Replies.of(Path(path)).by_id.items():
            # The original outranks a fork's copy, and a finished reply one that was copied half-way.
            if key not in settled and (key not in best or _rank(reply, owners[path]) > _rank(*best[key])):
                best[key] = reply, owners[path]
    for owner in {owner for _, owner in best.values()}:
        usage.add(owner, by_quarter(reply for reply, its_owner in best.values() if its_owner == owner))
    return usage


def _in_doubt(rollups: dict[str, Rollup]) -> set[int]:
    """The hash of each id that may be in two files. The ids themselves would take far more memory."""
    own, doubtful = array("q"), set[int]()
    for rollup in rollups.values():
        own.fromlist([*map(hash, rollup.own.split())])
        doubtful.update(map(hash, rollup.copied.split()))
    parts = 1 + len(own) // _AT_ONCE
    for part in range(parts):
        some = [value for value in own if value % parts == part] if parts > 1 else own
        if len(set(some)) < len(some):
            doubtful.update(value for value, count in Counter(some).items() if count > 1)
    return doubtful


def _tangled(rollups: dict[str, Rollup]) -> tuple[set[str], set[str]]:
    """The files whose totals cannot simply be added, and their replies that the other files account for."""
    home: dict[str, str] = {}
    tangled: set[str] = set()
    doubtful = _in_doubt(rollups)
    for path, rollup in rollups.items() if doubtful else ():
        own = {key: path for key in rollup.own.split() if hash(key) in doubtful}
        if shared := home.keys() & own.keys():
            tangled |= {path, *(home[key] for key in shared)}
        home.update(own)
    tangled |= {path for path, rollup in rollups.items() if not home.keys() >= set(rollup.copied.split())}
    return tangled, {key for key, path in home.items() if path not in tangled} if tangled else set()


def _rank(reply: Reply, owner: str) -> tuple[bool, bool, int, bool]:
    return not reply.copied, reply.context > 0, reply.output, owner != UNFILED


def read_costs(survey: Survey) -> dict[str, float]:
    """Each session's cost in dollars, as Claude Code reported it to the status line."""
    costs: dict[str, float] = {}
    state = survey.workspace.state
    for thread in (name[:-5] for name in listing(status_folder(state)) if name.endswith(".json")):
        cost = read_status(state, thread).get("cost")
        if isinstance(cost, int | float):
            owner = _owner(survey, thread) or UNFILED
            costs[owner] = costs.get(owner, 0) + cost
    return costs


@dataclass(frozen=True, slots=True)
class ContextTrail:
    points: list[tuple[float, int]]
    banks: list[float]
    compactions: list[float]


def context_trail(survey: Survey, number: str) -> ContextTrail:
    """A session's context at each reply, across its threads."""
    session = survey.session(number)
    points: set[tuple[float, int]] = set()
    compactions: set[float] = set()
    for thread in survey.filing.members(session):
        if path := survey.threads.path(thread):
            points.update((r.ts, r.context) for r in Replies.of(path).by_id.values() if r.context and r.ts)
            compactions.update(survey.threads.history(thread).compactions)
    return ContextTrail(sorted(points), [e.when.ts for e in session.banks if e.when], sorted(compactions))
