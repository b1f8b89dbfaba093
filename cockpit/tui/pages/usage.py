"""The Usage page shows hours and tokens by session and by day, a session's context, and the rate limits."""

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import days_back, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import Hours
from cockpit.features.usage.limits import RateLimit
from cockpit.features.usage.report import Spend, read_spends
from cockpit.features.usage.tokens import ContextTrail, context_trail
from cockpit.tui.loader import SurveyLoader
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views.usage import context_chart, days_chart
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, cell, wrap

_FIGURE = 8
_TITLES = ("Hours", "Agent h", "Today", "7 days", "All", "Cost")
_NO_LIMITS = "Rate limits show here with a subscription, after `cockpit install`."


class UsagePage(ReportPage[tuple[list[Spend], list[RateLimit]]]):
    NAME = "usage"
    HINTS = ("go", "cycle", "filter", "sessions")
    REST = 10

    def __init__(self) -> None:
        super().__init__()
        self._progress = "Reading…"
        self.list: LineList[Spend] = LineList(
            self._line, lambda spend: (spend.session, spend.agent), header=self._header
        )
        self.limits = Drawing(self._draw_limits, classes="bar")
        self.chart = Drawing(self._draw_context, classes="pane")
        self.days = Drawing(self._draw_days, classes="pane")
        self._trail: SurveyLoader[tuple[str, float], ContextTrail] = SurveyLoader(
            lambda: self.cockpit, lambda survey, wanted: context_trail(survey, wanted[0]), self.chart.redraw
        )
        self._charts = Container(self.chart, self.days, classes="stack")

    def body(self) -> ComposeResult:
        yield Container(self.list, self._charts, classes="split")
        yield self.limits

    def on_resize(self) -> None:
        """Under the list on a short screen, the charts stand side by side."""
        width, height = self.app.size
        self._charts.styles.layout = "horizontal" if 70 <= width < 100 and height < 36 else "vertical"
        self.draw()

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.session) if self.list.item else None

    def open(self) -> None:
        if self.row:
            self.pick(self.row)

    def read(self, survey: Survey) -> tuple[list[Spend], list[RateLimit]]:
        cockpit = self.cockpit

        def progress(done: int, total: int) -> None:
            if cockpit.stopping.is_set():
                raise CockpitError("Stopped.")
            if self.data is None:
                self._progress = f"Reading transcripts: {done >> 20} of {total >> 20} MB"
                cockpit.call_later(self.draw)

        return read_spends(survey, progress)

    def _label(self, spend: Spend) -> str:
        row = self.board.row(spend.session)
        if row:
            name = row.label
        elif spend.session is None:
            name = "All sessions"
        else:
            name = spend.session or "Unfiled"
        return f"{spend.agent}: {name}" if spend.agent else name

    def _titles(self, width: int) -> list[str]:
        """Return the columns that fit. Only the status line knows of cost."""
        has_cost = self.data and any(spend.cost for spend in self.data[0])
        wanted = ["Hours", "Today", "Cost", "7 days", "Agent h", "All"]
        if not has_cost:
            wanted.remove("Cost")
        fitting = wanted[: max(2, (width - 22) // _FIGURE)]
        return [title for title in _TITLES if title in fitting]

    def _header(self, width: int) -> Line:
        titles = self._titles(width)
        return [
            cell("Session", width - _FIGURE * len(titles), "dim"),
            *(cell(t, _FIGURE, "dim", right=True) for t in titles),
        ]

    def _line(self, spend: Spend, width: int) -> Line:
        periods = ([local_day(self.board.now)], days_back(self.board.now, 7), list(spend.days))
        sums = (sum(spend.days[day].uncached for day in days if day in spend.days) for days in periods)
        hours = Hours.sum(spend.hours.values())
        texts = [
            *(f"{number:.1f}" if number else "" for number in (hours.attended, hours.agents)),
            *(phrases.tokens(total) if total else "" for total in sums),
            f"${spend.cost:.2f}" if spend.cost else "",
        ]
        texts = [texts[_TITLES.index(title)] for title in self._titles(width)]
        name = cell(self._label(spend), width - _FIGURE * len(texts), "bold" if spend.session is None else "")
        return [name, *(cell(text, _FIGURE, right=True) for text in texts)]

    def _draw_limits(self, width: int, _: int) -> list[Line]:
        limits = self.data[1] if self.data else []
        spans = [Span(limit.words(self.board.now), "warn" if limit.runs_out else "") for limit in limits]
        wrapped = (line for span in spans or [Span(_NO_LIMITS, "dim")] for line in wrap([span], width - 2, 2))
        return [[Span(" "), *line] for line in wrapped]

    def _draw_context(self, width: int, height: int) -> list[Line]:
        row, trail = self.row, self._trail
        if not (row and trail.value and trail.key and trail.key[0] == row.id):
            return [[Span(f" {trail.failure or 'Reading…'}" if row else " Select a session.", "dim")]]
        return context_chart(trail.value, row.context.window if row.context else 0, width, height)

    def _draw_days(self, width: int, height: int) -> list[Line]:
        spend = self.list.item
        return days_chart(spend.days, spend.hours, self.board.now, width, height) if spend else []

    def draw(self) -> None:
        spends = [spend for spend in self.data[0] if self.matches(self._label(spend))] if self.data else []
        first = not self.list.items
        empty = self._progress if self.data is None else "No thread of this workspace has used tokens yet."
        self.list.show(spends, self.reading.failure or self.or_no_match(empty))
        if first and (home := self.cockpit.home.row):
            self.list.select((home.id, ""))
        self.lay_out(self.list, self._charts, self.limits, most=self.share(0.4))
        self.limits.styles.height = len(self._draw_limits(self.app.size.width, 0))
        self.limits.redraw()
        self.on_line_list_moved()

    def on_line_list_moved(self) -> None:
        if row := self.row:
            self._trail.want((row.id, self.reading.read_at))
        self.list.caption(self.titled("Hours and tokens"), self.list.position)
        self.chart.caption(
            f"Context of {row.label}" if row else "Context", "◆ bank  ▼ compaction" if row else ""
        )
        if spend := self.list.item:
            tokens = Tokens.sum(spend.days.values())
            written, read = phrases.tokens(tokens.cache_creation), phrases.tokens(tokens.cache_read)
            self.days.caption(f"By day · {self._label(spend)}", f"cache: {written} in, {read} out")
        else:
            self.days.caption("By day")
        self.chart.redraw()
        self.days.redraw()
