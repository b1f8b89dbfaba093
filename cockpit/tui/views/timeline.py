"""The timeline's rows and its chart."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from cockpit.base.files.dates import day_start, days_back, short
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.features.retro.wording import about, what
from cockpit.tui.views.usage import ends, plot
from cockpit.widgets.spans import Line, Span, cell

_KINDS = {"skill": "accent", "bank": "ok", "compaction": "warn", "checkpoint": "info", "plan": "info"}
_OUTCOMES = dict.fromkeys(("success", "clean", "passed", "complete", "completed"), "ok")
_OUTCOMES |= dict.fromkeys(("abort", "issues_found", "issues_open", "success-with-concerns"), "warn")
_OUTCOMES |= dict.fromkeys(("error", "failed", "failure"), "alarm")
_MARKS = {"ok": "✓", "warn": "!", "alarm": "✗"}
_AXIS = 7


def _row(texts: Sequence[str], roles: Sequence[str], width: int) -> Line:
    """Time, session, what, outcome, branch and detail, less whatever the width has no room for."""
    if width >= 120:
        widths = [13, 24, 20, 14, 22]
    elif width >= 96:
        widths = [13, 4, 17, 13, 19]
    elif width >= 56:
        widths = [13, 4, 17, 2, 0]
    else:
        widths = [13, 4, max(8, width - 19), 2, 0]
    widths.append(max(0, width - sum(widths)))
    cells = (
        cell(text, room - 1, role) for text, role, room in zip(texts, roles, widths, strict=True) if room
    )
    return [span for part in cells for span in (part, Span(" "))]


def header(width: int) -> Line:
    titles = (
        "Time",
        "Session" if width >= 120 else "#",
        "What",
        "Outcome" if width >= 96 else "",
        "Branch",
        "Detail",
    )
    return _row(titles, ["dim"] * 6, width)


def entry_line(entry: TimelineEntry, label: str, width: int) -> Line:
    role = _OUTCOMES.get(entry.outcome, "dim")
    texts = (
        short(entry.ts),
        label if width >= 120 else entry.session,
        what(entry),
        entry.outcome if width >= 96 else _MARKS.get(role, ""),
        entry.branch,
        " on ".join(
            filter(None, (about(entry), entry.branch if width < 96 and entry.kind == "skill" else ""))
        ),
    )
    return _row(texts, ("dim", "", _KINDS.get(entry.kind, ""), role, "dim", ""), width)


def activity_chart(
    entries: Sequence[TimelineEntry], now: float, at: float, width: int, height: int
) -> list[Line]:
    """Entries a day, for the stretch of days that holds `at`. `entries` are newest first."""
    count = max(1, (width - _AXIS - 1) // 3)
    days = days_back(now, count)
    stretches = max(0, (days[-1] - days_back(at, 1)[0]).days // count)
    days = [day - timedelta(days=stretches * count) for day in days]
    edges = [day_start(day) for day in (*days, days[-1] + timedelta(days=1))]
    newer = [bisect_right(entries, -edge, key=lambda entry: -entry.ts) for edge in edges]
    totals = [since - after for since, after in pairwise(newer)]
    selected = next((3 * i for i, (start, end) in enumerate(pairwise(edges)) if start <= at < end), 0)
    lines: list[Line] = []
    for *axis, bars in plot(
        [v for total in totals for v in (0, total, total)], max(totals), height - 1, "info"
    ):
        before, day, after = (
            bars.text[:selected],
            bars.text[selected : selected + 3],
            bars.text[selected + 3 :],
        )
        lines.append([*axis, Span(before, "dim"), Span(day, "accent"), Span(after, "dim")])
    last = f"{days[-1]:%b %d %Y}" if stretches else "today"
    return [*lines, ends(f" {days[0]:%b %d}", last, _AXIS + 3 * count)]
