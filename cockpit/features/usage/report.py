"""Usage as JSON and as CSV. These fields are public."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from cockpit.agents.registry import unusual_title
from cockpit.agents.transcript import Tokens
from cockpit.base.workspace.stays import root_at
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import Hours, Timesheet, read_hours, total_hours
from cockpit.features.usage.limits import RateLimit, read_limits
from cockpit.features.usage.tokens import Usage, other_agents, read_costs, read_usage


def usage_json(
    used: Usage, sheet: Timesheet | None, names: dict[str, str], costs: dict[str, float]
) -> dict[str, Any]:
    def hours(session: str | None = None, day: date | None = None) -> dict[str, float]:
        return {} if sheet is None else total_hours(sheet, session, day).as_json()

    days = {day: Tokens() for days in (sheet or {}).values() for day in days} | used.by_day()
    sessions = used.by_session()
    sessions |= {session: Tokens() for session in sheet or () if session not in sessions}
    return {
        "totals": Tokens.sum(sessions.values()).as_json(),
        **hours(),
        "days": [{"day": str(day), **days[day].as_json(), **hours(day=day)} for day in sorted(days)],
        "sessions": [
            {"id": key or None, "name": names.get(key), **tokens.as_json(), "cost_usd": costs.get(key)}
            | hours(key)
            for key, tokens in sorted(sessions.items(), key=lambda pair: -pair[1].total)
        ],
    }


def _as_text(name: str) -> str:
    """A spreadsheet would run `=1+1` and turn `3-4` into a date, but for the apostrophe."""
    is_plain = name.lstrip()[:1] not in "=+-@＝＋－＠" and any(map(str.isalpha, name))
    return name if is_plain or not name else f"'{name}"


def billed_name(workspace: Workspace, day: date) -> str:
    """An unlisted workspace goes by the name that its folder had at the end of that day."""
    end = datetime.combine(day, time.max).timestamp()
    return workspace.name or os.path.basename(root_at(workspace.key, end) or workspace.root)


def billing_rows(
    used: Usage, sheet: Timesheet, names: dict[str, str], workspace: Callable[[date], str]
) -> Iterator[list[object]]:
    """One for each day and session."""
    tokens = {(day, key): count for key in used.files for day, count in used.by_day(key).items()}
    hours = {(day, key): part for key, days in sheet.items() for day, part in days.items()}
    others = [
        {(day, key): count.total for key in other.files for day, count in other.by_day(key).items()}
        for other in used.others.values()
    ]
    for day, key in sorted(set(tokens).union(hours, *others)):
        figures = hours.get((day, key), Hours()).as_json() | tokens.get((day, key), Tokens()).as_json()
        yield [
            day,
            _as_text(workspace(day)),
            key,
            _as_text(names.get(key, "")),
            *figures.values(),
            *(other.get((day, key), 0) for other in others),
        ]


def billing_csv(rows: Iterable[list[object]]) -> str:
    text = io.StringIO()
    titles = ["day", "workspace", "session", "name", *Hours().as_json(), *Tokens().as_json()]
    titles += [f"{agent}_tokens" for agent in other_agents()]
    csv.writer(text, lineterminator="\n").writerows([titles, *rows])
    return text.getvalue()


@dataclass(frozen=True, slots=True)
class Spend:
    session: str | None
    """The session is None for all sessions together."""
    days: dict[date, Tokens]
    cost: float
    hours: dict[date, Hours]
    agent: str = ""
    """This is the title of the agent, if it is not the usual one."""


def read_spends(survey: Survey, progress: Callable[[int, int], None]) -> tuple[list[Spend], list[RateLimit]]:
    """Return what all sessions spent together, then what each did, and the rate limits."""
    usage, costs = read_usage(survey, everywhere=False, progress=progress), read_costs(survey)
    sheet = read_hours(survey)
    ranked = dict(sorted(usage.by_session().items(), key=lambda pair: -pair[1].total))
    spends = [
        Spend(session, usage.by_day(session), costs.get(session, 0), sheet.get(session, {}))
        for session in dict.fromkeys([*ranked, *sheet])
    ]
    hours = {day: total_hours(sheet, day=day) for day in {day for days in sheet.values() for day in days}}
    everything = [Spend(None, usage.by_day(), sum(costs.values()), hours)] if spends else []
    for agent, theirs in usage.others.items():
        spends += [Spend(key, theirs.by_day(key), 0, {}, unusual_title(agent)) for key in theirs.files]
    return everything + spends, read_limits(survey.workspace, usage, survey.now)
