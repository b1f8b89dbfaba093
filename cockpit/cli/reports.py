"""The board and the brief."""

import click

from cockpit.base.files import damage, phrases
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, reading_progress, report, table, warn, workspace
from cockpit.cli.workspaces import Report, all_workspaces_option, for_each, wants_all
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.report import status_json
from cockpit.core.board.wording import percent_words, state_words, unbanked_words


def _status(found: Workspace, ended: bool, as_json: bool) -> Report:
    board = BoardBuilder(found).build(progress=reading_progress)
    rows: list[list[object]] = [["#", "Name", "State", "Context", "Unbanked", "Fan-out", "Latest"]]
    for row in board.rows:
        if ended or not row.ended:
            name = row.name if row.session else f"{row.key[:8]} {row.name}"
            work = unbanked_words(row) if row.unbanked else ""
            state = " ".join(state_words(row))
            rows.append(
                [
                    row.id or "–",
                    phrases.shorten(name, 36),
                    state,
                    percent_words(row),
                    work,
                    row.fanout or "",
                    phrases.shorten(row.line, 50),
                ]
            )
    empty = f"No sessions or threads in {found.root}. Start with `cockpit new NAME`."
    if not as_json:
        whose = f"{found.name}: " if found.name else ""
        for problem in board.problems:
            damage.met.pop(str(problem.path), None)
            warn(whose + found.describe(problem))
    return status_json(board), table(rows, right=(0, 3, 5)) if board.rows else empty


@command("status")
@click.option("--all", "ended", is_flag=True, help="List ended sessions too. JSON always does.")
@all_workspaces_option
@json_option
def status(ended: bool, as_json: bool) -> None:
    """List the sessions with their state, context and unbanked work."""
    report(as_json, *for_each(lambda found: _status(found, ended, as_json), quiet=True))


def _brief(found: Workspace, ranked: bool) -> Report:
    from cockpit.features.brief.daily import brief_json, brief_markdown, read_brief

    board, since, parts = read_brief(found, sitting=True)
    data, text = brief_json(board, since, parts), brief_markdown(board, parts)
    if ranked:
        from cockpit.agents.llm.caller import Caller
        from cockpit.features.ask.ranking import ranked_brief

        result = ranked_brief(Caller(found, "brief"), board, parts)
        data, text = data | result.as_json(found), result.text
        if result.warning:
            warn(result.warning)
    return data, text


@command("brief")
@click.option("--ranked", is_flag=True, help="Have a model rank it, and save that. Spends tokens.")
@all_workspaces_option
@json_option
def brief(ranked: bool, as_json: bool) -> None:
    """Print the daily brief as markdown. It costs no tokens unless ranked."""
    if ranked and wants_all():
        raise click.UsageError("--ranked covers one workspace at a time.")
    report(as_json, *for_each(lambda found: _brief(found, ranked), quiet=not ranked))


@command("board")
@json_option
def board(as_json: bool) -> None:
    """Print the board and the brief in 40 columns, for a phone."""
    from cockpit.features.brief.daily import narrow_board, read_brief

    read = read_brief(workspace(quiet=True), sitting=True)
    text = narrow_board(read.board, read.parts)
    report(as_json, {"text": text}, text)
