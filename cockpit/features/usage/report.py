"""Usage as JSON, whose fields are public, and as the rows of the Usage page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from cockpit.agents.registry import unusual_title
from cockpit.agents.transcript import Tokens
from cockpit.base.files.cache import CacheFile
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import Hours, Timesheet, read_hours, total_hours
from cockpit.features.usage.limits import RateLimit, read_limits
from cockpit.features.usage.tokens import Usage, read_costs, read_usage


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


@dataclass(frozen=True, slots=True)
class Spend:
    session: str | None
    """The session is None for all sessions together."""
    days: dict[date, Tokens]
    cost: float
    hours: dict[date, Hours]
    agent: str = ""
    """This is the title of the agent, if it is not the usual one."""
    workspace: str = ""


def sum_of(spends: Sequence[Spend]) -> Spend:
    """This adds up several workspaces. An hour counts once, since workspaces share the user's time out."""
    token_days, hour_days = (
        {day for one in spends for day in one.days},
        {day for one in spends for day in one.hours},
    )
    return Spend(
        None,
        {day: Tokens.sum(one.days[day] for one in spends if day in one.days) for day in sorted(token_days)},
        sum(one.cost for one in spends),
        {day: Hours.sum(one.hours[day] for one in spends if day in one.hours) for day in sorted(hour_days)},
    )


def _last_read(workspace: Workspace) -> CacheFile[list[Spend]]:
    return CacheFile(f"spends-{workspace.key}", list[Spend], workspace.name)


def last_spends(workspace: Workspace) -> list[Spend] | None:
    """This gives what `read_spends` last found, to show while it reads again."""
    return _last_read(workspace).load()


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
    named = [replace(spend, workspace=survey.workspace.name) for spend in everything + spends]
    _last_read(survey.workspace).save(named)
    return named, read_limits(survey.workspace, usage, survey.now)
