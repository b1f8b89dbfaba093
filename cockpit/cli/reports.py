"""Commands that only look."""

from dataclasses import asdict

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back
from cockpit.cli.common import command, json_option, report, say, session_argument, table, warn, workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.report import status_json
from cockpit.core.board.wording import percent_words, state_words, unbanked_words
from cockpit.core.sessions.caller import calling_thread, sole_session
from cockpit.core.sessions.survey import Survey
from cockpit.features.brief.daily import brief_json, brief_markdown, read_brief
from cockpit.features.usage.fanout import fanout_json


@command("status")
@click.option("--all", "ended", is_flag=True, help="List ended sessions too. JSON always does.")
@json_option
def status(ended: bool, as_json: bool) -> None:
    """List the sessions with their state, context and unbanked work."""
    found = workspace(quiet=True)
    board = BoardBuilder(found).build()
    rows: list[list[object]] = [["#", "Name", "State", "Context", "Unbanked", "Subagents"]]
    for row in board.rows:
        if ended or not row.ended:
            name = row.name if row.session else f"{row.key[:8]} {row.name}"
            work = unbanked_words(row) if row.unbanked else ""
            state = " ".join(state_words(row))
            rows.append(
                [row.id or "–", phrases.shorten(name, 36), state, percent_words(row), work, row.fanout or ""]
            )
    empty = f"No sessions or threads in {found.root}. Start with `cockpit new NAME`."
    report(as_json, status_json(board), table(rows, right=(0, 3, 5)) if board.rows else empty)
    for problem in () if as_json else board.problems:
        warn(found.describe(problem))


@command("brief")
@click.option("--ranked", is_flag=True, help="Have a model rank it, and save that. Spends tokens.")
@json_option
def brief(ranked: bool, as_json: bool) -> None:
    """Print the daily brief as markdown. It costs no tokens unless ranked."""
    board, since, parts = read_brief(workspace(quiet=True), sitting=True)
    data, text = brief_json(board, since, parts), brief_markdown(board, parts)
    if ranked:
        from cockpit.agents.llm.caller import Caller
        from cockpit.features.staff.ranking import ranked_brief

        found = workspace()
        result = ranked_brief(Caller(found, "brief"), board, parts)
        data, text = data | result.as_json(found), result.text
        if result.warning:
            warn(result.warning)
    report(as_json, data, text)


@command("board")
@json_option
def pocket(as_json: bool) -> None:
    """Print the board and the brief in 40 columns, for a phone."""
    from cockpit.features.brief.narrow import pocket_board

    board, _, parts = read_brief(workspace(quiet=True), sitting=True)
    text = pocket_board(board, parts)
    report(as_json, {"text": text}, text)


@command("fanout")
@click.option(
    "--days", type=click.IntRange(1, 3650), default=7, show_default=True, help="How far back to look."
)
@json_option
def fanout(days: int, as_json: bool) -> None:
    """Count subagent starts by session and day, with to-do items apart."""
    found = workspace()
    builder = BoardBuilder(found)
    builder.fanout_log.refresh()
    for problem in builder.fanout_log.problems:
        warn(found.describe(problem))
    data = fanout_json(builder.survey, builder.fanout_log.records, days)
    rows = [["#", "Name", *(f"{day:%b %d}" for day in days_back(builder.survey.now, days)), "To-dos today"]]
    for entry in data["sessions"]:
        name = phrases.shorten(entry["name"] or (entry["thread"] or "")[:8], 28)
        counts = [*(day["dispatches"] for day in entry["days"]), entry["todos_today"]]
        rows.append([entry["id"] or "–", name, *(count or "" for count in counts)])
    text = table(rows, right=(0, *range(2, days + 3)))
    text += f"\n\nThe budget is {data['budget']} a day for each session."
    report(as_json, data, text if data["sessions"] else "No fan-out in that time.")


@command("heartbeat")
@session_argument
@json_option
def heartbeat(number: str | None, as_json: bool) -> None:
    """Print what a thread is told when it starts; nothing if all is well."""
    from cockpit.features.handoff.heartbeat import heartbeat as compose

    survey = Survey(workspace())
    session = sole_session(survey, number, calling_thread())
    text = compose(survey, session)
    if text or as_json:
        report(as_json, {"session": session.id if session else None, "text": text}, text)


@command("doctor")
@json_option
def doctor(as_json: bool) -> None:
    """Say what Cockpit found and what to fix. Exits 1 if something is broken."""
    from cockpit.features.setup.doctor import checkup

    checks = checkup(workspace(quiet=True))
    if as_json:
        report(True, {"checks": [asdict(check) for check in checks]}, "")
    for check in () if as_json else checks:
        say(
            f"{check.level:<5}{check.topic:<16}{check.message}"
            + (f"\n{'':<21}{check.fix}" if check.fix else "")
        )
    if any(check.level == "fail" for check in checks):
        raise click.exceptions.Exit(1)
