"""Closing the day on a session: its digest, and a commit of only the files that Cockpit wrote."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cockpit.base.files.dates import day_start, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import find_secrets
from cockpit.base.files.text import read_document
from cockpit.base.workspace import git
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.digest import digest_path, write_digest
from cockpit.core.sessions.entry_parts import LOOP
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import what_stands
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import housekeeping_commands
from cockpit.core.triage.backlog import Backlog


@dataclass(frozen=True, slots=True)
class WrappedUp:
    digest: Path
    skills: list[str]
    unresolved: list[str]
    to_commit: list[Path]


def _skills_today(survey: Survey, session: Session) -> list[str]:
    morning, own = day_start(local_day(survey.now)), housekeeping_commands(survey.workspace)
    return sorted(
        {
            f"/{event.text}"
            for thread, start, end in survey.filing.periods(session)
            if survey.threads.active_since(thread, morning)
            for history in survey.threads.histories(thread)
            for event in history.skills
            if max(start, morning) <= event.ts < end and event.text not in own
        }
    )


def _uncommitted(survey: Survey, session: Session) -> list[Path]:
    workspace = survey.workspace
    written = [session.path, digest_path(workspace, survey.now), workspace.path(workspace.config.status_log)]
    return git.uncommitted(workspace.root, written)


def wrap_up(survey: Survey, session: Session, feedback: str = "", caller: str | None = None) -> WrappedUp:
    session.refuse_if_unreadable()
    items = Backlog(survey.workspace).items([session], survey.now)
    unresolved = [line.text for line in what_stands(session, survey.sessions) if line.kind == LOOP]
    unresolved += [item.title for item in items if item.open and item.session == session.id]
    unresolved = list(dict.fromkeys(unresolved))
    skills = _skills_today(survey, session)
    digest = write_digest(
        survey.workspace, session, survey.now, skills=skills, unresolved=unresolved, feedback=feedback
    )
    if caller and survey.filing.binding(caller).role:
        set_binding(survey.workspace, caller, wrapped=True)
    try:
        to_commit = _uncommitted(survey, session)
    except CockpitError:
        to_commit = []
    return WrappedUp(digest, skills, unresolved, to_commit)


def _new_secret(path: Path) -> int | None:
    """This gives the first line with a secret that is not committed yet."""
    text, committed = read_document(path).text, git.committed_text(path)
    known = {committed[start:end] for start, end in find_secrets(committed)}
    for start, end in find_secrets(text):
        if text[start:end] not in known:
            return text.count("\n", 0, start) + 1
    return None


def secret_warning(survey: Survey, paths: list[Path]) -> str:
    """The warning names the places and never the secret. It is empty if there is none."""
    lines = {path: _new_secret(path) for path in paths if path.is_file()}
    places = [f"{survey.workspace.relative(path)}:{line}" for path, line in lines.items() if line]
    if not places:
        return ""
    return f"The commit would hold what looks like a password or a key, in {', '.join(places)}."


def commit(survey: Survey, session: Session, insist: Callable[[str], None]) -> tuple[str, list[Path]]:
    """`insist` puts a question to the user, and raises unless they say yes."""
    paths = _uncommitted(survey, session)
    if not paths:
        raise CockpitError("Nothing to commit: the files are unchanged, ignored, or not in a git repository.")
    if warning := secret_warning(survey, paths):
        insist(f"{warning} Commit it all the same?")
    message = f"Wrap up session {session.label}, {local_day(survey.now)}"
    return git.commit(survey.workspace.root, paths, message), paths
