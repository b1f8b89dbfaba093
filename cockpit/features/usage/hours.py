"""The user's attended time, and the agents' working time, by session and day."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from cockpit.agents.transcript import QUARTER_HOUR
from cockpit.base.files.dates import DAY, local_day
from cockpit.core.requests.arrivals import read_arrivals, typing_times
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.tokens import UNFILED

_TYPING = 60
"""What counts for a prompt that follows a break."""


@dataclass(slots=True)
class Hours:
    attended: float = 0
    agents: float = 0

    @classmethod
    def sum(cls, parts: "Iterable[Hours]") -> "Hours":
        listed = list(parts)
        return cls(sum(part.attended for part in listed), sum(part.agents for part in listed))

    def as_json(self) -> dict[str, float]:
        return {"hours": round(self.attended, 4), "agent_hours": round(self.agents, 4)}


Timesheet = dict[str, dict[date, Hours]]
"""Hours by session id, and then by day."""


def _prompts(survey: Survey, own: dict[str, set[float]]) -> dict[float, list[str]]:
    """This gives each time at which the user typed a prompt, with the threads that hold it.

    `own` has the times of the workspace's threads. Every other thread on the machine counts too, since a
    minute that was spent elsewhere cannot also be billed here.
    """
    threads, arrivals = survey.threads, read_arrivals(survey.workspace)
    first = min(map(min, filter(None, own.values())), default=None)
    if first is None:
        return {}
    others = [t for t in threads.known() if t not in own and not 0 < threads.modified(t) < first - DAY]
    threads.read(others)
    heard = own | {thread: threads.times(thread)[0] for thread in others}
    replies: dict[float, float | None] = {}
    for thread in heard.keys() & arrivals.keys():
        replies |= typing_times(heard[thread], arrivals[thread])
    prompts: dict[float, list[str]] = {}
    for thread, times in heard.items():
        for ts in times:
            if typed := replies.get(ts, ts):
                prompts.setdefault(typed, []).append(thread)
    return prompts


def _attended(times: list[float], idle: float) -> Iterator[tuple[float, float]]:
    """This gives each time with its seconds: half of each gap beside it that is not a break."""
    gaps = [later - ts for ts, later in itertools.pairwise([0, *times, math.inf])]
    for ts, (before, after) in zip(times, itertools.pairwise(gaps), strict=True):
        seconds = before / 2 if before <= idle else min(_TYPING, before)
        if after <= idle:
            seconds += after / 2
        yield ts, seconds


def read_hours(survey: Survey, *, everywhere: bool = False) -> Timesheet:
    threads = survey.threads.known() if everywhere else survey.own_threads()
    survey.threads.read(threads)
    sheet: defaultdict[str, dict[date, Hours]] = defaultdict(lambda: defaultdict(Hours))
    day_of = functools.cache(lambda quarter: local_day(quarter * QUARTER_HOUR))
    only_payers = {t: survey.billed_to(t, survey.now) for t in threads if not survey.changes_of_bill(t)}

    def line(thread: str, at: float) -> Hours:
        payer = only_payers[thread] if thread in only_payers else survey.billed_to(thread, at)
        if payer is None and not everywhere:
            return Hours()
        return sheet[payer or UNFILED][day_of(at // QUARTER_HOUR)]

    typed: dict[str, set[float]] = {}
    for thread in threads:
        # A subagent works within the time of the thread that waits for it.
        typed[thread], busy = survey.threads.times(thread)
        last_prompts = {ts // QUARTER_HOUR: ts for ts in sorted(typed[thread])}
        for quarter, seconds in busy.items():
            line(thread, last_prompts.get(quarter, quarter * QUARTER_HOUR)).agents += seconds / 3600

    prompts, own = _prompts(survey, typed), set(threads)
    forks = {thread for thread, binding in survey.filing.bindings.items() if binding.role}
    for ts, seconds in _attended(sorted(prompts), survey.workspace.config.idle_minutes * 60):
        if mine := own.intersection(prompts[ts]):
            # A bank's fork has copies of its parent's prompts, and takes nothing from it.
            payers = mine - forks or mine
            share = seconds * len(mine) / len(prompts[ts]) / len(payers) / 3600
            for thread in payers:
                line(thread, ts).attended += share
    return {payer: dict(sorted(days.items())) for payer, days in sheet.items()}


def total_hours(sheet: Timesheet, session: str | None = None, day: date | None = None) -> Hours:
    chosen = (days for owner, days in sheet.items() if session in (None, owner))
    return Hours.sum(days[one] for days in chosen for one in (days.keys() & {day} if day else days))


def hours_within(sheet: Timesheet, first: date, last: date) -> Timesheet:
    chosen = {key: {day: days[day] for day in days if first <= day <= last} for key, days in sheet.items()}
    return {key: days for key, days in chosen.items() if days}
