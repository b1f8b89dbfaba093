"""The lines of a conversation: words, tool calls, and the rules that mark threads and banks."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from cockpit.agents.blocks import ANSWER, BANK, CALL, LOOKED, NOTE, TYPED, Block
from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.widgets.markdown import markdown_lines
from cockpit.widgets.spans import Line, Span, cell, fit, paragraphs, width_of, wrap
from cockpit.widgets.syntax import chopped

OPEN = "open:"
"""A link that starts so opens or closes the block whose id follows."""
_NAMED_FROM = 72
"""From this width, the margin has room for the speaker's name."""
_GLIMPSE, _LONGEST_TYPED = 6, 16
_DIFF_ROLES = {"+": "ok", "-": "removed", "@": "dim"}


class Entry(NamedTuple):
    """An entry is one block, or a run of reads."""

    blocks: tuple[Block, ...]
    is_spaced: bool = False
    """A blank line comes before it."""
    is_running: bool = False

    @property
    def key(self) -> str:
        return self.blocks[0].id

    @property
    def openable(self) -> list[str]:
        """These are the ids of all that can be opened in it."""
        return [f"{self.key} run", *(block.id for block in self.blocks)]


def _is_read(block: Block) -> bool:
    return block.kind == CALL and block.label in LOOKED and not (block.has_failed or block.is_open)


def entries_of(blocks: Sequence[Block], *, is_working: bool) -> list[Entry]:
    """A call with no result is running only if the thread still works on the turn that made it."""
    turn = max((index for index, block in enumerate(blocks) if block.kind not in (CALL, ANSWER)), default=0)
    entries: list[Entry] = []
    for index, block in enumerate(blocks):
        before = entries[-1].blocks[-1] if entries else None
        if before and _is_read(before) and _is_read(block):
            entries[-1] = entries[-1]._replace(blocks=(*entries[-1].blocks, block))
        else:
            is_spaced = before is not None and (block.kind != CALL or before.kind not in (CALL, ANSWER))
            entries.append(Entry((block,), is_spaced, block.is_open and is_working and index >= turn))
    return entries


def holds(block: Block, words: str) -> bool:
    return words.casefold() in f"{block.label} {block.text}\n{block.output}".casefold()


def _linked(line: Line, key: str) -> Line:
    return [span._replace(link=OPEN + key) for span in line]


def _output(text: str, width: int, *, is_diff: bool = False, role: str = "dim") -> Iterator[Line]:
    for line in text.split("\n"):
        # A progress bar draws itself again after each carriage return.
        shown = line.rstrip("\r").rpartition("\r")[2]
        yield from chopped([Span(shown, _DIFF_ROLES.get(shown[:1], "dim") if is_diff else role)], width)


def _outcome(block: Block, is_running: bool) -> list[Span]:
    if block.has_failed:
        return [Span("  ✗ failed", "alarm")]
    if block.is_open:
        return [Span("  ● running", "ok") if is_running else Span("  no result", "dim")]
    marks = [line[:1] for line in block.output.split("\n")] if block.is_diff else []
    if "+" in marks or "-" in marks:
        return [Span(f"  +{marks.count('+')}", "ok"), Span(f" −{marks.count('-')}", "removed")]
    return []


def _call(block: Block, width: int, opened: Container[str], is_running: bool = False) -> Iterator[Line]:
    is_whole, outcome = block.id in opened, _outcome(block, is_running)
    is_shown = is_whole or (bool(block.output) and (block.has_failed or (is_running and not block.is_diff)))
    lead = [Span("▾ " if is_shown else "▸ ", "dim"), Span(f"{block.label} ", "dim")]
    room = max(4, width - width_of([*lead, *outcome]))
    subject = phrases.shorten(block.text[:1000], room)
    if "/" in block.text and " " not in block.text and len(block.text) > room:
        subject = f"…{block.text[1 - room :]}"
    yield _linked([*lead, Span(cell(subject, room).text.rstrip(), "info"), *outcome], block.id)
    lines: list[Line] = []
    if is_whole:
        if subject != block.text:
            lines += _output(block.text, width - 4, role="info")
        lines += _output(block.output or "(no output)", width - 4, is_diff=block.is_diff, role="")
    elif is_shown:
        last = block.output.split("\n")[-_GLIMPSE - 1 :]
        lines += _output("\n".join(last), width - 4, role="" if block.has_failed else "dim")
        if len(lines) > _GLIMPSE:
            lines[: 1 - _GLIMPSE] = [_linked([Span("… more above", "dim")], block.id)]
    for line in lines:
        yield [Span("  │ ", "faint", OPEN + block.id), *line]


