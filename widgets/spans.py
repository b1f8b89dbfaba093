"""Styled text without markup. All outside text reaches the screen through here, so it stays text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from cockpit.base.files.phrases import clean


class Span(NamedTuple):
    text: str
    role: str = ""
    link: str = ""
    """What a click on it asks for."""


Line = Sequence[Span]


def one_line(text: str) -> str:
    # Terminals disagree on the width of an emoji that a selector or a joiner modifies.
    return clean(text).replace("\n", " ").replace("\ufe0f", "").replace("\u200d", "")


def width_of(line: Line) -> int:
    return sum(cell_len(one_line(span.text)) for span in line)


def cell(text: object, width: int, role: str = "", *, right: bool = False) -> Span:
    """Exactly `width` cells."""
    return _cell(str(text)[: 4 * max(width, 0) + 100], width, role, right)


# A list that scrolls asks for nearly the same cells again.
@lru_cache(1024)
def _cell(text: str, width: int, role: str, right: bool) -> Span:
    shown = one_line(text)
    spare = width - cell_len(shown)
    if spare < 0:
        return Span(set_cell_size(shown, width - 1) + "…" if width > 0 else "", role)
    return Span(" " * spare + shown if right else shown + " " * spare, role)


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells, cut or padded."""
    kept: list[Span] = []
    for span in line:
        size = width_of([span])
        if size > width:
            return [*kept, span._replace(text=cell(span.text.rstrip(), width).text)]
        kept.append(span)
        width -= size
    return [*kept, Span(" " * width)]


def spread(left: Line, right: Line, width: int) -> Line:
    """`right` at the right edge, or dropped when it does not fit."""
    gap = width - width_of(left) - width_of(right)
    return [*left, Span(" " * gap), *right] if gap > 0 else left


def wrap(line: Line, width: int, indent: int = 0) -> Iterator[Line]:
    """Break at spaces, but not no-break ones; lines after the first start with `indent` cells."""
    indent = min(indent, width // 2)
    current: list[Span] = []
    used = 0
    for span in line:
        for match in re.finditer(r"[\S\xa0]+[^\S\xa0]*|\s+", one_line(span.text)):
            word = match[0]
            room = max(2, width - indent)
            for piece in chop_cells(word, room) if cell_len(word.rstrip()) > room else [word]:
                if used > indent and used + cell_len(piece.rstrip()) > width:
                    yield current
                    current, used = [Span(" " * indent)], indent
                if current and current[-1][1:] == span[1:]:
                    current[-1] = span._replace(text=current[-1].text + piece)
                else:
                    current.append(span._replace(text=piece))
                used += cell_len(piece)
    yield current


def paragraphs(text: str, width: int, role: str = "") -> Iterator[Line]:
    for line in text.split("\n"):
        yield from wrap([Span(line, role)], width)


def prose(text: str, width: int, role: str = "") -> Iterator[Line]:
    """Markdown as it is comfortable to read: bold, code and bullets, and all else as written."""
    fenced = False
    for line in text.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            yield from wrap([Span("  " + line, "info")], width, 4)
        elif heading := re.match(r"#{1,6} +(.*)", line):
            yield from wrap([Span(heading[1], "bold")], width)
        else:
            bullet = re.match(r"( *)(?:[-*+]|(\d{1,3}[.)])) +", line)
            spans = [Span(f"{bullet[1]}{bullet[2] or '•'} ", "dim")] if bullet else []
            indent = len(spans[0].text) if bullet else 0
            parts = re.split(r"\*\*([^*]+)\*\*|`([^`]+)`", line[bullet.end() :] if bullet else line)
            spans += [Span(part, (role, "bold", "info")[i % 3]) for i, part in enumerate(parts) if part]
            yield from wrap(spans, width, indent)
