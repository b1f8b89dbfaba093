"""The commands under the three skills. None of them launches anything."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.atomic import remove
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import drafts_folder
from cockpit.base.files.paths import is_inside
from cockpit.base.files.text import Document, read_document
from cockpit.cli.common import (
    command,
    confirm,
    json_option,
    report,
    say,
    session_argument,
    warn,
    workspace,
    yes_option,
)
from cockpit.core.actions import bank as banking
from cockpit.core.actions import wrap_up as wrapping
from cockpit.core.sessions.caller import calling_thread, meant_session, sole_session
from cockpit.core.sessions.standing_text import for_banking
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.backlog import Backlog
from cockpit.features.handoff import catch_up as catching
from cockpit.features.handoff.since_bank import SinceBank
from cockpit.features.handoff.unrecorded import prompts_to_record

_skill_option = click.option("--skill", is_flag=True, hidden=True)
_FORK_NOTICE = (
    "You are a fork of the thread, which may still be running. Tool calls, subagents and commands that "
    "look interrupted here may be going on there: list them as open loops, and do not run them again."
)


def _entry_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--next", "next_text", default="", metavar="TEXT", help="The next action."),
        click.option("--entry", metavar="FILE|-", help="The markdown below the heading, summary first."),
        click.option("--note", metavar="TEXT", help="The summary."),
    ):
        function = option(function)
    return function


@contextlib.contextmanager
def never_failing(skill: bool) -> Iterator[None]:
    """A skill's shell line aborts the skill if it fails, so there the model is told instead."""
    try:
        yield
    except CockpitError as error:
        if not skill:
            raise
        say(str(error))


def read_draft(name: str) -> tuple[str, Path | None]:
    if name == "-":
        return Document.from_bytes(Path("standard input"), sys.stdin.buffer.read()).text, None
    return read_document(Path(name)).text, Path(name).resolve()


def discard_draft(source: Path | None) -> None:
    if source and is_inside(source, Path(drafts_folder()).resolve()):
        remove(source)


def _bank(
    survey: Survey, number: str | None, note: str | None, entry: str | None, next_text: str
) -> banking.Banked:
    text, source = read_draft(entry) if entry else ("", None)
    text = "\n\n".join(filter(None, (note, text)))
    with banking.keeping_draft(text, next_text, None if note else source):
        session = meant_session(survey, number, calling_thread())
        banked = banking.bank(survey, session, text, next_text, calling_thread())
    discard_draft(source)
    for warning in banked.warnings:
        warn(warning)
    if entry and banked.left_pointer:
        warn("The entry names no next action, so the resume pointer stays and is marked as old.")
    return banked


@command("bank")
@session_argument
@_entry_options
@json_option
def bank(number: str | None, note: str | None, entry: str | None, next_text: str, as_json: bool) -> None:
    """Add an entry to a session's bank log. It only writes."""
    if note is None and entry is None:
        raise click.UsageError("Give the entry with --note or --entry.")
    survey = Survey(workspace())
    banked = _bank(survey, number, note, entry, next_text)
    data = {
        "session": banked.session.id,
        "name": banked.session.name,
        "path": survey.workspace.relative(banked.session.path),
        "thread": banked.thread,
        "files": list(banked.files),
        "banks": len(banked.session.banks),
    }
    report(as_json, data, banked.message)


