"""Commands that count hours, tokens and subagents."""

from datetime import date, datetime
from typing import Any

import click

from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back, iso
from cockpit.cli.common import command, json_option, reading_progress, report, table, warn, workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import read_hours
from cockpit.features.usage.limits import read_limits
from cockpit.features.usage.report import usage_csv, usage_json
from cockpit.features.usage.tokens import Usage, read_costs, read_usage

COLUMNS = ["Input", "Output", "Cache write", "Cache read"]


def cells(tokens: Tokens) -> list[str]:
    return [f"{number:,}" for number in tokens.as_json().values()]


def _table(data: dict[str, Any]) -> str:
    timed = [key for key in ("hours", "agent_hours") if key in data]
    titles = [*(key.replace("_", " ").capitalize() for key in timed), *COLUMNS]

    def row(name: str, entry: dict[str, Any]) -> list[str]:
        return [name, *(f"{entry[key]:.2f}" for key in timed), *(f"{entry[key]:,}" for key in data["totals"])]

    def label(entry: dict[str, Any]) -> str:
        return phrases.shorten(f"{entry['id'] or 'No session'} {entry['name'] or ''}", 30)

    gap = [""] * (len(titles) + 1)
    rows = [["Day", *titles], *(row(entry["day"], entry) for entry in data["days"][-14:]), gap]
    rows += [["Session", *titles], *(row(label(entry), entry) for entry in data["sessions"]), gap]
    rows.append(row("Total", data | data["totals"]))
    return table(rows, right=range(1, len(gap))) if data["days"] else ""


_DAY = click.DateTime(["%Y-%m-%d"])


@command("usage")
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, not just this workspace.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="The first day that counts.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="The last day that counts.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each day and session.")
@json_option
def usage(
    everywhere: bool, since: datetime | None, until: datetime | None, as_csv: bool, as_json: bool
) -> None:
    """Add up hours and tokens by day and by session."""
    first, last = since.date() if since else date.min, until.date() if until else date.max
    if first > last or (as_csv and as_json):
        raise click.UsageError("--since is after --until." if first > last else "Choose --csv or --json.")
    survey = Survey(workspace())
    used = read_usage(survey, everywhere=everywhere, progress=reading_progress)
    sheet, costs = read_hours(survey, everywhere=everywhere), read_costs(survey)
    names = {session.id: session.name for session in survey.sessions}
    limits = read_limits(survey.workspace, used, survey.now)
    if since or until:
        # Claude Code reports a thread's cost as one sum, with no days.
        used, costs = used.within(lambda day: first <= day <= last), {}
        sheet = {
            key: chosen
            for key, days in sheet.items()
            if (chosen := {day: days[day] for day in days if first <= day <= last})
        }
    if as_csv:
        here = survey.workspace
        click.echo(usage_csv(used, sheet, names, "" if everywhere else here.name or here.root.name), nl=False)
        return
    data, codex = usage_json(used, sheet, names, costs), usage_json(used.codex or Usage(), None, names, {})
    text, theirs = _table(data), _table(codex)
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
    nothing = "No thread was used in those days." if since or until else nothing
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
