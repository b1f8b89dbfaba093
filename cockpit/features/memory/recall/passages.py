"""This module cuts markdown into passages small enough to rank, and to show, on their own."""

import re
from collections.abc import Iterator, Sequence

from cockpit.base.files import markdown
from cockpit.base.search.index import Passage
from cockpit.features.memory.notes import Note

SIZE = 700
"""A passage has about this many characters: most of what the embedding model reads, and few enough to quote.
"""
_BLOCK_START = re.compile(r"[-*+|] |\d+[.)] |\*\*|$")


def pieces(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[int, str]]:
    """Yield each piece's line number and text. Cuts fall between paragraphs or items if they can."""
    first, size = start, 0
    for index in range(start, end + 1):
        full = index == end or size + len(lines[index]) > SIZE * (
            1 if _BLOCK_START.match(lines[index]) else 2
        )
        if full:
            top, bottom = markdown.body_span(lines, first, index)
            text = "\n".join(lines[top:bottom])
            while text:
                cut = len(text) if len(text) <= 3 * SIZE else text.rfind(" ", SIZE, 2 * SIZE) + 1 or 2 * SIZE
                yield top + 1, text[:cut]
                text = text[cut:]
            first, size = index, 0
        size += len(lines[index]) + 1 if index < end else 0


def note_passages(note: Note, kind: str, *, split_at: int = 0) -> Iterator[Passage]:
    """The passages of a note are its description, and then its text by heading.

    With `split_at`, each heading of that level starts a result of its own, as the entries of a log do.
    """
    ts, retires = int(note.written or 0), "\n".join(note.retires)
    return (passage._replace(ts=ts, retires=retires) for passage in _cut(note, kind, split_at))


def _cut(note: Note, kind: str, split_at: int) -> Iterator[Passage]:
    if described := note.field("description"):
        yield Passage(kind, 1, 1, note.title, "", described)
    anchor, title = 1, note.title
    headings = [markdown.Heading(note.start - 1, 1, ""), *note.headings]
    for heading, end in zip(headings, [*(h.line for h in note.headings), len(note.lines)], strict=True):
        name = markdown.unformatted(heading.title)
        if heading.level == split_at:
            anchor, title = heading.line + 1, f"{note.title}: {name}" if kind == "digest" else name
        found = list(pieces(note.lines, heading.line + 1, end))
        for line, text in found or ([(heading.line + 1, name)] if name and name != note.title else []):
            yield Passage(kind, anchor, line, title, "" if name in title else name, text)
    if not note.unreadable and note.body in ("", f"# {note.title}") and not described:
        yield Passage(kind, 1, 1, note.title, "", note.title)
