"""Subagent starts by session: today by hour, the last two weeks by day, and what each was for."""

from collections import Counter
from collections.abc import Iterator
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
from cockpit.tui.pages.slow import SlowPage
from cockpit.tui.views.lists import densities
from cockpit.tui.views.sessions import budget_role
from cockpit.widgets.charts import sparkline
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell

_DAYS = 14


@dataclass(frozen=True, slots=True)
class Tally:
    owner: str
    calls: list[FanoutCall]
    days: Counter[date]
    hours: list[int]
    todos: int


class FanoutPage(SlowPage[list[Tally]]):
    NAME = "fanout"
    HINTS = ("go", "bank", "filter", "sessions")
    REST = 1

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Tally] = LineList(self._line, lambda tally: tally.owner, header=self._header)
        self.subjects = Reader()

    def body(self) -> ComposeResult:
        yield self.list
        yield self.subjects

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

    def _header(self, width: int) -> Line:
        name, hours, days = self._layout(width)
        scale = cell(" 0h    6h    12h   18h", hours, "dim")
        earlier = (cell(f"{day:%a}"[:2], 3, "dim", right=True) for day in days)
        return [cell("Session", name, "dim"), scale, Span("  Today To-do ", "dim"), *earlier]

    def _line(self, tally: Tally, width: int) -> Line:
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
        empty = "Reading…" if self.data is None else f"No subagent was started in the last {_DAYS} days."
        self.list.show(tallies, self.failure or self.or_no_match(empty))
        self.lay_out(self.list, self.subjects, most=self.app.size.height // 2)
        self.on_line_list_moved()

    def on_resize(self) -> None:
        self.draw()

    def on_line_list_moved(self) -> None:
        tally = self.list.item
        title = f"Fan-out · budget {self.board.budget} a day each"
        self.list.caption(self.titled(title), self.list.position)
        self.subjects.caption(self._label(tally.owner) if tally else "")
        self.subjects.show(tally and tally.owner, lambda _: _subjects(tally) if tally else ())


def _subjects(tally: Tally) -> Iterator[Line]:
    day = None
    for call in reversed(tally.calls):
        if local_day(call.ts) != day:
            yield from [[]] if day else []
            day = local_day(call.ts)
            yield [
                Span(f"{day:%a %b %d}", "key"),
                Span(f"  {phrases.count(tally.days[day], 'subagent')}", "dim"),
            ]
        kind = Span("" if call.is_dispatch else "to-do: " if call.is_todo else f"{call.tool}: ", "dim")
        yield [Span(f"{short(call.ts, call.ts)}  ", "dim"), kind, Span(call.subject or "(no subject)")]


PAGE = FanoutPage
