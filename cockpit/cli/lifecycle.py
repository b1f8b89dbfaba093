"""Commands that make and retire sessions."""

import sys
from pathlib import Path

import click

from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.private import keep_notes_inside, make_private
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, number_argument, report, workspace, yes_option
from cockpit.cli.prompter import TerminalPrompter, ending_checks_on_signals
from cockpit.core.actions import filing
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.new_session import has_no_home_for_notes, new_session
from cockpit.core.actions.retire import left_behind, retire
from cockpit.core.actions.start_work import Work, start_item, start_work
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.folder import pick
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.backlog import Backlog

_remove_option = click.option(
    "--remove-worktree", "remove", is_flag=True, help="Remove its worktree, if all the work in it is merged."
)


def _fields(found: Workspace, session: Session) -> dict[str, str]:
    path = found.relative(session.path)
    return {"id": session.id, "name": session.name, "status": session.status, "path": path}


def _done(survey: Survey, session: Session, verb: str, as_json: bool, cwd: Path | None = None) -> None:
    path = survey.workspace.relative(session.path)
    data = _fields(survey.workspace, session)
    where = f"\nIt works in {cwd}" if cwd and cwd != survey.workspace.root else ""
    report(
        as_json, data | ({"cwd": str(cwd)} if cwd else {}), f"{verb} session {session.label}: {path}{where}"
    )


def _start(work: Work, item_id: str | None, as_json: bool) -> None:
    found, prompter = workspace(quiet=True), TerminalPrompter(False, as_json)
    launcher = Launcher(found, prompter)
    if item_id:
        survey = Survey(found)
        items = Backlog(found).items(survey.sessions, survey.now)
        item = next((one for one in items if one.id == item_id and one.open), None)
        if item is None:
            raise CockpitError(f"No open item has the id {item_id}. `cockpit triage` lists them.")
        action = start_item(launcher, item, agent=work.agent, model=work.model, worktree=work.worktree)
    else:
        action = start_work(launcher, work)
    launch = prompter.run(action)
    if as_json and launch.session:
        more = {"cwd": str(launch.cwd), "thread": launch.thread, "message": prompter.said[-1]}
        report(True, _fields(found, launch.session) | more, "")


@command("new")
@click.argument("name", nargs=-1)
@click.option("--task", metavar="TEXT", help="Start a thread on this at once, in the background.")
@click.option("--item", "item_id", metavar="ID", help="Start a thread on this pending item.")
@click.option("--agent", type=click.Choice(list(AGENTS)), help="The agent that gets the task.")
@click.option("--model", default="", metavar="NAME", help="The model that gets the task.")
@click.option("--objective", default="", metavar="TEXT", help="What the session is for.")
@click.option("--from", "parent", metavar="N", help="Inherit the pointer and objective of session N.")
@click.option("--worktree", is_flag=True, help="Give it a git worktree and a branch of its own.")
@json_option
def new(
    name: tuple[str, ...],
    task: str | None,
    item_id: str | None,
    agent: str | None,
    model: str,
    objective: str,
    parent: str | None,
    worktree: bool,
    as_json: bool,
) -> None:
    """Make a session with the next free number. With a task, it starts work and needs no NAME."""
    if item_id and (name or task is not None or objective or parent):
        raise click.UsageError("--item goes only with --agent, --model and --worktree.")
    if task is None and not item_id and (agent or model or not name):
        missing = "Missing argument 'NAME', or --task."
        raise click.UsageError("--agent and --model go with --task." if name else missing)
    found = workspace()
    question = "Keep your notes outside this repository, where no commit can take them along?"
    if has_no_home_for_notes(found) and sys.stdin.isatty():
        if click.confirm(question, default=bool(found.private), err=True):
            make_private(found.key)
        else:
            keep_notes_inside(found.key)
    if task is not None or item_id:
        work = Work(task or "", " ".join(name), worktree, agent, model, objective=objective, parent=parent)
        _start(work, item_id, as_json)
        return
    survey = Survey(workspace(quiet=True))
    source = survey.session(parent) if parent else None
    made, cwd = new_session(survey, " ".join(name), objective=objective, parent=source, worktree=worktree)
    _done(survey, made, "Made", as_json, cwd)


