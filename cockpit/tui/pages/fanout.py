"""Subagent starts by session: today by hour, the last two weeks by day, and what each was for."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import date

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, days_back, local_day, short
from cockpit.base.files.recent_records import recent
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import FanoutCall, fanout_log
from cockpit.core.sessions.survey import Survey
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views.lists import densities
from cockpit.tui.views.sessions import budget_role
from cockpit.widgets.charts import sparkline
from cockpit.widgets.spans import Line, Span, cell

_DAYS = 14


@dataclass(frozen=True, slots=True)
class Tally:
    owner: str
    calls: list[FanoutCall]
    days: Counter[date]
    hours: list[int]
    todos: int


class FanoutPage(ReportPage[list[Tally]], ListPage[Tally]):
    NAME = "fanout"
    HINTS = ("go", "bank", "filter", "sessions")

    def key(self, tally: Tally) -> Hashable:
        return tally.owner

    def body(self) -> ComposeResult:
        self.list.remove_class("major")
        self.detail.remove_class("minor")
        yield from (self.list, self.detail)

    def place_panes(self) -> None:
        self.lay_out(self.list, self.detail, most=self.app.size.height // 2)

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.owner) if self.list.item else None

    def open(self) -> None:
        if self.row:
            self.pick(self.row)

    def read(self, survey: Survey) -> list[Tally]:
        since = day_start(days_back(survey.now, _DAYS)[0])
        logged = recent(fanout_log(survey.workspace), since, survey.now)
        owners: dict[str, list[FanoutCall]] = {}
        for call in calls_since(survey, logged, since, survey.unfiled(since)):
            owners.setdefault(call.owner, []).append(call)
        tallies = []
        for owner, calls in owners.items():
            today = [call for call in calls if local_day(call.ts) == local_day(survey.now)]
            hours = next((density.hours for density in densities(today)), [0] * 24)
            days = Counter(local_day(call.ts) for call in calls if call.is_dispatch)
            tallies.append(Tally(owner, calls, days, hours, sum(call.is_todo for call in today)))
        return sorted(tallies, key=lambda tally: (-sum(tally.hours), -tally.days.total()))

    def _label(self, owner: str) -> str:
        row = self.board.row(owner)
        return row.label if row else owner[:8] or "Unfiled"

    def _layout(self, width: int) -> tuple[int, int, list[date]]:
        """The widths of the name and the hours, and the earlier days that fit."""
        name, hours = max(8, min(24, width - 14)), 25 * (width >= 70)
        fitting = max(0, min(_DAYS - 1, (width - name - hours - 14) // 3))
        return name, hours, days_back(self.board.now, fitting + 1)[-2::-1]

    def header(self, width: int) -> Line:
        name, hours, days = self._layout(width)
        scale = cell(" 0h    6h    12h   18h", hours, "dim")
        earlier = (cell(f"{day:%a}"[:2], 3, "dim", right=True) for day in days)
        return [cell("Session", name, "dim"), scale, Span("  Today To-do ", "dim"), *earlier]

    def line(self, tally: Tally, width: int) -> Line:
        name, hours, days = self._layout(width)
        budget, today = self.board.budget, sum(tally.hours)
        spark = [Span(" "), *sparkline(tally.hours, max(4, *tally.hours), budget_role(today, budget, "info"))]
        return [
            cell(self._label(tally.owner), name - 1),
            Span(" "),
            *(spark if hours else ()),
            cell(f"{today}/{budget}", 7, budget_role(today, budget, ""), right=True),
            cell(f"{tally.todos or ''} ", 7, "dim", right=True),
            *(
                cell(tally.days[d] or "·", 3, budget_role(tally.days[d], budget, "dim"), right=True)
                for d in days
            ),
        ]

    def draw(self) -> None:
        tallies = [
            t for t in self.data or () if self.matches(self._label(t.owner), *(c.subject for c in t.calls))
        ]
        empty = self.empty_text(f"No subagent was started in the last {_DAYS} days.")
        self.fill(tallies, f"Fan-out · each session may start {self.board.budget} subagents a day", empty)

    def heading(self, tally: Tally) -> str:
        return self._label(tally.owner)

    def describe(self, tally: Tally, width: int) -> Iterator[Line]:
        day = None
        for call in reversed(tally.calls):
            if local_day(call.ts) != day:
                yield from [[]] if day else []
                day = local_day(call.ts)
                started = phrases.count(tally.days[day], "subagent")
                yield [Span(f"{day:%a %b %d}", "key"), Span(f"  {started}", "dim")]
            kind = Span("" if call.is_dispatch else "to-do: " if call.is_todo else f"{call.tool}: ", "dim")
            yield [Span(f"{short(call.ts, call.ts)}  ", "dim"), kind, Span(call.subject or "(no subject)")]
