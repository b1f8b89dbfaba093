"""The two charts of the usage page."""

import bisect
import itertools
from collections.abc import Sequence
from datetime import date

from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back, short
from cockpit.features.usage.hours import Hours
from cockpit.features.usage.tokens import ContextTrail
from cockpit.widgets.charts import columns
from cockpit.widgets.spans import Line, Span, cell, spread

_AXIS = 7


def plot(values: Sequence[float], top: int, height: int, role: str) -> list[Line]:
    rows = columns(values, top, max(1, height))
    return [
        [
            cell("" if index else f"{phrases.tokens(top)} ", _AXIS - 1, "dim", right=True),
            Span("│", "faint"),
            Span(row, role),
        ]
        for index, row in enumerate(rows)
    ]


def ends(first: str, last: str, width: int) -> Line:
    return spread([Span(" " * _AXIS + first, "dim")], [Span(last, "dim")], width)


def context_chart(trail: ContextTrail, window: int, width: int, height: int) -> list[Line]:
    """Replies stand side by side in order of time, so that nights and weekends take no room."""
    points, room = trail.points, max(1, width - _AXIS - 1)
    if not points:
        return [[Span(" None of its transcripts is left.", "dim")]]
    starts = [len(points) * x // room for x in range(room + 1)]
    values = [max(tokens for _, tokens in points[a : max(b, a + 1)]) for a, b in itertools.pairwise(starts)]
    marks = [Span("─", "faint")] * room
    for times, mark in ((trail.banks, Span("◆", "ok")), (trail.compactions, Span("▼", "warn"))):
        for ts in times:
            if ts >= points[0][0]:
                marks[min(room - 1, bisect.bisect(points, (ts, 0)) * room // len(points))] = mark
    chart = plot(values, max(window, *values), height - 2, "accent")
    axis = [Span(" " * (_AXIS - 1) + "└", "faint"), *marks]
    return [*chart, axis, ends(short(points[0][0]), short(points[-1][0]), width - 1)]


def _hours_cell(hours: Hours | None) -> Span:
    attended = hours.attended if hours else 0
    text = ""
    if attended >= 0.95:
        text = f"{attended:.0f}"
    elif attended >= 0.05:
        text = f"{attended:.1f}".removeprefix("0")
    return cell(text, 3, right=True)


def days_chart(
    days: dict[date, Tokens], hours: dict[date, Hours], now: float, width: int, height: int
) -> list[Line]:
    shown = days_back(now, max(1, min(30, (width - _AXIS) // 3)))
    totals = [days[day].uncached if day in days else 0 for day in shown]
    values = [value for total in totals for value in (0, total, total)]
    return [
        *plot(values, max(totals), height - 2, "info"),
        [cell("hours  ", _AXIS, "dim", right=True), *(_hours_cell(hours.get(day)) for day in shown)],
        ends(f" {shown[0]:%b %d}", "today", _AXIS + len(values)),
    ]
