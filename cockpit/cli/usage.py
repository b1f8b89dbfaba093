"""Commands that count tokens."""

from typing import Any

import click

from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back, iso
from cockpit.cli.common import command, json_option, reading_progress, report, table, warn, workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.limits import read_limits
from cockpit.features.usage.tokens import Usage, read_costs, read_usage

COLUMNS = ["Input", "Output", "Cache write", "Cache read"]


def cells(tokens: Tokens) -> list[str]:
    return [f"{number:,}" for number in tokens.as_json().values()]


def _figures(used: Usage, names: dict[str, str], costs: dict[str, float]) -> tuple[dict[str, Any], str]:
    days, sessions = used.by_day(), sorted(used.by_session().items(), key=lambda pair: -pair[1].total)
    totals = Tokens.sum(tokens for _, tokens in sessions)
    data = {
        "totals": totals.as_json(),
        "days": [{"day": str(day), **tokens.as_json()} for day, tokens in days.items()],
        "sessions": [
            {"id": key or None, "name": names.get(key), **tokens.as_json(), "cost_usd": costs.get(key)}
            for key, tokens in sessions
        ],
    }
    rows = [["Day", *COLUMNS], *([str(day), *cells(tokens)] for day, tokens in list(days.items())[-14:])]
    rows += [[""] * 5, ["Session", *COLUMNS]]
    rows += [
        [phrases.shorten(f"{key} {names.get(key, '')}", 30) or "No session", *cells(t)] for key, t in sessions
    ]
    rows += [[""] * 5, ["Total", *cells(totals)]]
    return data, table(rows, right=range(1, 5)) if days else ""


@command("usage")
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, not just this workspace.")
@json_option
def usage(everywhere: bool, as_json: bool) -> None:
    """Add up tokens by day and by session."""
    survey = Survey(workspace())
    used = read_usage(survey, everywhere=everywhere, progress=reading_progress)
    names = {session.id: session.name for session in survey.sessions}
    limits = read_limits(survey.workspace, used, survey.now)
    data, text = _figures(used, names, read_costs(survey))
    codex, theirs = _figures(used.codex or Usage(), names, {})
    data |= {
        "codex": codex,
        "limits": [
            {
                "name": limit.name,
                "percent": round(limit.percent),
                "resets": iso(limit.resets),
                "runs_out": iso(limit.runs_out),
                "top_session": limit.top_session,
                "account": limit.account,
            }
            for limit in limits
        ],
    }
    nothing = "No thread has used tokens yet." + " --all covers every project." * (not everywhere)
    lines = [text, *(limit.words(survey.now) for limit in limits), theirs and f"\nCodex\n{theirs}"]
    report(as_json, data, "\n".join(filter(None, lines)).strip() or nothing)


@command("fanout")
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, show_default=True, help="How far back to look."
)
@json_option
def fanout(days: int, as_json: bool) -> None:
    """Count subagent starts by session and day, with to-do items apart."""
    from cockpit.core.sessions.fanout_log import fanout_log
    from cockpit.features.usage.fanout import fanout_json

    survey = Survey(workspace())
    log = fanout_log(survey.workspace)
    log.refresh()
    for problem in log.problems:
        warn(survey.workspace.describe(problem))
    data = fanout_json(survey, log.records, days)
    rows = [["#", "Name", *(f"{day:%b %d}" for day in days_back(survey.now, days)), "To-dos today"]]
    for entry in data["sessions"]:
        name = phrases.shorten(entry["name"] or (entry["thread"] or "")[:8], 28)
        counts = [*(day["dispatches"] for day in entry["days"]), entry["todos_today"]]
        rows.append([entry["id"] or "–", name, *(count or "" for count in counts)])
    text = table(rows, right=(0, *range(2, days + 3)))
    text += f"\n\nThe budget is {data['budget']} a day for each session."
    report(as_json, data, text if data["sessions"] else "No fan-out in that time.")
