"""One line each for a pending item, a bank, and a session's fan-out."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from cockpit.base.files.dates import local_day, short
from cockpit.base.files.phrases import cells, placed
from cockpit.core.board.records import Bank
from cockpit.core.sessions.fanout_log import FanoutCall
from cockpit.core.triage.records import AgedItem
from cockpit.tui.views.sessions import budget_role
from cockpit.widgets.charts import sparkline
from cockpit.widgets.spans import Line, Span, cell


def pending_line(pending: AgedItem, width: int, *, session: bool = True) -> Line:
    item = pending.item
    exact = "" if pending.source != "first seen" or not pending.age_days else "+"
    age = "" if pending.age_days is None else f"{pending.age_days}d{exact}"
    whose = placed(pending.workspace, item.session, min(18, width // 3 - 1))
    owner = max(4, cells(whose) + 1) if session else 0
    waits = f" {item.waits_on}" if item.waits_on and width >= 48 else ""
    waits_width = min(cells(waits), width // 4)
    return [
        cell(age, 4, "warn" if "stale" in pending.flags else "dim", right=True),
        Span(" ▲ " if "gated" in pending.flags else "   ", "alarm"),
        cell(item.title, width - 7 - owner - waits_width, "dim" if pending.asleep else ""),
        cell(waits, waits_width, "dim"),
        cell(whose, owner, "accent", right=True),
    ]


def bank_line(bank: Bank, width: int, now: float) -> Line:
    today = bank.timed and local_day(bank.ts) == local_day(now)
    when = short(bank.ts, now, timed=bank.timed and (today or width >= 60))
    left = 12 if width >= 60 else 6
    return [
        cell(when, left, "dim", right=True),
        cell(f"{bank.session} ", 5, "accent", right=True),
        cell(bank.summary, width - left - 5),
    ]


class Density(NamedTuple):
    owner: str
    hours: list[int]

    @property
    def label(self) -> str:
        return self.owner if 0 < len(self.owner) < 9 else "–"


def densities(calls: Sequence[FanoutCall]) -> list[Density]:
    """One day's subagent starts by hour, busiest session first."""
    hours: dict[str, list[int]] = {}
    for call in calls:
        if call.is_dispatch:
            hours.setdefault(call.owner, [0] * 24)[time.localtime(call.ts).tm_hour] += 1
    return sorted((Density(*pair) for pair in hours.items()), key=lambda density: -sum(density.hours))


def density_line(density: Density, width: int, now: float, budget: int) -> Line:
    total, hour = sum(density.hours), time.localtime(now).tm_hour
    room = max(1, min(24, width - 11))
    first = max(0, hour + 1 - room)
    role = budget_role(total, budget, "info")
    return [
        cell(f"{density.label} ", 4, "accent", right=True),
        *sparkline(density.hours[first : first + room], max(4, *density.hours), role),
        cell(f"{total}/{budget}", width - 4 - room, budget_role(total, budget, "dim"), right=True),
    ]
