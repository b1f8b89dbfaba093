"""Code in syntax colours, and text that is cut at the edge of a pane but never reflowed."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells

from cockpit.widgets.spans import Line, Span, one_line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_ROLES = {"Keyword": "accent", "Comment": "dim", "String": "warn", "Number": "info", "Function": "info"}
_ROLES |= {"Class": "info", "Tag": "accent", "Heading": "bold", "Subheading": "bold"}
_ROLES |= {"Inserted": "ok", "Deleted": "alarm"}
_LONGEST_COLOURED = 6000


@lru_cache(64)
def _lexer_named(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking for an unknown name would search every installed package for a plugin.
    is_known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language, stripnl=False) if is_known else None


def coloured(text: str, lexer: "Lexer | None") -> list[Line]:
    """This gives one line for each of the text's."""
    lines: list[list[Span]] = [[]]
    for kind, word in lexer.get_tokens(text) if lexer else [((), text + "\n")]:
        role = next((_ROLES[part] for part in kind if part in _ROLES), "")
        first, *others = word.split("\n")
        lines[-1].append(Span(first, role))
        lines += [[Span(other, role)] for other in others]
    return list(lines[:-1] or lines)


def chopped(line: Line, width: int) -> Iterator[Line]:
    """This breaks a line exactly at the edge, and keeps every space."""
    width = max(2, width)
    current: list[Span] = []
    room = width
    for span in line:
        text = one_line(span.text)
        if cell_len(text) > room:
            head = chop_cells(text, room)[0] if room > 1 else ""
            yield [*current, span._replace(text=head)]
            *whole, text = chop_cells(text[len(head) :], width)
            yield from ([span._replace(text=piece)] for piece in whole)
            current, room = [], width
        current.append(span._replace(text=text))
        room -= cell_len(text)
    yield current


def code_lines(code: str, language: str, width: int) -> Iterator[Line]:
    lexer = _lexer_named(language.lower()) if language and len(code) <= _LONGEST_COLOURED else None
    for line in coloured(code, lexer):
        yield from chopped(line, width)
