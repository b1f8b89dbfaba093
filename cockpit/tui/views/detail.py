"""Everything about one row. Written lazily, so that a long bank log costs only what is on screen."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from cockpit.agents.registry import unusual_title
from cockpit.agents.transcript import Said
from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.base.files.paths import relative
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words, unbanked_words
from cockpit.core.sessions.pointer import pointer_age
from cockpit.tui.views.lists import pending_line
from cockpit.tui.views.request import reply_lines, request_lines
from cockpit.tui.views.sessions import LEVEL_ROLES, state_span
from cockpit.widgets.spans import Line, Span, cell, prose, wrap

TABS = ("Bank log", "Pending", "Threads", "Last said", "Changes", "Standing")
_STARTING = "if this lasts, it is asking something in its terminal"
_LABEL = 10
_CLIPPED = 3


def _field(label: str, lines: Iterator[Line], full: bool = True) -> Iterator[Line]:
    shown = list(itertools.islice(filter(None, lines), None if full else _CLIPPED + 1))
    if not full and len(shown) > _CLIPPED:
        shown[_CLIPPED:] = [[Span("… (v shows all)", "dim", "view")]]
    for index, line in enumerate(shown):
        yield [cell("" if index else label, _LABEL, "dim"), *line]


def _summary(board: Board, row: BoardRow, width: int, full: bool) -> Iterator[Line]:
    session, room = row.session, width - _LABEL
    if row.request:
        yield from request_lines(row.request, width)
        yield [Span(f"{phrases.count(len(row.requests) - 1, 'more request')} behind it", "dim")] * bool(
            row.requests[1:]
        )
    elif row.question:
        yield from wrap([Span("Seems to ask: ", "warn"), Span(row.question, "bold")], width)
    yield from reply_lines(row.replies, width)
    for problem in row.problems:
        spot = relative(problem.path, board.root) + (f":{problem.line}" if problem.line else "")
        yield from wrap([Span(f"✗ {problem.message}", "alarm"), Span(f" ({spot})", "dim")], width, 2)
    if session is None:
        yield from wrap(
            [Span("This thread is in no session. Press "), Span("f", "key", "file"), Span(" to file it.")],
            width,
        )
    elif not session.unreadable:
        pointer = session.pointer or session.last_touch
        yield from _field(
            "Next",
            prose(pointer or "No next step noted yet; a bank records one.", room, "" if pointer else "dim"),
            full,
        )
        if age := pointer_age(session):
            yield from _field("", prose(f"({age})", room, "dim"))
    if row.process or row.error:
        state = row.state
        since = f" for {phrases.span(board.now - state.since)}" if state.since else ""
        notes = "; ".join(filter(None, (state.reason.replace("starting", _STARTING), row.error)))
        yield from _field(
            "State", wrap([state_span(row), Span(since + (f": {notes}" if notes else ""))], room)
        )
    agent = unusual_title(row.agent)
    if (place := row.place) and (place.branch or place.is_worktree or agent):
        where = [
            Span(f"{agent} · " if agent else ""),
            Span(f"⎇ {place.branch} " * bool(place.branch), "info"),
        ]
        folder = (
            f"in {relative(place.cwd, board.root)}" * place.is_worktree + ", which is gone" * place.is_gone
        )
        yield from _field("Where", wrap([*where, Span(folder, "warn" if place.is_gone else "dim")], room))
    if row.context:
        role = LEVEL_ROLES[row.level] if row.level != "ok" else ""
        yield from _field("Context", wrap([Span(context_words(row.context), role)], room))
    if row.thread:
        bank = session.last_bank if session else None
        ago = f" since the bank {phrases.span(board.now - bank.when.ts)} ago" if bank and bank.when else ""
        yield from _field("Unbanked", wrap([Span(unbanked_words(row)), Span(ago, "dim")], room))
        if row.unbanked and row.unbanked.files:
            yield from _field("", wrap([Span(", ".join(row.unbanked.files), "info")], room), full)
    if session and session.objective:
        yield from _field("Objective", prose(session.objective, room), full)
    if full and session and session.inherited_from:
        yield from _field("", prose(f"Inherited from session {session.inherited_from}.", room, "dim"), full)


def _bank_log(row: BoardRow, width: int) -> Iterator[Line]:
    banks = row.session.banks if row.session else ()
    for entry in reversed(banks):
        when = short(entry.when.ts, timed=entry.when.timed) if entry.when else "undated"
        title = "" if entry.heading.lower().startswith("bank entry") and entry.when else f"  {entry.heading}"
        yield from wrap([Span(when, "key"), Span(title, "dim")], width)
        yield from prose(entry.body, width)
        yield []
    if not banks:
        yield from prose("No bank yet.", width, "dim")


def _threads(board: Board, row: BoardRow, width: int) -> Iterator[Line]:
    for thread in reversed(row.threads):
        current = row.thread is not None and thread.id == row.thread.id
        word, role = ("live", "ok") if thread.live else ("", "") if thread.path else ("expired", "warn")
        yield [
            Span(f"{thread.id if width >= 68 else thread.id[:8]}  ", "bold" if current else ""),
            Span(f"{short(thread.last_active)}  " if thread.last_active else "", "dim"),
            Span(f"{word} " if word else "", role),
            Span("current" * current, "dim"),
        ]
    if not row.threads:
        yield from prose("Not started yet. Enter starts its first thread.", width, "dim")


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


def last_said(said: list[Said] | None, width: int) -> Iterator[Line]:
    yield from exchange_lines(said or (), width)
    if not said:
        yield from prose(
            "Reading…" if said is None else "Nothing, or its transcript has expired.", width, "dim"
        )


def detail(
    board: Board, row: BoardRow, tab: int, read: Callable[[int], Iterable[Line]], width: int, *, full: bool
) -> Iterator[Line]:
    """`read` writes the tabs that need more than the board holds."""
    yield from _summary(board, row, width, full)
    if row.session and row.session.unreadable:
        yield from ([], [Span("e", "key", "edit"), Span(" opens it in your editor.", "dim")])
        return
    pending = [p for p in board.pending if p.item.open and row.id and p.item.session == row.id]
    counts = (len(row.session.banks) if row.session else 0, len(pending), len(row.threads), 0, 0, 0)
    names = TABS if width >= 68 else ("Banks", "Pending", "Threads", "Said", "Changes", "Standing")
    tabs: list[Span] = []
    for index, (name, number) in enumerate(zip(names, counts, strict=True)):
        text = f"{name} {number}" if number and width >= 56 else name
        tabs += [Span(text, "tab" if index == tab else "dim", f"tab:{index}"), Span("  ")]
    yield from ([], *wrap(tabs, width), [Span("─" * width, "faint")])
    if tab == 0:
        yield from _bank_log(row, width)
    elif tab == 1:
        yield from (pending_line(item, width, session=False) for item in pending)
        yield from () if pending else prose("Nothing is pending.", width, "dim")
    elif tab == 2:
        yield from _threads(board, row, width)
    else:
        yield from read(width)
