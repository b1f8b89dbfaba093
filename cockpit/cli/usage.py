"""Commands that count hours, tokens and subagents."""

from datetime import date, datetime
from typing import Any

import click

from cockpit.agents.registry import AGENTS
from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back
from cockpit.base.workspace.boundary import insist_on_own
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, reading_progress, report, table, warn, workspace
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each, wants_all
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import hours_within, read_hours
from cockpit.features.usage.limits import read_limits
from cockpit.features.usage.report import usage_json
from cockpit.features.usage.tokens import read_costs, read_usage

COLUMNS = ["Input", "Output", "Cache write", "Cache read"]


def cells(tokens: Tokens) -> list[str]:
    return [f"{number:,}" for number in tokens.as_json().values()]


def _table(data: dict[str, Any]) -> str:
    timed = [key for key in ("hours", "agent_hours") if key in data]
    titles = [*(key.replace("_", " ").capitalize() for key in timed), "Input", "Output"]

    def row(name: str, entry: dict[str, Any]) -> list[str]:
        return [name, *(f"{entry[key]:.2f}" for key in timed), f"{entry['input']:,}", f"{entry['output']:,}"]

    def label(entry: dict[str, Any]) -> str:
        return phrases.shorten(f"{entry['id'] or 'No session'} {entry['name'] or ''}", 30)

    if not data["days"]:
        return ""
    gap, totals = [""] * (len(titles) + 1), data["totals"]
    rows = [["Day", *titles], *(row(entry["day"], entry) for entry in data["days"][-14:]), gap]
    rows += [["Session", *titles], *(row(label(entry), entry) for entry in data["sessions"]), gap]
    rows.append(row("Total", data | totals))
    cached = (
        f"Besides, {totals['cache_creation']:,} tokens were cached and {totals['cache_read']:,} read back."
    )
    return f"{table(rows, right=range(1, len(gap)))}\n{cached}"


_DAY = click.DateTime(["%Y-%m-%d"])


def _read(found: Workspace, everywhere: bool, days: tuple[date, date]) -> Report:
    """One workspace's report."""
    survey = Survey(found)
    used = read_usage(survey, everywhere=everywhere, progress=reading_progress)
    sheet, costs = read_hours(survey, everywhere=everywhere), read_costs(survey)
    names = {session.id: session.name for session in (*survey.files.archived(), *survey.sessions)}
    limits = read_limits(found, used, survey.now)
    nothing = "No thread has used tokens yet." + ("" if everywhere else " --all covers every project.")
    if days != (date.min, date.max):
        # Claude Code reports a thread's cost as one sum, with no days.
        used, costs, nothing = used.within(*days), {}, "No thread was used in those days."
        sheet = hours_within(sheet, *days)
    data = usage_json(used, sheet, names, costs)
    data["limits"] = [limit.as_json() for limit in limits]
    lines = [_table(data), *(limit.words(survey.now) for limit in limits)]
    for agent, theirs in used.others.items():
        data[agent] = usage_json(theirs, None, names, {})
        if their_table := _table(data[agent]):
            lines.append(f"\n{AGENTS[agent].title}\n{their_table}")
    if wants_all():
        data = {key: data.pop(key) for key in ("days", "sessions")} | {"workspaces": [data]}
    return data, "\n".join(filter(None, lines)).strip() or nothing


def _print_timesheet(days: tuple[date, date], everywhere: bool) -> None:
    from cockpit.features.usage.timesheet import TimesheetRow, read_timesheet, timesheet_csv

    rows: list[TimesheetRow] = []

    def add_rows(found: Workspace) -> Report:
        rows.extend(read_timesheet(Survey(found), days, everywhere=everywhere))
        return {}, ""

    for problem in for_each(add_rows)[0].get("problems", ()):
        warn(f"{problem['workspace']} is left out: {problem['message']}")
    click.echo(timesheet_csv(rows), nl=False)


@command("usage")
@click.option("--all", "everywhere", is_flag=True, help="Add up every project on this machine as one.")
@all_workspaces_option
@click.option("--since", type=_DAY, metavar="DATE", help="The first day that counts, as YYYY-MM-DD.")
@click.option("--until", type=_DAY, metavar="DATE", help="The last day that counts.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the timesheet: a row for each day and session.")
@json_option
def usage(
    everywhere: bool, since: datetime | None, until: datetime | None, as_csv: bool, as_json: bool
) -> None:
    """Add up hours and tokens by day and by session."""
    days = since.date() if since else date.min, until.date() if until else date.max
    if days[0] > days[1]:
        raise click.UsageError("--since is after --until.")
    if (as_csv and as_json) or (everywhere and wants_all()):
        raise click.UsageError("--csv excludes --json, and --all excludes -A.")
    if everywhere:
        insist_on_own()
    if as_csv:
        _print_timesheet(days, everywhere)
    else:
        report(as_json, *for_each(lambda found: _read(found, everywhere, days)))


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
