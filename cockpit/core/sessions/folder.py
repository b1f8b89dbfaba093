"""The workspace's session files as a whole."""

from collections.abc import Sequence
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import listing
from cockpit.base.files.problems import Problem
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session, id_order, session_id

ARCHIVE = "archive"


def session_folders(workspace: Workspace) -> list[Path]:
    """One folder may be a link to the other; its sessions count once."""
    folders = [workspace.path(name) for name in workspace.config.session_folders]
    return list({folder.resolve(): folder for folder in reversed(folders)}.values())[::-1]


def session_paths(workspace: Workspace, *, archived: bool = False) -> list[Path]:
    folders = [folder / ARCHIVE if archived else folder for folder in session_folders(workspace)]
    return [folder / name for folder in folders for name in listing(folder) if is_session_file(name)]


def read_sessions(workspace: Workspace) -> list[Session]:
    """Read the sessions with the standard library alone, for the quick hooks."""
    from cockpit.core.sessions.reader import read_session

    return sorted(map(read_session, session_paths(workspace)), key=lambda session: id_order(session.id))


def clashes(sessions: Sequence[Session]) -> list[Problem]:
    by_id: dict[str, list[Session]] = {}
    for session in sessions:
        by_id.setdefault(session.id, []).append(session)
    problems = []
    for session in sessions:
        others = [other.path.name for other in by_id[session.id] if other is not session]
        if others:
            problems.append(Problem(session.path, None, f"session {session.id} is also {', '.join(others)}"))
    return problems


def pick(sessions: Sequence[Session], wanted: str) -> Session:
    """The session with that number. A number that several files share is refused, never guessed."""
    matches = [session for session in sessions if session.id == session_id(wanted)]
    if not matches:
        known = ", ".join(session.id for session in sessions if not session.ended)
        hint = f"Active sessions: {known}." if known else "Make one with `cockpit new NAME`."
        raise CockpitError(f"There is no session {wanted}. {hint}")
    if len(matches) > 1:
        names = ", ".join(session.path.name for session in matches)
        raise CockpitError(f"Several files claim session {matches[0].id}: {names}. Renumber all but one.")
    return matches[0]
