"""The user's attended time, and the agents' working time, by session and day."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from cockpit.agents.belonging import Homes, known_worktrees
from cockpit.agents.transcript import QUARTER_HOUR
from cockpit.base.files.dates import local_day
from cockpit.base.workspace.known import listed_workspaces
from cockpit.base.workspace.workspace import Workspace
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
"""By session id, and then by day."""


def _other_clients(survey: Survey) -> list[str]:
    """The threads of the other listed workspaces. A minute spent there cannot be billed here too."""
    here = survey.workspace
    others = [Workspace(root, here.config, ()) for root in listed_workspaces().values() if root != here.root]
    homes = Homes(folder for other in others for folder in (str(other.root), *known_worktrees(other)))
    threads = survey.threads.known(near=homes) if others else []
    survey.threads.read(threads)
    return threads


def read_hours(survey: Survey, *, everywhere: bool = False) -> Timesheet:
    threads = survey.threads.known() if everywhere else survey.own_threads()
    survey.threads.read(threads)
    payers: dict[str, str | None] = dict.fromkeys(_other_clients(survey))
    payers |= {thread: survey.payer_of(thread) or UNFILED for thread in threads}
    sheet: defaultdict[str, dict[date, Hours]] = defaultdict(lambda: defaultdict(Hours))
    day_of = functools.cache(lambda quarter: local_day(quarter * QUARTER_HOUR))
    prompts: dict[float, set[str | None]] = {}
    for thread, payer in payers.items():
        # What a thread did before it joined this session stays with the one that it worked for then.
        binding = survey.filing.binding(thread)
        joined = binding.at if binding.before else 0
        # A subagent works within the time of the thread that waits for it.
        typed, busy = survey.threads.times(thread)
        for ts in typed:
            prompts.setdefault(ts, set()).add(binding.before if ts < joined else payer)
        for quarter, seconds in busy.items():
            if (owner := binding.before if (quarter + 1) * QUARTER_HOUR <= joined else payer) is not None:
                sheet[owner][day_of(quarter)].agents += seconds / 3600

    times, idle = sorted(prompts), survey.workspace.config.idle_minutes * 60
    gaps = [later - ts for ts, later in itertools.pairwise([0, *times, math.inf])]
    for ts, (before, after) in zip(times, itertools.pairwise(gaps), strict=True):
        seconds = (before / 2 if before <= idle else min(_TYPING, before)) + (
            after / 2 if after <= idle else 0
        )
        for payer in prompts[ts] - {None}:
            sheet[payer or UNFILED][day_of(ts // QUARTER_HOUR)].attended += seconds / len(prompts[ts]) / 3600
    return {payer: dict(sorted(days.items())) for payer, days in sheet.items()}


def total_hours(sheet: Timesheet, session: str | None = None, day: date | None = None) -> Hours:
    chosen = (days for owner, days in sheet.items() if session in (None, owner))
    return Hours.sum(days[one] for days in chosen for one in (days.keys() & {day} if day else days))


def hours_within(sheet: Timesheet, first: date, last: date) -> Timesheet:
    chosen = {key: {day: days[day] for day in days if first <= day <= last} for key, days in sheet.items()}
    return {key: days for key, days in chosen.items() if days}
