"""A session's changed files, and their lines in syntax colours."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from cockpit.widgets.spans import Line, Span, cell, prose
from cockpit.widgets.syntax import coloured

if TYPE_CHECKING:
    from pygments.lexer import Lexer

    from cockpit.base.workspace.diffs import DiffLine
    from cockpit.core.review.changes import Changes

_MARKS = {"+": "ok", "-": "alarm"}


@lru_cache(512)
def lexer_for(name: str) -> "Lexer | None":
    """Slow the first time, so whoever reads the lines asks for it too."""
    from pygments.lexers import find_lexer_class_for_filename

    kind = find_lexer_class_for_filename(name)
    return kind(stripnl=False, ensurenl=True) if kind else None


@lru_cache(1024)
def _coloured(name: str, text: str) -> Line:
    """Each line on its own, so that only what is on screen costs anything."""
    return coloured(text, lexer_for(name))[0]


def diff_line(line: "DiffLine", comment: str = "", start: int = 0) -> Line:
    """Draw a line of a diff from column `start` on."""
    noted = Span("✎" if comment else " ", "warn")
    if not line.mark:
        return [noted, Span(line.text, "key")]
    if line.mark == "@":
        return [noted, Span(f"      {line.text[:300]}", "dim")]
    text, role = line.text.removesuffix("\r")[start : start + 300], _MARKS.get(line.mark, "dim")
    number = cell(f"{line.number} {line.mark}", 8, role, right=True)
    return [noted, number, Span(" "), *_coloured(line.path.rpartition("/")[2], text)]


def changes_tab(
    changes: "Changes", lines: "list[DiffLine]", facts: list[str], key: str, width: int
) -> Iterator[Line]:
    for fact in facts:
        yield from prose(fact, width, "info")
    if not changes.files:
        yield from prose(f"There is nothing to review {changes.scope}.", width, "dim")
        return
    yield [
        Span(f"Changed {changes.scope}. ", "dim"),
        Span(key, "key", "changes"),
        Span(" to review", "dim"),
    ]
    for file in changes.files:
        counts = [Span(f" +{file.added}", "ok"), Span(f" −{file.removed}", "alarm")]
        guess = Span("  a guess from its commands" if file.path in changes.guessed else "", "dim")
        yield [Span(file.path), *([Span("  not shown", "dim")] if file.added is None else counts), guess]
    for line in lines:
        yield from [diff_line(line)] if line.mark else ([], diff_line(line))
