"""Reading the items of one file as it stands, with no ages or flags."""

import contextlib
import re
from collections.abc import Callable

from cockpit.base.files.errors import FileError
from cockpit.base.files.header import find_header
from cockpit.base.files.text import Document, read_document
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.reader import parse_session
from cockpit.core.sessions.records import Excerpt
from cockpit.core.triage.items import ItemReader
from cockpit.core.triage.places import user_files
from cockpit.core.triage.records import Item
from cockpit.core.triage.vocabulary import UserMatcher

_USER_NAME = re.compile(r"^[-* \t]*(?:preferred |first |full )?name[*\s]*:[* \t]*(\w[\w .'’-]*)", re.I | re.M)


def _user_name(workspace: Workspace) -> str:
    if workspace.config.user_name:
        return workspace.config.user_name
    for path in user_files(workspace):
        with contextlib.suppress(FileError):
            if match := _USER_NAME.search(read_document(path).text):
                return match[1].strip()
    return ""


def registry_body(document: Document) -> Excerpt:
    try:
        header = find_header(document, "title")
    except FileError:
        header = None
    start = header.close + 1 if header and header.fields else 0
    return Excerpt(start + 1, tuple(document.lines[start:]))


def user_gate(workspace: Workspace) -> UserMatcher:
    return UserMatcher(_user_name(workspace))


def items_in(document: Document, gate: UserMatcher, now: float) -> list[Item]:
    """The items of a registry or a session file, as the document stands."""
    if not is_session_file(document.path.name):
        return ItemReader(document.path, gate, now).read([registry_body(document)])
    session = parse_session(document)
    return ItemReader(document.path, gate, now, session).read(session.pending)


def item_reader(workspace: Workspace, now: float) -> Callable[[Document], list[Item]]:
    gate = user_gate(workspace)
    return lambda document: items_in(document, gate, now)
