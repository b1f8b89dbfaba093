"""The Fan-out page shows each session's subagent starts: today by hour, and two weeks by day."""

from collections.abc import Hashable, Iterator
from datetime import date

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, days_back, local_day, short
from cockpit.base.files.recent_records import recent
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.fanout import FanoutTally, read_tallies
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views.sessions import budget_role
from cockpit.widgets.charts import sparkline
from cockpit.widgets.spans import Line, Span, cell

_DAYS = 14


class FanoutPage(ReportPage[list[FanoutTally]], ListPage[FanoutTally]):
    NAME = "fanout"
    HINTS = ("go", "bank", "filter", "sessions")

    def key(self, tally: FanoutTally) -> Hashable:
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

    def read(self, survey: Survey) -> list[FanoutTally]:
        since = day_start(days_back(survey.now, _DAYS)[0])
        logged = recent(fanout_log(survey.workspace), since, survey.now)
        tallies = read_tallies(survey, logged, _DAYS)
        return sorted(tallies, key=lambda tally: (-sum(tally.hours), -tally.starts.total()))

    def _label(self, owner: str) -> str:
        row = self.board.row(owner)
        return row.label if row else owner[:8] or "Unfiled"

    def _layout(self, width: int) -> tuple[int, int, list[date]]:
        """Return the widths of the name and the hours, and the earlier days that fit."""
        name = max(8, min(24, width - 14))
        hours = 25 if width >= 70 else 0
        fitting = max(0, min(_DAYS - 1, (width - name - hours - 14) // 3))
        return name, hours, days_back(self.board.now, fitting + 1)[-2::-1]

    def header(self, width: int) -> Line:
        name, hours, days = self._layout(width)
        scale = cell(" 0h    6h    12h   18h", hours, "dim")
        earlier = (cell(f"{day:%a}"[:2], 3, "dim", right=True) for day in days)
        return [cell("Session", name, "dim"), scale, Span("  Today To-do ", "dim"), *earlier]

    def line(self, tally: FanoutTally, width: int) -> Line:
        name, hours, days = self._layout(width)
        budget, today = self.board.budget, sum(tally.hours)
        spark = []
        if hours:
            spark = [
                Span(" "),
                *sparkline(tally.hours, max(4, *tally.hours), budget_role(today, budget, "info")),
            ]
        return [
            cell(self._label(tally.owner), name - 1),
            Span(" "),
            *spark,
            cell(f"{today}/{budget}", 7, budget_role(today, budget, ""), right=True),
            cell(f"{tally.todos[local_day(self.board.now)] or ''} ", 7, "dim", right=True),
            *(
                cell(tally.starts[d] or "·", 3, budget_role(tally.starts[d], budget, "dim"), right=True)
                for d in days
            ),
        ]

    def draw(self) -> None:
        tallies = [
            t for t in self.data or () if self.matches(self._label(t.owner), *(c.subject for c in t.calls))
        ]
        empty = self.empty_text(f"No subagent was started in the last {_DAYS} days.")
        self.fill(tallies, f"Fan-out · each session may start {self.board.budget} subagents a day", empty)

    def heading(self, tally: FanoutTally) -> str:
        return self._label(tally.owner)

    def describe(self, tally: FanoutTally, width: int) -> Iterator[Line]:
        day = None
        for call in reversed(tally.calls):
            if local_day(call.ts) != day:
                if day:
                    yield []
                day = local_day(call.ts)
                started = phrases.count(tally.starts[day], "subagent")
                yield [Span(f"{day:%a %b %d}", "key"), Span(f"  {started}", "dim")]
            tool = "to-do" if call.is_todo else call.tool
            kind = Span("" if call.is_dispatch else f"{tool}: ", "dim")
            yield [Span(f"{short(call.ts, call.ts)}  ", "dim"), kind, Span(call.subject or "(no subject)")]
