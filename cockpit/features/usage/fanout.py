"""This module counts each session's subagent starts, for the app, the web page and the JSON."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from cockpit.base.files.dates import day_start, days_back, iso, local_day
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import FanoutCall
from cockpit.core.sessions.survey import Survey


@dataclass(frozen=True, slots=True)
class FanoutTally:
    owner: str
    """The owner is a session's id, or the UUID of an unfiled thread."""
    calls: list[FanoutCall]
    starts: Counter[date]
    todos: Counter[date]
    hours: list[int]
    """These are today's starts, hour by hour."""


def read_tallies(survey: Survey, logged: Sequence[FanoutCall], days: int) -> list[FanoutTally]:
    since, today = day_start(days_back(survey.now, days)[0]), local_day(survey.now)
    tallies: dict[str, FanoutTally] = {}
    for call in calls_since(survey, logged, since, survey.unfiled(since)):
        if call.owner not in tallies:
            tallies[call.owner] = FanoutTally(call.owner, [], Counter(), Counter(), [0] * 24)
        tally, day = tallies[call.owner], local_day(call.ts)
        tally.calls.append(call)
        if call.is_todo:
            tally.todos[day] += 1
        elif call.is_dispatch:
            tally.starts[day] += 1
            if day == today:
                tally.hours[time.localtime(call.ts).tm_hour] += 1
    return list(tallies.values())


def fanout_json(survey: Survey, logged: Sequence[FanoutCall], days: int) -> dict[str, Any]:
    """These fields are public."""
    dates, budget = days_back(survey.now, days), survey.workspace.config.fanout_budget
    names = {session.id: session.name for session in survey.sessions}
    sessions = []
    for tally in read_tallies(survey, logged, days):
        owner, starts, todos = tally.owner, tally.starts, tally.todos
        sessions.append(
            {
                "id": None if is_thread_id(owner) else owner or None,
                "name": names.get(owner),
                "thread": owner if is_thread_id(owner) else None,
                "today": starts[dates[-1]],
                "todos_today": todos[dates[-1]],
                "over_budget": starts[dates[-1]] > budget > 0,
                "days": [{"day": str(day), "dispatches": starts[day], "todos": todos[day]} for day in dates],
                "calls": [
                    {"ts": iso(c.ts), "tool": c.tool or None, "subject": c.subject} for c in tally.calls
                ],
            }
        )
    return {"budget": budget, "sessions": sessions}
