"""The list of sessions, grouped by what they need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cockpit.base.files import phrases
from cockpit.core.board.records import NEEDS, NEEDS_YOU, BoardRow
from cockpit.core.board.wording import SHORT_WORDS, percent_words, state_words
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, cell, fit, width_of

LEVEL_ROLES = {"ok": "ok", "warn": "warn", "critical": "alarm"}
_STATE_ROLES = {
    "▲": "alarm",
    "✗": "alarm",
    "●": "ok",
    "◆": "info",
    "◇": "info",
    "◌": "info",
    "○": "",
    "?": "warn",
}
_ROOMY = 32
"""From this width, every row has its context, and not only one that is filling up."""


class GroupLine(NamedTuple):
    """A line of the list that is not a row: a group's heading, a workspace with no rows, or a remark."""

    title: str
    note: str
    role: str = "dim"
    key: str | None = None
    """Only a workspace with no rows can be selected, to start its first session."""

    @property
    def workspace(self) -> str:
        return self.key or ""


class SessionList(LineList[BoardRow | GroupLine]):
    def __init__(self, draw: Callable[[BoardRow | GroupLine, int], Line]) -> None:
        super().__init__(draw, lambda row: row.key, classes="")

    def lines(self, width: int, height: int) -> list[Line]:
        lines = super().lines(width, height)
        if self._top + height < len(self.items):
            lines[-1] = [
                *lines[-1][:1],
                *fit(lines[-1][1:], width - 1 - width_of(lines[-1][:1])),
                Span("↓", "accent"),
            ]
        return lines


def _waiting_since(row: BoardRow) -> float:
    return row.request.since if row.request else row.state.since or row.last_active


def waiting_order(row: BoardRow) -> tuple[bool, float]:
    """A thread that is held up comes before the others, and then the oldest comes first."""
    return not row.is_held_up, _waiting_since(row)


def grouped(rows: Sequence[BoardRow], room: int) -> list[BoardRow | GroupLine]:
    """The headings give way where that lets every row fit in the room."""
    groups = {need: [row for row in rows if row.need == need] for need in NEEDS}
    groups[NEEDS_YOU].sort(key=waiting_order)
    is_tight = len(rows) <= room < len(rows) + sum(map(bool, groups.values()))
    listed: list[BoardRow | GroupLine] = []
    for need, group in groups.items():
        if group and not is_tight:
            listed.append(GroupLine(need.upper(), str(len(group))))
        listed += group
    return listed


def heading_line(heading: GroupLine) -> Line:
    role = "alarm" if heading.title == NEEDS_YOU.upper() else "heading"
    return [Span(f"{heading.title} " if heading.title else "", role), Span(heading.note, heading.role)]


def state_span(row: BoardRow) -> Span:
    symbol, word = state_words(row)
    return Span(f"{symbol} {word}", _STATE_ROLES.get(symbol, "dim"))


def context_span(row: BoardRow) -> Span:
    words = percent_words(row)
    if row.level == "ok" or not words.endswith("%"):
        return Span(words, "dim")
    # The mark keeps the level readable without colour.
    return Span(f"!{words}" if row.level == "critical" else words, LEVEL_ROLES[row.level])


def _notes(row: BoardRow, width: int, now: float) -> list[Span]:
    notes = []
    if row.need == NEEDS_YOU:
        notes.append(Span(f" {phrases.span(now - _waiting_since(row))}", "warn"))
    elif row.to_review:
        notes.append(Span(f" {row.to_review}", "info"))
    elif row.pull_request:
        notes.append(Span(f" {row.pull_request}", "info"))
    context = context_span(row)
    words = SHORT_WORDS.get(context.text, context.text)
    if width >= _ROOMY:
        notes.append(cell(words, max(5, len(words) + 1), context.role, right=True))
    elif row.level != "ok" and row.process:
        notes.append(Span(f" {words}", context.role))
    return [*notes, Span("*" if row.session and row.unbanked else " ", "dim")]


def session_line(row: BoardRow, width: int, now: float, snoozed: bool) -> Line:
    state, notes = state_span(row), _notes(row, width, now)
    place = f"{phrases.abridged(row.workspace, width // 4)}/" if row.workspace else ""
    marks = (("✗ ", bool(row.problems) and state.text[0] != "✗"), ("↺ ", row.interrupted), ("z ", snoozed))
    lead = [
        Span(f"{state.text[0]} ", state.role),
        Span(place, "dim"),
        Span(f"{row.id or '–':>{1 if place else 2}} ", "accent" if row.session and not row.ended else "dim"),
        Span("".join(mark for mark, is_due in marks if is_due), "warn"),
    ]
    name = cell(row.name, width - width_of([*lead, *notes]), "dim" if row.ended or not row.session else "")
    return [*lead, name, *notes]


def budget_role(count: int, budget: int, otherwise: str) -> str:
    if not budget or count < 0.8 * budget:
        return otherwise
    return "warn" if count <= budget else "alarm"
