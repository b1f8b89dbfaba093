"""The table of sessions. Minor columns give way as it narrows."""

from typing import NamedTuple

from cockpit.agents.registry import unusual_title
from cockpit.base.files import phrases
from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import SHORT_WORDS, percent_words, state_words, unbanked_amount
from cockpit.widgets.charts import gauge
from cockpit.widgets.spans import Line, Span, cell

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


class Columns(NamedTuple):
    name: int
    state: int
    bar: int
    unbanked: int
    fanout: int
    active: int
    line: int

    @classmethod
    def within(cls, width: int) -> "Columns":
        state = 12 if width >= 44 else 2
        bar = 8 if width >= 110 else 5 if width >= 86 else 4 * (width >= 72)
        unbanked, fanout, active = 11 * (width >= 72), 8 * (width >= 98), 7 * (width >= 114)
        spare = width - 10 - state - bar - unbanked - fanout - active
        name = max(4, spare) if width < 56 else min(21, spare * 3 // 5)
        return cls(name, state, bar, unbanked, fanout, active, max(0, spare - name))


def state_span(row: BoardRow) -> Span:
    symbol, word = state_words(row)
    return Span(f"{symbol} {word}", _STATE_ROLES.get(symbol, "dim"))


class GroupLine(NamedTuple):
    """The line above a workspace's rows."""

    workspace: str
    note: str
    is_broken: bool = False
    key: str | None = None
    """Only one with no rows can be selected, to make its first session."""


def heading_line(heading: GroupLine) -> Line:
    note = Span(f"  ✗ {heading.note}", "alarm") if heading.is_broken else Span(f"  {heading.note}", "dim")
    return [Span(heading.workspace, "bold"), note]


def header(width: int) -> Line:
    columns = Columns.within(width)
    return [
        cell("#  ", 5, "dim", right=True),
        cell("Name", columns.name, "dim"),
        cell("State" if columns.state > 2 else "", columns.state, "dim"),
        cell("Context" if columns.bar else "Full", columns.bar + 5, "dim", right=not columns.bar),
        cell("Unbanked", columns.unbanked, "dim", right=True),
        cell("Fan-out", columns.fanout, "dim", right=True),
        cell("Active", columns.active, "dim", right=True),
        cell("  Latest", columns.line, "dim"),
    ]


def _context(row: BoardRow, bar: int) -> Line:
    words, context = percent_words(row), row.context
    if not (context and words.endswith("%")):
        return [cell(words if bar else SHORT_WORDS.get(words, ""), bar + 5, "dim", right=not bar)]
    role = LEVEL_ROLES[context.level] if row.process or context.level != "ok" else "dim"
    # The mark keeps the level readable without colour.
    mark = "!" if context.level == "critical" and len(words) < 5 else ""
    number = cell(mark + words, 5, role if context.level != "ok" or not row.process else "", right=True)
    return [*gauge((context.percent or 0) / 100, bar, role), number]


def _unbanked(row: BoardRow, width: int) -> Span:
    if row.session is None:
        return cell("unfiled", width, "dim", right=True)
    if not row.unbanked:
        return cell("" if row.unbanked is not None else "…", width, "faint", right=True)
    return cell(
        unbanked_amount(row), width, "warn" if row.level != "ok" or not row.process else "", right=True
    )


def session_line(row: BoardRow, width: int, now: float, budget: int, snoozed: bool) -> Line:
    columns, state = Columns.within(width), state_span(row)
    marks = "✗ " * bool(row.problems) + "↺ " * row.interrupted + "z " * snoozed
    marks += "* " * bool(row.session and row.unbanked and not columns.unbanked)
    name = (
        row.name if not (row.session and row.session.unreadable) else f"{row.name}: {row.problems[0].message}"
    )
    fanout, place = row.fanout or 0, row.place
    agent = unusual_title(row.agent)
    where = f"  {agent} " if agent else "  "
    if place and place.is_worktree:
        branch = "missing" if place.is_gone else place.branch.removeprefix("worktree-") or "detached"
        where += f"⎇ {phrases.shorten(branch, max(8, columns.line // 2 - 4))} "
    where = where[: columns.line]
    return [
        cell(f"{row.id or '–'} ", 5, "accent" if row.session and not row.ended else "dim", right=True),
        Span(marks, "warn"),
        cell(name, columns.name - len(marks) - 1, "dim" if row.ended or not row.session else ""),
        Span(" "),
        cell(state.text if columns.state > 2 else state.text[0], columns.state, state.role),
        *_context(row, columns.bar),
        _unbanked(row, columns.unbanked),
        cell(fanout or "", columns.fanout, budget_role(fanout, budget, ""), right=True),
        cell(
            phrases.span(now - row.last_active) if row.last_active else "", columns.active, "dim", right=True
        ),
        Span(where, "info"),
        cell(
            row.line,
            columns.line - len(where),
            state.role if row.requests or row.asks else "" if row.process else "dim",
        ),
    ]


def budget_role(count: int, budget: int, otherwise: str) -> str:
    return otherwise if not budget or count < 0.8 * budget else "warn" if count <= budget else "alarm"
