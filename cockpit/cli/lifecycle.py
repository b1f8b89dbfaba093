"""Commands that make and retire sessions."""

import click

from cockpit.cli.common import command, json_option, number_argument, report, workspace, yes_option
from cockpit.cli.prompter import TerminalPrompter
from cockpit.core.actions import filing
from cockpit.core.actions.retire import left_behind, retire
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.folder import pick
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def _done(survey: Survey, session: Session, verb: str, as_json: bool) -> None:
    path = survey.workspace.relative(session.path)
    data = {"id": session.id, "name": session.name, "status": session.status, "path": path}
    report(as_json, data, f"{verb} session {session.label}: {path}")


@command("new")
@click.argument("name", nargs=-1, required=True)
@click.option("--objective", default="", metavar="TEXT", help="What the session is for.")
@click.option("--from", "parent", metavar="N", help="Inherit the pointer and objective of session N.")
@json_option
def new(name: tuple[str, ...], objective: str, parent: str | None, as_json: bool) -> None:
    """Make a session with the next free number."""
    survey = Survey(workspace())
    source = survey.session(parent) if parent else None
    made = lifecycle.create_session(
        survey.workspace, " ".join(name), survey.now, objective=objective, parent=source
    )
    _done(survey, made, "Made", as_json)


@command("adopt")
@click.argument("thread", metavar="UUID")
@number_argument
@json_option
def adopt(thread: str, number: str, as_json: bool) -> None:
    """File a thread under session N. The start of its UUID is enough."""
    survey = Survey(workspace())
    session = survey.session(number)
    filing.file_under(survey, filing.find_thread(survey, thread), session)
    _done(survey, session, "Filed the thread under", as_json)


@command("rename")
@number_argument
@click.argument("name", nargs=-1, required=True)
@json_option
def rename(number: str, name: tuple[str, ...], as_json: bool) -> None:
    """Change a session's name. Its file keeps its own."""
    survey = Survey(workspace())
    _done(survey, lifecycle.rename_session(survey.session(number), " ".join(name)), "Renamed", as_json)


def _retire(number: str, verb: str, yes: bool, as_json: bool) -> None:
    """A command is not typed by accident, as a key can be, so it asks only if something is left behind."""
    builder, prompter = BoardBuilder(workspace()), TerminalPrompter(yes, as_json)
    session = builder.survey.session(number)
    warning = left_behind(builder.build(), session) if prompter.asks else ""
    session = prompter.run(retire(prompter, session, verb, warning or None))
    _done(builder.survey, session, "Ended" if verb == "end" else "Archived", as_json)


@command("end")
@number_argument
@yes_option
@json_option
def end(number: str, yes: bool, as_json: bool) -> None:
    """Mark a session as ENDED."""
    _retire(number, "end", yes, as_json)


@command("reopen")
@number_argument
@json_option
def reopen(number: str, as_json: bool) -> None:
    """Make an ended or archived session ACTIVE again."""
    survey = Survey(workspace())
    session = pick(survey.sessions + lifecycle.archived_sessions(survey.workspace), number)
    _done(survey, lifecycle.reopen_session(survey.workspace, session), "Reopened", as_json)


@command("archive")
@number_argument
@yes_option
@json_option
def archive(number: str, yes: bool, as_json: bool) -> None:
    """End a session and move its file into the archive folder beside it."""
    _retire(number, "archive", yes, as_json)