@command("bank-diff")
@session_argument
@_skill_option
@json_option
def bank_diff(number: str | None, skill: bool, as_json: bool) -> None:
    """Show what a session's threads did since its last bank."""
    caller = calling_thread()
    if skill:
        say(f"Draft file: {banking.new_draft_path('entry').as_posix()}")
    with never_failing(skill):
        survey = Survey(workspace(quiet=skill))
        session = meant_session(survey, number, caller)
        unbanked = banking.work_to_bank(survey, session, caller)
        # A skill's model has the conversation already.
        since = SinceBank(unbanked) if skill else SinceBank.read(survey, session, unbanked)
        last = session.last_bank
        when = f" ({minute(last.when.ts)})" if last and last.when else ""
        parts = [f"Session {session.label}."]
        parts += (
            [f"Last bank{when}:", phrases.quotation(last.summary, 300)] if last else ["It has no bank yet."]
        )
        parts.append(since.markdown())
        if skill:
            parts.append(for_banking(session, survey.sessions))
            parts.append(prompts_to_record(survey, session, unbanked.since))
        if survey.filing.binding(caller or "").role:
            parts.append(_FORK_NOTICE)
        report(as_json, {"session": session.id, **since.as_json()}, "\n\n".join(filter(None, parts)))


@command("catch-up")
@session_argument
@_skill_option
@json_option
def catch_up(number: str | None, skill: bool, as_json: bool) -> None:
    """Register the calling thread, and print the file's view beside the transcript's."""
    with never_failing(skill):
        survey, caller = Survey(workspace(quiet=skill)), calling_thread()
        session = meant_session(survey, number, caller)
        session.refuse_if_unreadable()
        backlog = Backlog(survey.workspace)
        view = catching.catch_up(survey, session, caller, backlog)
        told = catching.arrive(survey, session, caller, warn)
        data = view.as_json()
        report(as_json, data | {"notices": told}, "\n\n".join([data["text"], *told]))


@command("wrap-up")
@session_argument
@_entry_options
@click.option("--feedback", default="", metavar="TEXT", help="Your feedback, for the digest.")
@click.option("--feedback-file", metavar="FILE|-", help="The same, from a file.")
@json_option
def wrap_up(
    number: str | None,
    note: str | None,
    entry: str | None,
    next_text: str,
    feedback: str,
    feedback_file: str | None,
    as_json: bool,
) -> None:
    """Bank the entry, if one is given, and write or update the day's digest."""
    survey, caller = Survey(workspace()), calling_thread()
    feedback, source = read_draft(feedback_file) if feedback_file else (feedback, None)
    given = note is not None or entry is not None or next_text
    banked = _bank(survey, number, note, entry, next_text) if given else None
    session = banked.session if banked else meant_session(survey, number, caller)
    lines = [banked.message] if banked else []
    try:
        wrapped = wrapping.wrap_up(survey, session, feedback, caller)
    except CockpitError as error:
        raise CockpitError(" ".join([*lines, f"The digest was not written: {error}"])) from error
    discard_draft(source)
    relative = survey.workspace.relative
    to_commit = [relative(path) for path in wrapped.to_commit]
    lines += [
        f"Digest: {relative(wrapped.digest)}",
        f"Skills used today: {', '.join(wrapped.skills) or 'none'}",
    ]
    lines += [f"Unresolved: {len(wrapped.unresolved) or 'nothing'}"]
    lines += [phrases.quotation(f"- {phrases.shorten(item, 200)}") for item in wrapped.unresolved[:30]]
    lines += [f"`cockpit commit {session.id}` would commit: {', '.join(to_commit)}"] if to_commit else []
    if warning := wrapping.secret_warning(survey, wrapped.to_commit):
        warn(warning)
    data = {
        "session": session.id,
        "banked": banked is not None,
        "digest": relative(wrapped.digest),
        "skills": wrapped.skills,
        "unresolved": wrapped.unresolved,
        "to_commit": to_commit,
    }
    report(as_json, data, "\n".join(lines))


@command("commit")
@session_argument
@yes_option
@json_option
def commit(number: str | None, yes: bool, as_json: bool) -> None:
    """Commit the session file, today's digest and the status log, and nothing else."""
    survey = Survey(workspace())
    session = meant_session(survey, number, calling_thread())
    made, paths = wrapping.commit(survey, session, lambda question: confirm(question, yes))
    files = [survey.workspace.relative(path) for path in paths]
    report(as_json, {"commit": made, "files": files}, f"Committed {made}: {', '.join(files)}")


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