def _reads(entry: Entry, width: int, opened: Container[str]) -> Iterator[Line]:
    first, key = entry.blocks[0], entry.openable[0]
    name = re.split(r"[/\\]", first.text)[-1] if first.label == "Read" else first.text
    lead = Span(f"{'▾' if key in opened else '▸'} {first.label} ", "dim")
    rest = Span(f" and {len(entry.blocks) - 1} more", "dim")
    subject = Span(phrases.shorten(name, max(4, width - width_of([lead, rest]))), "info")
    yield _linked([lead, subject, rest], key)
    if key in opened:
        for block in entry.blocks:
            yield from ([Span("  "), *line] for line in _call(block, width - 2, opened))


def _typed(block: Block, width: int, opened: Container[str]) -> list[Line]:
    lines = list(paragraphs(block.text, width, "accent"))
    if len(lines) <= _LONGEST_TYPED:
        return lines
    if block.id in opened:
        return [*lines, _linked([Span("▴ fewer lines", "dim")], block.id)]
    rest = Span(f"▸ {len(lines) - _LONGEST_TYPED // 2} more lines", "dim")
    return [*lines[: _LONGEST_TYPED // 2], _linked([rest], block.id)]


def _rule(block: Block, width: int, now: float, opened: Container[str]) -> Iterator[Line]:
    is_bank = block.kind == BANK
    when = f" {short(block.ts, now)}" if block.ts else ""
    title = [Span("── ", "faint"), Span(block.label, "ok" if is_bank else "bold"), Span(f"{when} ", "dim")]
    yield [*title, Span("─" * (width - width_of(title)), "faint")]
    if is_bank and block.id in opened:
        yield _linked([Span("▾ The whole entry", "dim")], block.id)
        yield from (
            [Span("  ", "", OPEN + block.id), *line] for line in markdown_lines(block.output, width - 2)
        )
    elif is_bank:
        yield from (_linked(line, block.id) for line in wrap([Span(f"▸ {block.text}", "dim")], width, 2))
    elif block.text:
        yield from paragraphs(f"({block.text})", width, "dim")


def margin_for(width: int) -> int:
    return 8 if width >= _NAMED_FROM else 2


def entry_lines(entry: Entry, width: int, now: float, opened: Container[str]) -> Iterator[Line]:
    block, margin = entry.blocks[0], margin_for(width)
    room, lead = width - margin, Span(" " * margin)
    if entry.is_spaced:
        yield []
    lines: Iterable[Line]
    if block.kind == TYPED:
        lines, lead = _typed(block, room, opened), cell(block.label if margin > 2 else "›", margin, "key")
    elif block.kind == ANSWER:
        lines, lead = (
            markdown_lines(block.text, room),
            cell(block.label if margin > 2 else "●", margin, "bold"),
        )
    elif block.kind == NOTE:
        lines = paragraphs(block.text, room, "alarm" if block.has_failed else "warn")
    elif block.kind == CALL:
        lines = (
            _reads(entry, room, opened) if entry.blocks[1:] else _call(block, room, opened, entry.is_running)
        )
    else:
        yield from _rule(block, width, now, opened)
        return
    for line in lines:
        yield [lead, *line]
        lead = Span(" " * margin)


def with_found(line: Line, words: str) -> Line:
    """This marks the words wherever the line has them, even across its styles."""
    text = "".join(span.text for span in line)
    found = {
        at for match in re.finditer(re.escape(words), text, re.IGNORECASE) for at in range(*match.span())
    }
    if not found:
        return line
    letters = [span._replace(text=letter) for span in line for letter in span.text]
    return [letter._replace(role="found") if at in found else letter for at, letter in enumerate(letters)]


def boxed(title: Line, lines: Iterable[Line], keys: Line, width: int, role: str) -> Iterator[Line]:
    """The lines are to be four cells narrower than the box."""

    def edge(left: str, words: Line, right: str) -> Line:
        inner = [Span(" "), *words, Span(" ")] if words else []
        rule = Span("─" * max(0, width - 3 - width_of(inner)), role)
        return [Span(f"{left}─", role), *fit([*inner, rule], width - 3), Span(right, role)]

    yield edge("╭", title, "╮")
    for line in lines:
        yield [Span("│ ", role), *fit(line, width - 3), Span("│", role)]
    yield edge("╰", keys, "╯")
