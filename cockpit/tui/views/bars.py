"""The names of the screens and of their parts, the alert strip and the key bar."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from cockpit.base.files import phrases
from cockpit.core.board.advice import URGENT, Advice, advice
from cockpit.core.board.records import TO_REVIEW, Board, BoardRow
from cockpit.features.catalog import BY_ID, PAGES, SCREENS
from cockpit.features.record import CARDS
from cockpit.widgets.dialog import key_name
from cockpit.widgets.spans import Line, Span, cell, spread, width_of

if TYPE_CHECKING:
    from cockpit.core.actions.findings import Finding

_MARKS = {"needs-you": ("▲", "alarm"), "critical": ("!", "alarm"), "error": ("✗", "alarm")}


def _tabs(current: str, gap: str, keys: Mapping[str, str] | None = None) -> list[Span]:
    """With `keys`, each screen but the current one shrinks to its key."""
    spans = []
    for screen, (first, *_) in SCREENS.items():
        if screen == PAGES[current].screen:
            tab = Span(screen, "tab", first.id)
        elif keys is None:
            tab = Span(screen, "dim", first.id)
        else:
            tab = Span(keys[first.id] if len(keys[first.id]) == 1 else "·", "accent", first.id)
        spans += [Span(gap), tab]
    return spans


def tab_bar(workspace: str, current: str, demo: bool, keys: Mapping[str, str], width: int) -> Line:
    name = Span(f" {phrases.shorten(workspace, 20)} ", "bold")
    for line in ([name, *_tabs(current, "  ")], _tabs(current, " "), _tabs(current, "  ", keys)):
        if width_of(line) <= width:
            return spread(line, [Span("demo ", "warn")] if demo else [], width)
    return _tabs(current, " ", keys)


def part_bar(current: str, keys: Mapping[str, str], width: int) -> Line:
    line = []
    for part in SCREENS[PAGES[current].screen]:
        name = Span(part.name, "tab" if part.id == current else "dim", part.id)
        line += [Span(f" {key_name(keys[part.id])} ", "key", part.id), name, Span(" " * (1 + (width > 50)))]
    if width_of(line) > width:
        line = [
            span._replace(text=span.text[:4]) if span.role == "dim" else span for span in line if span.link
        ]
    return line


def _alert(piece: Advice, name_width: int, width: int) -> Span:
    row = piece.row
    mark, role = _MARKS.get(piece.kind, ("!", "warn"))
    name = phrases.shorten(row.name, name_width or 12) if name_width or not row.id else ""
    headline = phrases.shorten(piece.headline, max(34, width // 2 - 6))
    place = f"{row.workspace}/" if row.workspace else ""
    return Span(f" {mark} {place}{f'{row.id} {name}'.strip()} {headline}  ", role, f"row:{row.key}")


def _calm(board: Board, width: int) -> Line:
    done, gated = sum(row.unread for row in board.rows), sum("gated" in p.flags for p in board.open_items)
    asking = [
        Span(f" ? {row.label} seems to ask you something.", "warn", "next") for row in board.rows if row.asks
    ]
    line = asking[:1] or [Span(" No thread needs you." if gated else " Nothing needs you.", "dim")]
    more = [Span(f" {done} finished.", "info", "next")] if done else []
    if gated:
        more.append(Span(f" {phrases.count(gated, 'item')} waiting on you.", "dim", CARDS))
    for span in more:
        if width_of([*line, span]) <= width:
            line.append(span)
    return line


def alert_strip(
    board: Board,
    risks: "Mapping[str, Sequence[Finding]]",
    snoozed: Callable[[BoardRow], bool],
    keys: Mapping[str, str],
    width: int,
) -> Line:
    """`risks` has those of each workspace, by its name."""
    if board.partial:
        return [Span(" Reading…", "dim")]
    pieces = [p for p in advice(board) if p.kind in URGENT and not snoozed(p.row)]
    alarms = sum(piece.kind in _MARKS for piece in pieces)
    # A collision goes before a mere warning, and the other risks after.
    collisions: list[Span] = []
    others: list[Span] = []
    for workspace, own in risks.items():
        place = f"{workspace}: " if workspace else ""
        for risk in (risk for risk in own if risk.headline):
            group = collisions if risk.level == "fail" else others
            group.append(Span(f" ! {place}{risk.headline}  ", "warn", "supervisor"))
    for name_width in (20, 10, 0):
        notes = [_alert(piece, name_width, width) for piece in pieces]
        notes = [*notes[:alarms], *collisions, *notes[alarms:], *others]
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
    while shown > 1 and width_of(notes[:shown]) + (4 if shown < len(notes) else 0) > width:
        shown -= 1
    if shown == len(notes):
        return notes
    first = notes[0] if width_of(notes[:1]) <= width - 4 else cell(notes[0].text, width - 4, notes[0].role)
    return [
        first._replace(link=notes[0].link),
        *notes[1:shown],
        Span(f" +{len(notes) - shown}", "dim", "brief"),
    ]


def key_names(keys: Mapping[str, str]) -> dict[str, str]:
    """This says how to reach each action: by its key, or else by its name in the Ask box."""
    return {action: key_name(key) or f":{action}" for action, key in keys.items()}


def row_hints(row: BoardRow) -> tuple[str, ...]:
    """These are the actions that fit a row as it stands, the likeliest first."""
    if row.session is None:
        own: tuple[str, ...] = ("file", "sessions-reply", "go")
    elif row.session.unreadable:
        own = ("edit",)
    elif row.ended and not row.process:
        own = ("resume", "ended")
    elif row.need == TO_REVIEW:
        has_branch = row.place and row.place.is_worktree
        own = (
            ("changes", "merge", "sessions-reply", "go")
            if has_branch
            else ("changes", "sessions-reply", "go")
        )
    elif row.thread is None:
        own = ("sessions-reply", "resume")
    elif row.process is None:
        own = ("resume", "sessions-reply", "bank") if row.unbanked else ("resume", "sessions-reply")
    elif row.is_held_up:
        own = ("go",)
    elif row.state.live == "working":
        own = ("interrupt", "sessions-reply", "go", "bank")
    else:
        own = ("cycle", "sessions-reply", "go") if row.level != "ok" else ("sessions-reply", "go")
        own += ("bank", "cycle") if row.unbanked else ()
    last = ("close", "quit") if row.process else ("quit",)
    return *own, "new", "next", "sessions-open", "view", "filter", *last


def key_bar(names: Sequence[str], keys: Mapping[str, str], width: int, labels: Mapping[str, str]) -> Line:
    """Draw as many of the page's keys as fit, with Ask first and help always last."""

    def hint(name: str) -> list[Span]:
        if name not in keys:
            return []
        label = labels.get(name, BY_ID[name].label)
        return [Span(f" {key_name(keys[name])}", "key", name), Span(f" {label} ", "dim", name)]

    line = hint("dock")
    for name in names:
        if width_of([*line, *hint(name), *hint("help")]) <= width:
            line += hint(name)
    return [*line, *hint("help")]
