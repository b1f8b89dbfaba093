"""A row's heading and its bank log. The log is written lazily, so it costs only what is on screen."""

from collections.abc import Iterable, Iterator, Sequence

from cockpit.agents.registry import unusual_title
from cockpit.agents.transcript import Said
from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.base.files.paths import relative
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words, unbanked_amount, unbanked_words
from cockpit.core.sessions.pointer import pointer_age
from cockpit.tui.views.sessions import context_span, state_span
from cockpit.widgets.spans import Line, Span, cell, prose, width_of, wrap

_LABEL = 10


def _facts(board: Board, row: BoardRow) -> Iterator[Span]:
    """The facts that matter most come first, since the last give way in a narrow pane."""
    state, place = state_span(row), row.place
    since = f" {phrases.span(board.now - row.state.since)}" if row.process and row.state.since else ""
    yield state._replace(text=state.text.removeprefix("· ") + since, link="evidence")
    if row.session is None:
        yield Span("unfiled", "dim", "file")
    if place and place.is_gone:
        yield Span("its folder is gone", "warn")
    yield context_span(row)
    yield Span(unusual_title(row.agent), "dim")
    if place and place.branch and place.is_worktree:
        yield Span(f"⎇ {place.branch.removeprefix('worktree-')}", "info")
    if row.session and row.unbanked:
        yield Span(f"{unbanked_amount(row)} unbanked", "dim", "diff")
    if row.fanout:
        yield Span(f"{phrases.count(row.fanout, 'subagent')} today", "dim", "fanout")


def _tab_bar(tabs: Sequence[tuple[str, int]], current: str, width: int) -> Line:
    for gap, letters, is_counted in ((2, None, True), (1, None, True), (1, None, False), (1, 4, False)):
        line: list[Span] = []
        for name, number in tabs:
            text = name if name == current else name[:letters]
            text += f" {number}" if number and is_counted else ""
            line += [
                Span(" " * gap if line else " "),
                Span(text, "tab" if name == current else "dim", f"tab:{name}"),
            ]
        if width_of(line) <= width:
            break
    return [*line, Span(" " + "─" * (width - width_of(line) - 2), "faint")]


def heading(
    board: Board, row: BoardRow, tabs: Sequence[tuple[str, int]], current: str, width: int
) -> list[Line]:
    """This gives three lines: how the row stands, what its session is to do next, and the tabs."""
    room = min(phrases.cells(row.short_label), max(12, width - 16))
    title = [Span(f" {cell(row.short_label, room).text.rstrip()}", "bold")]
    for fact in _facts(board, row):
        if fact.text and width_of([*title, fact]) + 3 <= width:
            title += [Span(" · ", "faint"), fact]
    pointer = row.session and (row.session.pointer or row.session.last_touch)
    aim = [Span(f" Next: {phrases.shorten(pointer[:1000], width)}", "dim", "tab:Banks")] if pointer else []
    return [title, aim, _tab_bar(tabs, current, width)]


def _field(label: str, lines: Iterable[Line]) -> Iterator[Line]:
    for index, line in enumerate(filter(None, lines)):
        yield [cell("" if index else label, _LABEL, "dim"), *line]


def _summary(board: Board, row: BoardRow, room: int) -> Iterator[Line]:
    session, place = row.session, row.place
    if session is None:
        return
    yield from _field("Next", prose(session.pointer or "No next step noted yet; a bank records one.", room))
    if age := pointer_age(session):
        yield from _field("", prose(f"({age})", room, "dim"))
    if session.objective:
        yield from _field("Objective", prose(session.objective, room))
    if session.inherited_from:
        yield from _field("", prose(f"Inherited from session {session.inherited_from}.", room, "dim"))
    if place and (place.branch or place.is_worktree):
        branch = Span(f"⎇ {place.branch} " if place.branch else "", "info")
        folder = Span(f"in {relative(place.cwd, board.root)}" if place.is_worktree else "", "dim")
        yield from _field("Where", wrap([branch, folder], room))
    if row.context:
        yield from _field("Context", wrap([Span(context_words(row.context))], room))
    if row.thread:
        bank = session.last_bank
        ago = f" since the bank {phrases.span(board.now - bank.when.ts)} ago" if bank and bank.when else ""
        yield from _field("Unbanked", wrap([Span(unbanked_words(row)), Span(ago, "dim")], room))
    if row.unbanked and row.unbanked.files:
        yield from _field("", wrap([Span(", ".join(row.unbanked.files), "info")], room))


def banks(board: Board, row: BoardRow, width: int) -> Iterator[Line]:
    yield from _summary(board, row, width - _LABEL)
    entries = row.session.banks if row.session else ()
    for entry in reversed(entries):
        when = short(entry.when.ts, timed=entry.when.timed) if entry.when else "undated"
        title = "" if entry.heading.lower().startswith("bank entry") and entry.when else f"  {entry.heading}"
        yield []
        yield from wrap([Span(when, "key"), Span(title, "dim")], width)
        yield from prose(entry.body, width)
    if not entries:
        yield from ([], [Span("No bank yet.", "dim")])


def exchange_lines(said: Sequence[Said], width: int, found: str = "") -> Iterator[Line]:
    """Around words that were `found`, the others are cut short so that these are in sight."""
    for turn in said:
        yield [Span(turn.who, "key"), Span(f"  {short(turn.ts) if turn.ts else ''}", "dim")]
        if found and found not in turn.text:
            yield from prose(phrases.shorten(turn.text, 400), width, "dim")
        else:
            start = turn.text.index(found)
            yield from prose(f"… {turn.text[start:]}" if start else turn.text, width)
        yield []
