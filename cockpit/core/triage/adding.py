"""Adding an item to the registry or to a session, so that it reads back as it was typed."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.limits import MAX_LINE
from cockpit.base.files.text import Document, edit_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bank_log import insert_block
from cockpit.core.sessions.entry_parts import SETTLED
from cockpit.core.sessions.folder import pick, read_sessions
from cockpit.core.sessions.reader import BANK_LOG, PENDING, Outline, parse_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing_edits import settling, write_change
from cockpit.core.triage.documents import items_in, user_gate
from cockpit.core.triage.loops import open_loops
from cockpit.core.triage.places import registry_paths
from cockpit.core.triage.records import Item
from cockpit.core.triage.remarks import verbatim
from cockpit.core.triage.vocabulary import UserMatcher


def registry_to_write(workspace: Workspace) -> Path:
    own = (
        path
        for path in registry_paths(workspace)
        if not workspace.private or path.parent == workspace.private
    )
    return next(own, workspace.notes / "pending-tasks-registry.md")


def _add_line(document: Document, text: str, in_session: bool) -> int:
    """Add an item's line, and return its number."""
    lines = document.lines
    if not lines:
        document.splice(0, 0, ["# Pending tasks"])
    if in_session:
        outline = Outline(document)
        headings, found = outline.headings, outline.sections(PENDING)
        place = next((log.heading for log in outline.sections(BANK_LOG)), len(lines))
    else:
        # A section of its own: the last one of a registry is often the archive.
        headings, place = markdown.headings(lines), len(lines)
        found = markdown.sections(headings, len(lines), "inbox")
    line = f"- [ ] {text}"
    if not found:
        insert_block(document, place, ["## Pending" if in_session else "## Inbox", "", line])
        return lines.index(line, place) + 1
    # Under a subheading it would read as part of that task, or as done.
    below = next((h.line for h in headings if found[0].heading < h.line < found[0].end), found[0].end)
    start, end = markdown.body_span(lines, found[0].heading, below)
    markers = [match for row in lines[start:end] if (match := re.match(r"([-*+] )(\[.\] )?", row))]
    if markers and lines[end - 1].startswith((markers[-1][1], " ", "\t")):
        document.splice(end, end, [line := f"{markers[-1][1]}{'[ ] ' if markers[-1][2] else ''}{text}"])
    else:
        insert_block(document, end, [line])
    return lines.index(line, end) + 1


def _add_to(document: Document, gate: UserMatcher, title: str, added: float, in_session: bool) -> Item:
    """A text that would be taken apart, such as "DONE: check it", is written in backticks."""
    before = document.lines[:], document.ends[:]
    for written in (title, verbatim(title)):
        document.lines, document.ends = before[0][:], before[1][:]
        number = _add_line(document, f"{written} (added {local_day(added)})", in_session)
        item = next((item for item in items_in(document, gate, added) if item.line == number), None)
        if item and item.title == title and item.open and "<!--" not in written.partition("`")[0]:
            return item
    raise FileError(document.path, "an item added here would not be read; is a code fence left open?")


def _checked_title(text: str) -> str:
    title = phrases.as_typed(text)
    if not title:
        raise CockpitError("The item is empty.")
    if len(title) > MAX_LINE // 2:
        raise CockpitError(f"An item is one line of at most {MAX_LINE // 2:,} characters.")
    return title


def add_to_inbox(
    workspace: Workspace, document: Document, text: str, now: float, details: Sequence[str]
) -> None:
    """Add an item to the Inbox of an open registry, with lines of detail indented below it."""
    item = _add_to(document, user_gate(workspace), _checked_title(text), now, in_session=False)
    document.splice(item.line, item.line, [f"  {line}" for line in details])


def add_item(workspace: Workspace, text: str, now: float, session: Session | None = None) -> Item:
    title, gate, added = _checked_title(text), user_gate(workspace), list[Item]()

    def change(document: Document) -> None:
        added.append(_add_to(document, gate, title, now, session is not None))

    edit_document(session.path if session else registry_to_write(workspace), change, create=not session)
    return added[-1]


def move_loops(workspace: Workspace, loops: Sequence[Item], now: float) -> dict[str, Item]:
    """Move open loops to their sessions' Pending sections, since no decision may edit the bank log.

    The items that they became are returned, by the loops' ids.
    """
    sessions, gate, moved = read_sessions(workspace), user_gate(workspace), dict[str, Item]()

    def move(own: list[Item], document: Document) -> None:
        standing = {line.text: line for line in open_loops(parse_session(document), sessions)}
        ids = {}
        for loop in own:
            line = standing.get(loop.lines[0])
            if line is None:
                raise FileError(document.path, f"“{loop.title}” has changed meanwhile; look at it again")
            ids[loop.id] = _add_to(document, gate, loop.title, line.when.ts if line.when else now, True).id
            write_change(document, SETTLED, f"{settling(line.id, line.text)} → moved to Pending", now)
        items = {item.id: item for item in items_in(document, gate, now)}
        moved.update({key: items[new] for key, new in ids.items()})

    for number in dict.fromkeys(loop.session or "" for loop in loops):
        own = {loop.id: loop for loop in loops if loop.session == number}
        edit_document(pick(sessions, number).path, partial(move, [*own.values()]))
    return moved
