"""Fan-out by session and day, as JSON. These fields are public."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cockpit.base.files.dates import day_start, days_back, iso, local_day
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import FanoutCall
from cockpit.core.sessions.survey import Survey


def fanout_json(survey: Survey, logged: Sequence[FanoutCall], days: int) -> dict[str, Any]:
    dates, budget = days_back(survey.now, days), survey.workspace.config.fanout_budget
    since = day_start(dates[0])
    owners: dict[str, list[FanoutCall]] = {}
    for call in calls_since(survey, logged, since, survey.unfiled(since)):
        owners.setdefault(call.owner, []).append(call)
    names = {session.id: session.name for session in survey.sessions}
    sessions = []
    for owner, calls in owners.items():
        started = Counter(local_day(call.ts) for call in calls if call.is_dispatch)
        todos = Counter(local_day(call.ts) for call in calls if call.is_todo)
        sessions.append(
            {
                "id": None if is_thread_id(owner) else owner or None,
                "name": names.get(owner),
                "thread": owner if is_thread_id(owner) else None,
                "today": started[dates[-1]],
                "todos_today": todos[dates[-1]],
                "over_budget": started[dates[-1]] > budget > 0,
                "days": [{"day": str(day), "dispatches": started[day], "todos": todos[day]} for day in dates],
                "calls": [{"ts": iso(c.ts), "tool": c.tool or None, "subject": c.subject} for c in calls],
            }
        )
    return {"budget": budget, "sessions": sessions}
