"""Showing what a session changed."""

import click

from cockpit.cli.common import command, json_option, report, say, session_argument, table, workspace
from cockpit.core.sessions.caller import calling_thread, meant_session
from cockpit.core.sessions.survey import Survey
from cockpit.features.changes.changes import read_changes


@command("diff")
@session_argument
@click.option(
    "--since-bank", is_flag=True, help="In a worktree, only since the last bank, not the whole branch."
)
@click.option("--stat", "only_files", is_flag=True, help="List the files without their lines.")
@json_option
def diff(number: str | None, since_bank: bool, only_files: bool, as_json: bool) -> None:
    """Show what a session changed on its branch, or since its last bank."""
    survey = Survey(workspace())
    session = meant_session(survey, number, calling_thread())
    changes = read_changes(survey, session, since_bank=since_bank)
    rows = [
        [
            file.path,
            *(("", "") if file.added is None else (f"+{file.added}", f"-{file.removed}")),
            ("a guess from its shell commands" if file.path in changes.guessed else ""),
        ]
        for file in changes.files
    ]
    text = f"Session {session.label} changed {'' if rows else 'nothing '}{changes.scope}"
    report(
        as_json,
        {"session": session.id} | changes.as_json(),
        f"{text}:\n{table(rows, (1, 2))}" if rows else f"{text}.",
    )
    if rows and not (as_json or only_files):
        shown = ((line.mark.replace("@", "") if line.mark else "\n", line.text) for line in changes.lines())
        say("\n".join(map("".join, shown)))
