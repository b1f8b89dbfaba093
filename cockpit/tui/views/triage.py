"""The triage page's lines and its trend."""

from collections.abc import Iterator

from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.core.board.wording import FLAG_WORDS
from cockpit.core.triage.records import AgedItem
from cockpit.tui.views.lists import pending_line
from cockpit.widgets.spans import Line, Span, cell, prose, wrap

_SOURCES = {
    "own date": "by its own date",
    "git": "by git history",
    "first seen": "since Cockpit first saw it",
}


def words_of(pending: AgedItem) -> tuple[str, ...]:
    """What the filter looks in."""
    item = pending.item
    states = (
        "deferred" if pending.asleep else "",
        *pending.flags,
        *map(FLAG_WORDS.__getitem__, pending.flags),
    )
    return item.title, pending.owner, item.status, item.waits_on, *states


def item_line(pending: AgedItem, width: int, marked: bool, proposed: bool) -> Line:
    until = pending.item.deferred_until
    room = 10 if width >= 56 else 0
    envelope = "✉" if proposed else " "
    flag = next((flag for flag in ("escalate", "stale") if flag in pending.flags), "")
    state = f"→ {short(until, timed=False)}" if pending.asleep and until else FLAG_WORDS.get(flag, "")
    return [
        Span("✓" if marked else envelope, "key"),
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
