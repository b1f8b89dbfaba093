"""The triage page's lines and its trend."""

from collections.abc import Iterator, Sequence

from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.core.board.wording import FLAG_WORDS
from cockpit.core.triage.records import AgedItem
from cockpit.core.triage.trend import FLAGS, Day
from cockpit.tui.views.lists import pending_line
from cockpit.widgets.charts import sparkline
from cockpit.widgets.spans import Line, Span, cell, prose, wrap

_SOURCES = {
    "own date": "by its own date",
    "git": "by git history",
    "first seen": "since Cockpit first saw it",
}


def words_of(pending: AgedItem) -> tuple[str, ...]:
    """What the filter looks in."""
    item = pending.item
    states = ("deferred" * pending.asleep, *pending.flags, *map(FLAG_WORDS.__getitem__, pending.flags))
    return item.title, item.session or "", item.status, item.waits_on, *states


def item_line(pending: AgedItem, width: int, marked: bool, proposed: bool) -> Line:
    until, room = pending.item.deferred_until, 10 * (width >= 56)
    flag = next((flag for flag in ("escalate", "stale") if flag in pending.flags), "")
    state = f"→ {short(until, timed=False)}" if pending.asleep and until else FLAG_WORDS.get(flag, "")
    return [
        Span("✓" if marked else "✉" if proposed else " ", "key"),
        *pending_line(pending, width - 1 - room),
        cell(state, room, {"escalate": "alarm", "stale": "warn"}.get(flag, "dim"), right=True),
    ]


def item_text(pending: AgedItem, proposed: str, width: int) -> Iterator[Line]:
    item = pending.item
    notes = [f"{phrases.count(pending.age_days or 0, 'day')} old, {_SOURCES.get(pending.source, '')}"]
    notes += [FLAG_WORDS[flag] for flag in pending.flags]
    notes += (
        [f"back on {short(item.deferred_until, timed=False)}"]
        if pending.asleep and item.deferred_until
        else []
    )
    notes.append(f"line {item.line}")
    yield from wrap([Span(item.title, "bold")], width)
    yield from wrap([Span("\u00a0· ".join(notes), "dim")], width)
    if proposed:
        yield from wrap([Span(f"✉ {proposed}", "info")], width)
    yield []
    yield from prose("\n".join(item.lines), width)


def trend(days: Sequence[Day], width: int, height: int) -> list[Line]:
    """Sums for what was added and closed, and today's count for each flag: as many as there is room for."""
    if not days:
        return []
    across = 2 if width >= 70 else 1
    label = 8 if height * across <= 3 else 16
    shown = days[-max(1, width // across - label - 6) :]
    movement = max(1, *(max(day.added, day.closed) for day in days))

    def chart(name: str, values: list[int], top: int, figure: int, role: str) -> Line:
        return [cell(f" {name}", label, "dim"), *sparkline(values, top, role), cell(f" {figure}", 6)]

    charts = [
        chart("added", [day.added for day in shown], movement, sum(day.added for day in days), "warn"),
        chart("closed", [day.closed for day in shown], movement, sum(day.closed for day in days), "ok"),
    ]
    for flag in FLAGS:
        counts = [(day.counts or {}).get(flag, 0) for day in shown]
        charts.append(chart(FLAG_WORDS[flag], counts, max(1, *counts), counts[-1], "info"))
    rows = min(height, len(charts) // across)
    return [[span for part in charts[row : rows * across : rows] for span in part] for row in range(rows)]
