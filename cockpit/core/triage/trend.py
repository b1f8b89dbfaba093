"""How the backlog moves: items added against closed, and each flag's count by day."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import TypedDict

from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.dates import days_back, local_day
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import count
from cockpit.base.files.state_records import Count, Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.triage.records import AgedItem, Item

FLAGS = ("stale", "gated", "escalate", "no-acceptance")

_DAYS = 28
_JUDGED_DAYS = 14
_JUDGED = {"stale": "stale", "gated": "blocked on you", "no-acceptance": "without criteria"}


class Day(Struct, frozen=True):
    day: date
    added: int
    closed: int
    counts: dict[str, int] | None
    """Open items and each flag's count; None for a day on which Cockpit did not run."""


class StoredTrend(TypedDict, total=False):
    items: dict[str, tuple[Time | None, Time | None]]
    """When each item appeared, and when it closed. What was there at first sight was not added then."""
    days: dict[str, dict[str, Count]]


def _load(workspace: Workspace) -> StoredTrend:
    return state_file.load(workspace.state / "triage-trend.json", StoredTrend)


def edit_trend(workspace: Workspace) -> contextlib.AbstractContextManager[StoredTrend]:
    return state_file.edit(workspace.state / "triage-trend.json", StoredTrend)


def record_trend(workspace: Workspace, pending: Sequence[AgedItem], now: float) -> None:
    """Files say only how things stand, so what changed since the last look is noted here."""
    is_open = {p.item.id: p.item.open for p in pending}
    flags = Counter(flag for p in pending for flag in p.flags)
    counts = {"open": sum(is_open.values()), **{flag: flags[flag] for flag in FLAGS}}
    with contextlib.suppress(FileError), edit_trend(workspace) as state:
        appeared = now if "items" in state else None
        items = state.setdefault("items", {})
        for key, still_open in is_open.items():
            if key in items:
                items[key] = items[key][0], None if still_open else items[key][1] or now
            elif still_open:
                items[key] = appeared, None
        state.setdefault("days", {})[str(local_day(now))] = counts


def _moments(state: StoredTrend, items: Sequence[Item | AgedItem]) -> tuple[list[float], list[float]]:
    seen = state.get("items", {})
    added, closed = ({key: moments[index] for key, moments in seen.items()} for index in (0, 1))
    for entry in items:
        item = entry.item if isinstance(entry, AgedItem) else entry
        added[item.id] = item.added or added.get(item.id)
        closed[item.id] = None if item.open else closed.get(item.id) or item.closed_on
    return list(filter(None, added.values())), list(filter(None, closed.values()))


def added_and_closed(
    workspace: Workspace, items: Sequence[Item | AgedItem], start: float, end: float
) -> tuple[int, int]:
    added, closed = _moments(_load(workspace), items)
    return sum(start <= ts < end for ts in added), sum(start <= ts < end for ts in closed)


def read_trend(workspace: Workspace, pending: Sequence[AgedItem], now: float) -> list[Day]:
    state = _load(workspace)
    added, closed = (Counter(map(local_day, moments)) for moments in _moments(state, pending))
    return [
        Day(day, added[day], closed[day], state.get("days", {}).get(str(day)))
        for day in days_back(now, _DAYS)
    ]


def verdict(trends: Sequence[Sequence[Day]]) -> str:
    """This says whether the stale, blocked and criteria-less items went down, given each workspace's days."""
    then, now, span = Counter[str](), Counter[str](), 0
    for days in trends:
        if known := [day for day in days[-_JUDGED_DAYS - 1 :] if day.counts is not None]:
            then.update(known[0].counts)
            now.update(known[-1].counts)
            span = max(span, (known[-1].day - known[0].day).days)
    if not span:
        return "From tomorrow, this line says whether stale, blocked and criteria-less items are going down."
    moves = {(now[flag] > then[flag]) - (now[flag] < then[flag]) for flag in _JUDGED}
    if 1 in moves:
        judgement = "the backlog is mixed" if -1 in moves else "the backlog got worse"
    else:
        judgement = "the backlog got better" if -1 in moves else "the backlog has not moved"
    counts = ", ".join(f"{words} {then[flag]} → {now[flag]}" for flag, words in _JUDGED.items())
    return f"Over the last {count(span, 'day')} {judgement}: {counts}."
