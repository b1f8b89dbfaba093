"""A note as it is read, with links that can be clicked."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.files import phrases
from cockpit.features.memory.links import Link
from cockpit.features.memory.notes import Note
from cockpit.widgets.spans import Line, Span, cell, paragraphs, prose, width_of, wrap

_NEW_BLOCK = re.compile(r"\s*(?:$|[-*+] |\d+[.)] |[#>|@⚠🔓]|---|\*\*[^*]+:\*\*)")
_STAND_IN = 0xF0000
"""The start of a private-use plane."""
_RUNS = re.compile("([\U000f0000-\U0010ffff])\\1*|[^\U000f0000-\U0010ffff]+")


def note_text(
    note: Note, links: Sequence[tuple[Link, Path | None]], line: int | None, width: int, remark: str = ""
) -> Iterator[Line]:
    """The body, or the file from just above `line`. A link carries its place in `links`."""
    if remark:
        yield from paragraphs(remark, width, "warn")
    elif note.unreadable:
        yield from paragraphs(f"This cannot be read: {note.unreadable}.", width, "warn")
    start = note.start
    if line:
        start = max(0, line - 3) if line > note.start else 0
    if start and line:
        yield [Span(f"… {phrases.count(start, 'line')} above", "dim", "top:all")]
    elif not line and note.field("description"):
        yield from paragraphs(note.field("description"), width, "dim")
    by_line: dict[int, list[int]] = {}
    for number, (link, _) in enumerate(links):
        by_line.setdefault(link.line, []).append(number)
    for rows in _paragraphs(note, start, line):
        if rows[0] in note.hidden or rows[0] < note.start:
            drawn = wrap([Span(note.lines[rows[0]], "dim" if rows[0] < note.start else "info")], width - 1, 2)
        else:
            text, placed = "", []
            for index in rows:
                words = note.lines[index].lstrip() if text else note.lines[index]
                shift = len(text) + len(words) - len(note.lines[index])
                for number in by_line.get(index + 1, []):
                    link, target = links[number]
                    placed.append(
                        (number, replace(link, start=link.start + shift, end=link.end + shift), target)
                    )
                text += words + " "
            drawn = _linked(text.rstrip(), placed, width - 1)
        yield from ([Span("▌" if rows[0] + 1 == line else " ", "warn"), *row] for row in drawn)


def _paragraphs(note: Note, start: int, marked: int | None) -> Iterator[list[int]]:
    """Lines that their author wrapped by hand belong together. The marked line stands alone."""
    rows: list[int] = []
    for index in range(start, len(note.lines)):
        apart = index <= note.start or {index, index - 1} & note.hidden or marked in (index, index + 1)
        if rows and (apart or len(note.lines[index - 1]) < 60 or _NEW_BLOCK.match(note.lines[index])):
            yield rows
            rows = []
        rows.append(index)
    yield from [rows] if rows else []


def _linked(text: str, links: list[tuple[int, Link, Path | None]], width: int) -> Iterator[Line]:
    """Each link is wrapped as a run of stand-in characters of its label's width, and put back afterwards."""
    if not links or max(text) >= chr(_STAND_IN):
        yield from prose(text, width)
        return
    labels = {}
    for number, link, target in reversed(links):
        label = cell(
            link.label.strip("`"), min(width_of([Span(link.label.strip("`"))]), max(2, width - 6))
        ).text
        span = Span(label, "accent" if target else "alarm", f"link:{number}")
        if link.end > link.start and number < 0xFFFE:
            labels[mark := chr(_STAND_IN + number)] = span
            text = text[: link.start] + mark * width_of([span]) + text[link.end :]
    for row in prose(text, width):
        runs = ((span, run[0]) for span in row for run in _RUNS.finditer(span.text))
        yield [
            labels.pop(run[0], Span("")) if ord(run[0]) >= _STAND_IN else span._replace(text=run)
            for span, run in runs
        ]
