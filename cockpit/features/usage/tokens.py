"""Tokens by day and by session. Each reply counts once, however many files hold a copy."""

import functools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from msgspec import Struct

from cockpit.agents.index.catalog import Sources
from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, replies_of
from cockpit.agents.index.totals import count_tokens
from cockpit.agents.registry import AGENTS, USUAL_AGENT
from cockpit.agents.transcript import QUARTER_HOUR, Tokens
from cockpit.base.files.dates import local_day
from cockpit.base.files.paths import listing
from cockpit.core.sessions.status_file import (
    read_status,
    status_folder,
)
from cockpit.core.sessions.survey import Survey

UNFILED = ""


@dataclass
class Usage:
    files: dict[str, list[dict[int, Tokens]]] = field(default_factory=dict)
    """The tokens of each session's files, in each quarter of an hour since the epoch."""
    paths: dict[str, list[str]] = field(default_factory=dict)
    """The paths of those files, for each session."""
    others: dict[str, "Usage"] = field(default_factory=dict)
    """The usage of each agent but the usual one, by name. Two companies' tokens are never added up."""

    def within(self, first: date, last: date) -> "Usage":
        counts = functools.cache(lambda quarter: first <= local_day(quarter * QUARTER_HOUR) <= last)
        files = {
            owner: [{quarter: one[quarter] for quarter in one if counts(quarter)} for one in files]
            for owner, files in self.files.items()
        }
        used = {owner: files[owner] for owner in files if any(files[owner])}
        return Usage(used, self.paths, {name: one.within(first, last) for name, one in self.others.items()})

    def by_session(self, since: float = 0, under: str = "") -> dict[str, Tokens]:
        """The tokens of each session, counting only the files `under` a folder."""
        first = since // QUARTER_HOUR
        return {
            owner: Tokens.sum(
                tokens
                for path, quarters in zip(self.paths[owner], files, strict=True)
                if path.startswith(under)
                for quarter, tokens in quarters.items()
                if quarter >= first
            )
            for owner, files in self.files.items()
        }

    def by_day(self, session: str | None = None) -> dict[date, Tokens]:
        day_of = functools.cache(lambda quarter: local_day(quarter * QUARTER_HOUR))
        days: defaultdict[date, list[Tokens]] = defaultdict(list)
        for owner in self.files if session is None else self.files.keys() & {session}:
            for quarters in self.files[owner]:
                for quarter, tokens in quarters.items():
                    if quarter:
                        days[day_of(quarter)].append(tokens)
        return {day: Tokens.sum(days[day]) for day in sorted(days)}


def other_agents() -> list[str]:
    """The names of the agents whose tokens are reported apart from the usual agent's."""
    return [name for name in AGENTS if name != USUAL_AGENT.name]


def _by_payer(
    survey: Survey, database: Database, source: IndexedFile, quarters: dict[int, Tokens]
) -> dict[str | None, dict[int, Tokens]]:
    """This shares a file's tokens among the sessions that its thread worked for, each in its time."""
    thread = source.thread
    changes = {int(until) // QUARTER_HOUR for until in survey.changes_of_bill(thread)}
    if not changes:
        return {survey.payer_of(thread) or UNFILED: quarters} if quarters else {}
    shares: defaultdict[str | None, dict[int, Tokens]] = defaultdict(dict)
    for quarter in quarters.keys() - changes:
        shares[survey.billed_to(thread, quarter * QUARTER_HOUR)][quarter] = quarters[quarter]
    if divided := changes & quarters.keys():
        for reply in replies_of(database, source).values():
            if (quarter := int(reply.ts) // QUARTER_HOUR) in divided and not reply.copied:
                share = shares[survey.billed_to(thread, reply.ts)]
                share[quarter] = Tokens.sum([share.get(quarter, Tokens()), reply])
    return shares


def read_usage(
    survey: Survey, *, everywhere: bool, progress: Callable[[int, int], None] | None = None
) -> Usage:
    threads = survey.threads.known() if everywhere else survey.own_threads(progress)
    scope, filed = "" if everywhere else survey.workspace.key, set(filter(survey.payer_of, threads))

    def count(database: Database, sources: Sources) -> Usage:
        usage = Usage(others={name: Usage() for name in other_agents()})
        counted = count_tokens(database, scope, list(sources.values()), filed)
        for (path, source), quarters in zip(sources.items(), counted, strict=True):
            part = usage.others.get(source.agent, usage)
            for payer, paid in _by_payer(survey, database, source, quarters).items():
                if everywhere or payer is not None:
                    part.files.setdefault(payer or UNFILED, []).append(paid)
                    part.paths.setdefault(payer or UNFILED, []).append(path)
        return usage

    return survey.threads.ask(threads, count, progress, tidy=everywhere)


def read_costs(survey: Survey) -> dict[str, float]:
    """Each session's cost in dollars, as Claude Code reported it to the status line."""
    state = survey.workspace.state
    reported = {thread: one.cost for thread, one in survey.filing.bindings.items() if one.cost is not None}
    for thread in (name[:-5] for name in listing(status_folder(state)) if name.endswith(".json")):
        if isinstance(cost := read_status(state, thread).get("cost"), int | float):
            reported[thread] = cost
    costs: dict[str, float] = {}
    for thread, cost in reported.items():
        owner = survey.payer_of(thread) or UNFILED
        costs[owner] = costs.get(owner, 0) + cost
    return costs


class ContextTrail(Struct, frozen=True):
    points: list[tuple[float, int]]
    banks: list[float]
    compactions: list[float]


def context_trail(survey: Survey, number: str) -> ContextTrail:
    """A session's context at each reply, across its threads."""
    session = survey.session(number)
    threads = survey.filing.members(session)
    survey.threads.read(threads)
    points = survey.threads.contexts(threads)
    compactions = {ts for thread in threads for ts in survey.threads.history(thread).compactions}
    return ContextTrail(points, [e.when.ts for e in session.banks if e.when], sorted(compactions))
