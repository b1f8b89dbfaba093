"""Making, renaming, ending and archiving session files."""

import re
import unicodedata
from pathlib import Path

from cockpit.base.files import header
from cockpit.base.files.atomic import create
from cockpit.base.files.dates import local_day, minute
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.markdown import contained
from cockpit.base.files.phrases import as_typed
from cockpit.base.files.text import edit_document, read_document, split_lines
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import ARCHIVE, read_sessions, session_folders, session_paths
from cockpit.core.sessions.header_edits import set_fields, set_status
from cockpit.core.sessions.reader import read_session
from cockpit.core.sessions.records import Session, id_order


def checked_name(text: str) -> str:
    name = as_typed(text)
    if not name:
        raise CockpitError("A session needs a name.")
    return name


def slug_of(name: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.lower()) if not unicodedata.combining(c))
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:48].strip("-") or "untitled"


def archived_sessions(workspace: Workspace) -> list[Session]:
    return [read_session(path) for path in session_paths(workspace, archived=True)]


def folder_for_new(workspace: Workspace, sessions: list[Session]) -> Path:
    folders = session_folders(workspace)
    if not folders:
        raise CockpitError("paths.sessions names no folder to put the session in.")
    if workspace.private:
        return folders[0]
    return sessions[-1].path.parent if sessions else next(filter(Path.is_dir, folders), folders[0])


def create_session(
    workspace: Workspace, name: str, now: float, *, objective: str = "", parent: Session | None = None
) -> Session:
    """A new file with the next number that no session, archived ones included, has had."""
    name = checked_name(name)
    with Lock(workspace.state / "numbers"):
        sessions = read_sessions(workspace)
        number = 1 + max((id_order(s.id)[0] for s in sessions + archived_sessions(workspace)), default=0)
        folder = folder_for_new(workspace, sessions)
        fields = {"session": str(number), "name": name, "status": "ACTIVE", "started": str(local_day(now))}
        fields |= {"last_updated": minute(now), "inherited_from": parent.id if parent else ""}
        lines = [*header.header_lines(fields), ""]
        for title, text in (
            ("NEXT-SESSION RESUME", parent.pointer if parent else ""),
            ("Objective", objective or (parent.objective if parent else "")),
            ("Pending", ""),
            ("Bank log", ""),
        ):
            lines += [f"## {title}", "", *([*contained(split_lines(text), 2), ""] if text else [])]
        path = folder / f"session-{number}-{slug_of(name)}.md"
        if not create(path, "\n".join(lines).encode(errors="replace")):
            raise FileError(path, "it already exists")
    return read_session(path)


def rename_session(session: Session, name: str) -> Session:
    """Rename a session in its header only, since notes and scripts may point at the file by name."""
    edit_document(session.path, lambda document: set_fields(document, session, name=checked_name(name)))
    return read_session(session.path)


def end_session(session: Session) -> Session:
    if not session.ended:
        edit_document(session.path, lambda document: set_status(document, session, "ENDED"))
    return read_session(session.path)


def _move(session: Session, folder: Path) -> Session:
    target = folder / session.path.name
    if session.conflicted:
        read_document(session.path).refuse_conflict()
    try:
        with Lock(session.path):
            if target.exists():
                raise FileError(target, "it already exists")
            folder.mkdir(exist_ok=True)
            session.path.rename(target)
    except OSError as error:
        raise FileError(session.path, error) from error
    return read_session(target)


def archive_session(session: Session) -> Session:
    return _move(end_session(session), session.path.parent / ARCHIVE)


def reopen_session(workspace: Workspace, session: Session) -> Session:
    if session.path.parent not in session_folders(workspace):
        session = _move(session, session.path.parent.parent)
    if session.ended:
        edit_document(session.path, lambda document: set_status(document, session, "ACTIVE"))
    return read_session(session.path)