@command("adopt")
@click.argument("thread", metavar="UUID")
@number_argument
@click.option("--rebill", is_flag=True, help="Bill its unfiled hours of past months to the session too.")
@json_option
def adopt(thread: str, number: str, rebill: bool, as_json: bool) -> None:
    """File a thread under session N. The start of its UUID is enough."""
    survey = Survey(workspace())
    session = survey.session(number)
    filing.file_under(survey, filing.find_thread(survey, thread), session, rebill=rebill)
    _done(survey, session, "Filed the thread under", as_json)


@command("rename")
@number_argument
@click.argument("name", nargs=-1, required=True)
@json_option
def rename(number: str, name: tuple[str, ...], as_json: bool) -> None:
    """Change a session's name. Its file keeps its own."""
    survey = Survey(workspace())
    _done(survey, lifecycle.rename_session(survey.session(number), " ".join(name)), "Renamed", as_json)


def _retire(number: str, verb: str, remove: bool, yes: bool, as_json: bool) -> None:
    """A command is not typed by accident, as a key can be, so it asks only if something is left behind."""
    builder, prompter = BoardBuilder(workspace()), TerminalPrompter(yes, as_json)
    session = builder.survey.session(number)
    warning = left_behind(builder.build(), session) if prompter.asks else ""
    session = prompter.run(retire(prompter, builder.survey, session, verb, warning or None, remove=remove))
    _done(builder.survey, session, "Ended" if verb == "end" else "Archived", as_json)


def _merge(number: str, yes: bool, as_json: bool) -> None:
    from cockpit.features.changes.merge import merge_and_end

    builder, prompter = BoardBuilder(workspace()), TerminalPrompter(yes, as_json, shows_progress=True)
    session = builder.survey.session(number)
    warning = left_behind(builder.build(), session) if prompter.asks else ""
    with ending_checks_on_signals():
        session = prompter.run(merge_and_end(Launcher(builder.workspace, prompter), number, warning))
    data = {**_fields(builder.workspace, session), "merged": True, "messages": prompter.said}
    report(as_json, data, f"Ended session {session.label}.")


def _pull_request(number: str, yes: bool, as_json: bool) -> None:
    from cockpit.features.changes.pull_request import open_pull_request

    found, prompter = workspace(), TerminalPrompter(yes, as_json, shows_progress=True)
    with ending_checks_on_signals():
        landing = prompter.run(open_pull_request(Launcher(found, prompter), number))
    if as_json:
        request = {"url": landing["url"], "state": landing["state"]}
        report(True, {**_fields(found, Survey(found).session(number)), "pull_request": request}, "")


@command("end")
@number_argument
@click.option(
    "--merge", is_flag=True, help="First merge its branch; then close its thread and remove its worktree."
)
@click.option(
    "--pull-request", is_flag=True, help="Only push its branch and open a pull request, with your `gh`."
)
@_remove_option
@yes_option
@json_option
def end(number: str, merge: bool, pull_request: bool, remove: bool, yes: bool, as_json: bool) -> None:
    """Mark a session as ENDED, or merge its branch and end it."""
    if pull_request and (merge or remove):
        raise click.UsageError("--pull-request does not go with --merge or --remove-worktree.")
    if merge:
        _merge(number, yes, as_json)
    elif pull_request:
        _pull_request(number, yes, as_json)
    else:
        _retire(number, "end", remove, yes, as_json)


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
@_remove_option
@yes_option
@json_option
def archive(number: str, remove: bool, yes: bool, as_json: bool) -> None:
    """End a session and move its file into the archive folder beside it."""
    _retire(number, "archive", remove, yes, as_json)
