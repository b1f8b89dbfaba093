"""Markdown as styled lines, with its lists, tables and code. Whatever is not markdown stays as written."""

import itertools
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cockpit.widgets.spans import Line, Span, fit, width_of, wrap
from cockpit.widgets.syntax import code_lines

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_ROLES = {"strong": "bold", "em": "italic", "s": "struck", "link": "accent", "image": "accent"}
_GAP = 2
_NARROWEST_COLUMN = 12


def _inline(node: SyntaxTreeNode, role: str = "") -> Iterator[Span]:
    """A line break is a span of its own. A link shows where it leads, since its words could mislead."""
    for child in node.children:
        if child.type in ("softbreak", "hardbreak"):
            yield Span("\n")
        elif child.type == "code_inline":
            yield Span(child.content, "info")
        elif child.type == "text":
            yield Span(child.content, role)
        else:
            yield from _inline(child, _ROLES.get(child.type, role))
            address = child.attrs.get("href") or child.attrs.get("src")
            if address and child.markup != "autolink":
                yield Span(f" ({address})", "dim")


def _flowed(node: SyntaxTreeNode, width: int, role: str = "") -> Iterator[Line]:
    for is_break, spans in itertools.groupby(_inline(node, role), lambda span: span.text == "\n"):
        if not is_break:
            yield from wrap(list(spans), width)


def _hung(lead: Span, lines: Iterator[Line]) -> Iterator[Line]:
    yield [lead, *next(lines, [])]
    for line in lines:
        yield [Span(" " * len(lead.text)), *line]


def _list(node: SyntaxTreeNode, width: int) -> Iterator[Line]:
    for item in node.children:
        lead = Span(f"{item.info}. " if node.type == "ordered_list" else "• ", "dim")
        yield from _hung(lead, _blocks(item.children, width - len(lead.text), spaced=False))


def _column_widths(wanted: list[int], width: int) -> list[int]:
    """The widest columns give way first."""
    room = width - _GAP * (len(wanted) - 1)
    most = next((most for most in range(width, 0, -1) if sum(min(w, most) for w in wanted) <= room), 1)
    return [min(one, most) for one in wanted]


def _table(node: SyntaxTreeNode, width: int) -> Iterator[Line]:
    rows = [row.children for part in node.children for row in part.children]
    cells = [[list(_inline(cell, "bold" if cell.type == "th" else "")) for cell in row] for row in rows]
    wanted = [max(1, *map(width_of, column)) for column in zip(*cells, strict=True)]
    widths = _column_widths(wanted, width)
    if (
        any(got < min(want, _NARROWEST_COLUMN) for got, want in zip(widths, wanted, strict=True))
        and cells[1:]
    ):
        yield from _records(cells, width)
        return
    is_right = ["right" in str(cell.attrs.get("style")) for cell in rows[0]]
    for index, row in enumerate(cells):
        wrapped = [list(wrap(cell, size)) for cell, size in zip(row, widths, strict=True)]
        for parts in itertools.zip_longest(*wrapped, fillvalue=()):
            line: list[Span] = []
            for part, size, right in zip(parts, widths, is_right, strict=True):
                padding = Span(" " * (size - width_of(part)) if right else "")
                line += [*fit([padding, *part], size + _GAP)]
            yield line
        if not index:
            yield [Span((" " * _GAP).join("─" * size for size in widths), "faint")]


def _records(cells: Sequence[Sequence[Line]], width: int) -> Iterator[Line]:
    """A table that is too wide becomes a short list for each row."""
    for row in cells[1:]:
        for index, (heading, cell) in enumerate(zip(cells[0], row, strict=True)):
            name = "".join(span.text for span in heading)
            lines = wrap([Span(f"{name}: " if name else "", "dim"), *cell], width - 2, 2)
            yield from _hung(Span("  " if index else "• ", "dim"), lines)


def _block(node: SyntaxTreeNode, width: int) -> Iterator[Line]:
    if node.type == "heading":
        yield from _flowed(node, width, "key")
    elif node.type in ("bullet_list", "ordered_list"):
        yield from _list(node, width)
    elif node.type in ("fence", "code_block"):
        for line in code_lines(node.content.rstrip("\n"), node.info.partition(" ")[0], width - 2):
            yield [Span("▏ ", "faint"), *line]
    elif node.type == "blockquote":
        yield from ([Span("│ ", "dim"), *line] for line in _blocks(node.children, width - 2))
    elif node.type == "table":
        yield from _table(node, width)
    elif node.type == "hr":
        yield [Span("─" * min(width, 20), "faint")]
    else:
        yield from _flowed(node, width)


def _blocks(nodes: Sequence[SyntaxTreeNode], width: int, *, spaced: bool = True) -> Iterator[Line]:
    for index, node in enumerate(nodes):
        if index and spaced and nodes[index - 1].type != "heading":
            yield []
        yield from _block(node, max(4, width))


def markdown_lines(text: str, width: int) -> Iterator[Line]:
    return _blocks(SyntaxTreeNode(_PARSER.parse(text)).children, width)
