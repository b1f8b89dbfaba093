"""Writing a bank entry into a session file."""

import re

from cockpit.base.files import markdown
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import shorten
from cockpit.base.files.text import Document
from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.entry_parts import read_entry
from cockpit.core.sessions.header_edits import add_thread, set_fields
from cockpit.core.sessions.reader import BANK_LOG, POINTER, Outline
from cockpit.core.sessions.records import Session


def insert_block(document: Document, index: int, block: list[str]) -> None:
    """Insert lines with a blank one on each side, where there is none already."""
    before = [""] if index and document.lines[index - 1].strip() else []
    after = [""] if index < len(document.lines) and document.lines[index].strip() else []
    document.splice(index, index, before + block + after)


def _bodies(outline: Outline) -> list[str]:
    return [markdown.body_text(outline.lines, heading.line + 1, end) for heading, end in outline.entries()]


def _pointer_end(lines: list[str], section: markdown.Section) -> int:
    """A bank displaces the pointer's own text only, never what could be another part of the file."""
    start = end = section.heading + 1
    while end < section.end and not re.match(r"#{1,3} ", lines[end]):
        if markdown.is_underlined(lines, end) and any(lines[start:end]):
            break
        end += 1
    while True:
        hidden, unclosed = markdown.scan_blocks(lines[start:end])
        if not unclosed:
            return end
        shown = (i for i in range(start, end) if i - start not in hidden)
        end = next((i for i in shown if markdown.opener_of(lines[i]) in unclosed), end - 1)


def _set_pointer(document: Document, text: str) -> str:
    """Set the resume pointer, and return the hand-written text that this displaced, if any."""
    outline = Outline(document)
    found = outline.sections(POINTER)
    if not found:
        first = next((h.line for h in outline.headings if h.level == 2), len(document.lines))
        insert_block(document, first, ["## NEXT-SESSION RESUME", "", *text.split("\n")])
        return ""
    start, end = markdown.body_span(
        document.lines, found[0].heading + 1, _pointer_end(document.lines, found[0])
    )
    old = "\n".join(document.lines[start:end])
    # Before the edit, which moves the lines that the outline points at.
    recorded = old.strip() == text or any(
        old.strip() == read_entry(body).next_action for body in _bodies(outline)[::-1]
    )
    if old:
        document.splice(start, end, text.split("\n"))
    else:
        insert_block(document, start, text.split("\n"))
    return "" if recorded else old


def append_entry(document: Document, block: list[str]) -> None:
    earlier = _bodies(Outline(document))
    if logs := Outline(document).sections(BANK_LOG):
        insert_block(document, markdown.body_span(document.lines, logs[-1].heading, logs[-1].end)[1], block)
    else:
        insert_block(document, len(document.lines), ["## Bank log", "", *block])
    _check(document, [*earlier, markdown.body_text(block, 1, len(block))])


def _check(document: Document, bodies: list[str]) -> None:
    if _bodies(Outline(document)) != bodies:
        raise FileError(
            document.path, "a code fence or comment in it is never closed, and would hide the entry"
        )


def add_entry(document: Document, session: Session, draft: Draft, thread: str | None, now: float) -> None:
    """Append the entry, and bring the pointer and the header in line with it."""
    earlier = _bodies(Outline(document))
    displaced = _set_pointer(document, draft.next_action) if draft.next_action else ""
    block = [f"### Bank entry — {minute(now)}", *draft.body(displaced)]
    append_entry(document, block)
    set_fields(document, session, last_updated=minute(now), last_touch=shorten(draft.summary, 200))
    if thread:
        add_thread(document, session, thread, "bank", now)
    _check(document, [*earlier, markdown.body_text(block, 1, len(block))])
