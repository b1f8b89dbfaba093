"""The daily digest: one file for each local day, with a section for each session."""

import re
from collections.abc import Sequence
from pathlib import Path

from cockpit.base.files import markdown
from cockpit.base.files.dates import local_day, short
from cockpit.base.files.phrases import shorten
from cockpit.base.files.text import Document, edit_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bank_log import insert_block
from cockpit.core.sessions.entry_parts import read_entry
from cockpit.core.sessions.records import Session

_PARTS = ("Banked", "Skills used", "Unresolved", "Feedback", "Next action")


def digest_path(workspace: Workspace, now: float) -> Path:
    return workspace.path(workspace.config.daily_folder) / f"{local_day(now)}.md"


def _add(document: Document, session: Session, part: str, items: Sequence[str]) -> None:
    """Add the bullets that the part lacks. Only an outdated next action is ever replaced."""
    lines = document.lines
    # The name is required: other tools number a day's conversations as "## Session 1".
    title = re.compile(rf"session 0*{session.id}\s*[—–:-]", re.IGNORECASE)
    tops = [heading for heading in markdown.headings(lines) if heading.level <= 2]
    start = next((heading.line for heading in tops if title.match(heading.title)), None)
    if start is None:
        insert_block(document, len(lines), [f"## Session {session.id} — {shorten(session.name, 200)}"])
        start = len(lines) - 1
    end = next((heading.line for heading in tops if heading.line > start), len(lines))
    end = markdown.body_span(lines, start, end)[1]
    label = next((i for i in range(start, end) if lines[i].strip() == f"**{part}**"), None)
    bullets = list(dict.fromkeys(f"- {shorten(item, 2000)}" for item in items))
    if label is None:
        if bullets:
            insert_block(document, end, [f"**{part}**", *bullets])
        return
    stop = next((i for i in range(label + 1, end) if not lines[i].strip()), end)
    if part == "Next action" and stop == label + 2 and bullets:
        earlier = (markdown.first_line(read_entry(entry.body).next_action) for entry in session.banks)
        if lines[label + 1] in (f"- {shorten(text, 2000)}" for text in earlier):
            lines[label + 1] = bullets[0]
    document.splice(stop, stop, [bullet for bullet in bullets if bullet not in lines[label:stop]])


def write_digest(
    workspace: Workspace,
    session: Session,
    now: float,
    *,
    skills: Sequence[str],
    unresolved: Sequence[str],
    feedback: str,
) -> Path:
    today = [(e.when, e.summary) for e in session.banks if e.when and local_day(e.when.ts) == local_day(now)]
    banked = [f"{short(when.ts, now)} {summary}" if when.timed else summary for when, summary in today]
    contents = (banked, skills, unresolved, [feedback], [markdown.first_line(session.pointer)])

    def change(document: Document) -> None:
        if not document.lines:
            document.splice(0, 0, [f"# {local_day(now)}"])
        for part, items in zip(_PARTS, contents, strict=True):
            _add(document, session, part, [item for item in items if item.strip()])

    path = digest_path(workspace, now)
    edit_document(path, change, create=True)
    return path
