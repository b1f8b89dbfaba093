"""The tab bar, the alert strip and the key bar."""

from collections.abc import Collection, Mapping, Sequence

from cockpit.base.files import phrases
from cockpit.core.actions.catalog import BY_ID, PAGES
from cockpit.core.board.advice import URGENT, Advice, advice
from cockpit.core.board.records import Board
from cockpit.widgets.dialog import key_name
from cockpit.widgets.spans import Line, Span, cell, spread, width_of

_MARKS = {"needs-you": ("▲", "alarm"), "critical": ("!", "alarm"), "error": ("✗", "alarm")}


def _tabs(named: Collection[str], current: str, keys: Mapping[str, str]) -> list[Span]:
    spans: list[Span] = []
    after_name = False
    for page, name in PAGES.items():
        gap = Span("  " if spans and (after_name or page in named) else " ")
        after_name = page in named
        if page in named:
            spans += [gap, Span(name, "tab" if page == current else "dim", page)]
        else:
            spans += [gap, Span(keys[page] if len(keys[page]) == 1 else "·", "accent", page)]
    return spans


def tab_bar(board: Board, current: str, demo: bool, keys: Mapping[str, str], width: int) -> Line:
    """Every page has a place. The last ones shrink to their keys, but never the current one."""
    order, name = list(PAGES), Span(f" {phrases.shorten(board.root.name, 20)}  ", "bold")
    if width_of(line := [name, *_tabs(order, current, keys)]) <= width:
        return spread(line, [Span("demo ", "warn")] if demo else [], width)
    for count in range(len(order), -1, -1):
        if width_of(line := _tabs({current, *order[:count]}, current, keys)) < width:
            return line
    place = Span(f" {order.index(current) + 1}/{len(order)}", "dim")
    return [Span(" "), Span(PAGES[current], "tab", current), place]


def _alert(piece: Advice, name_width: int) -> Span:
    row = piece.row
    mark, role = _MARKS.get(piece.kind, ("!", "warn"))
    name = phrases.shorten(row.name, name_width or 12) if name_width or not row.id else ""
    return Span(f" {mark} {f'{row.id} {name}'.strip()} {piece.headline}  ", role, f"row:{row.key}")


def waits_words(count: int) -> str:
    return f"{count} {'waits' if count == 1 else 'wait'} on you"


def _calm(board: Board, width: int) -> Line:
    done, gated = sum(row.unread for row in board.rows), sum("gated" in p.flags for p in board.open_items)
    line = [Span(" No thread needs you." if gated else " Nothing needs you.", "dim")]
    more = [Span(f" {done} finished.", "info", "next")] if done else []
    more += [Span(f" {phrases.count(gated, 'item')} to decide.", "dim", "packet")] if gated else []
    for span in more:
        line += [span] if width_of([*line, span]) <= width else []
    return line


def alert_strip(board: Board, snoozed: Mapping[str, float], keys: Mapping[str, str], width: int) -> Line:
    if board.partial:
        return [Span(" Reading…", "dim")]
    pieces = [p for p in advice(board) if p.kind in URGENT and snoozed.get(p.row.owner, 0) <= board.now]
    for name_width in (20, 10, 0):
        notes = [_alert(piece, name_width) for piece in pieces]
        if width_of(notes[:2]) + 4 <= width:
            break
    if lost := [row for row in board.rows if row.interrupted]:
        at_risk = sum(bool(row.unbanked) for row in lost)
        work = f", {at_risk} with unbanked work" if at_risk and width >= 64 else ""
        text = (
            f" ↺ {phrases.count(len(lost), 'session')} cut off{work}: {key_name(keys['restore'])} restores  "
        )
        notes.insert(sum(piece.kind == "needs-you" for piece in pieces), Span(text, "warn", "restore"))
    if board.problems:
        notes.append(Span(f" ✗ {phrases.count(len(board.problems), 'file problem')}  ", "warn", "brief"))
    if not notes:
        return _calm(board, width)
    shown = len(notes)
    while shown > 1 and width_of(notes[:shown]) + 4 * (shown < len(notes)) > width:
        shown -= 1
    if shown == len(notes):
        return notes
    first = notes[0] if width_of(notes[:1]) <= width - 4 else cell(notes[0].text, width - 4, notes[0].role)
    return [
        first._replace(link=notes[0].link),
        *notes[1:shown],
        Span(f" +{len(notes) - shown}", "dim", "brief"),
    ]


def key_bar(names: Sequence[str], keys: Mapping[str, str], width: int, enter: str = "go") -> Line:
    """As many of the page's keys as fit, with Ask first and help always last."""

    def hint(name: str) -> list[Span]:
        label = enter if name == "go" else BY_ID[name].label
        return (
            [Span(f" {key_name(keys[name])}", "key", name), Span(f" {label} ", "dim", name)]
            if keys[name]
            else []
        )

    line = hint("dock")
    for name in names:
        if width_of([*line, *hint(name), *hint("help")]) <= width:
            line += hint(name)
    return [*line, *hint("help")]
