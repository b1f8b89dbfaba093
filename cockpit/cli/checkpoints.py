"""Saving, listing and restoring checkpoints."""

from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, minute
from cockpit.cli.bank import discard_draft, never_failing, read_draft
from cockpit.cli.common import Group, json_option, report, say, table, warn, workspace
from cockpit.core.actions.bank import new_draft_path
from cockpit.core.sessions.caller import calling_thread, sole_session
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.artifacts import Artifact, Artifacts
from cockpit.core.timeline.checkpoints import WorkState, save_checkpoint, to_restore
from cockpit.core.timeline.fields import is_branch
from cockpit.core.timeline.folders import TimelineFolders

_session_option = click.option("--session", "number", metavar="N", help="By default, the calling thread's.")


def _session(survey: Survey, number: str | None) -> str | None:
    """The checkpoint's session, if there is one. Unlike a bank, a checkpoint needs none."""
    session = sole_session(survey, number, calling_thread())
    return session.id if session else None


def _saved(folders: TimelineFolders) -> list[Artifact]:
    files = Artifacts(folders)
    found = files.of("checkpoint")
    for problem in files.problems.values():
        warn(folders.workspace.describe(problem))
    return found


def _as_json(folders: TimelineFolders, found: Artifact) -> dict[str, Any]:
    return {
        "path": folders.workspace.relative(found.path),
        "ts": iso(found.ts),
        "title": found.title,
        **{name: getattr(found, name) or None for name in ("branch", "session", "status")},
        "files": list(found.files),
        "done": found.done,
        "remaining": found.left,
    }


@click.group("checkpoint", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def checkpoint(context: click.Context, as_json: bool) -> None:
    """Save, list and restore the working state. With no verb, lists."""
    if context.invoked_subcommand is None:
        context.invoke(list_checkpoints, as_json=as_json)


@checkpoint.command("list")
@click.option("--branch", metavar="NAME", help="Only this branch.")
@json_option
def list_checkpoints(branch: str | None, as_json: bool) -> None:
    """List the checkpoints, newest first."""
    folders = TimelineFolders(workspace())
    saved = [found for found in _saved(folders) if not branch or is_branch(found.branch, branch)]
    rows = [
        [minute(c.ts), c.session, c.branch, phrases.shorten(c.title, 50), c.progress, c.path.name]
        for c in saved
    ]
    text = table([["Time", "Session", "Branch", "Title", "Progress", "File"], *rows])
    data = {"checkpoints": [_as_json(folders, found) for found in saved]}
    report(as_json, data, text if saved else "No checkpoints. Save one with `cockpit checkpoint save TITLE`.")


@checkpoint.command("save")
@click.argument("title", default="")
@click.option("--summary", default="", metavar="TEXT", help="What is being done.")
@click.option("--decision", "decisions", multiple=True, metavar="TEXT", help="A decision; repeat for more.")
@click.option("--done", multiple=True, metavar="TEXT", help="A finished task; repeat for more.")
@click.option("--remaining", multiple=True, metavar="TEXT", help="An open task; repeat for more.")
@click.option("--notes", default="", metavar="TEXT", help="Anything else.")
@click.option("--entry", metavar="FILE|-", help="The sections, already written as markdown.")
@_session_option
@json_option
def save(entry: str | None, number: str | None, as_json: bool, **given: Any) -> None:
    """Write a checkpoint, with the branch and the changed files from git."""
    survey = Survey(workspace())
    folders = TimelineFolders(survey.workspace)
    written, source = read_draft(entry) if entry else ("", None)
    saved = save_checkpoint(
        folders, WorkState(written=written, **given), _session(survey, number), survey.now
    )
    discard_draft(source)
    data = _as_json(folders, saved)
    report(as_json, data, f"Saved checkpoint “{saved.title}” to {data['path']}")


@checkpoint.command("restore")
@click.argument("wanted", metavar="[NAME]", default="")
@_session_option
@click.option("--skill", is_flag=True, hidden=True)
@json_option
def restore(wanted: str, number: str | None, skill: bool, as_json: bool) -> None:
    """Print a checkpoint: the branch's newest, or the one with NAME in its title or file name."""
    with never_failing(skill):
        survey = Survey(workspace(quiet=skill))
        folders = TimelineFolders(survey.workspace)
        found = to_restore(_saved(folders), folders.branch, _session(survey, number), wanted)
        data = _as_json(folders, found) | {"text": found.body}
        lines = [f"Checkpoint {data['path']}, saved {minute(found.ts)}."]
        if found.branch and not is_branch(found.branch, folders.branch):
            lines.append(f"It is from branch {found.branch}, and this is {folders.branch or 'no branch'}.")
        text = found.body + (f"\n\nFiles changed then: {', '.join(found.files)}" if found.files else "")
        report(
            as_json,
            data,
            "\n".join([*lines, "", phrases.quotation(text, 20_000) if skill or calling_thread() else text]),
        )


@checkpoint.command("draft", hidden=True)
def draft() -> None:
    """For the skill: a shell line cannot carry free text safely, so the text goes through a file."""
    say(f"Draft file: {new_draft_path('checkpoint').as_posix()}")
