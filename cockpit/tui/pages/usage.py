"""The Usage page shows hours and tokens by session and by day, a session's context, and the rate limits."""

import threading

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
from cockpit.features.usage.report import Spend, last_spends, read_spends, sum_of
from cockpit.features.usage.tokens import ContextTrail, context_trail
from cockpit.tui.host import Host
from cockpit.tui.loader import Loader, SurveyLoader
from cockpit.tui.pages.page import Page
from cockpit.tui.views.usage import context_chart, days_chart
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, cell, wrap

_Read = tuple[list[Spend], list[RateLimit]]
_REST = 10
_FIGURE = 8
_TITLES = ("Hours", "Agent h", "Today", "7 days", "All", "Cost")
_NO_LIMITS = "Rate limits show here with a subscription, after `cockpit install`."


class UsagePage(Page):
    NAME = "usage"
    COVERS_ALL = True
    HINTS = ("go", "cycle", "filter", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self._progress = "Reading…"
        self._readings: dict[Host, SurveyLoader[int, _Read]] = {}
        self._spends: list[Spend] = []
        self._limits: list[RateLimit] = []
        self._is_read = self._is_current = self._has_selected = False
        self._earlier: dict[Host, list[Spend] | None] = {}
        self._one_at_a_time = threading.Lock()
        self.list: LineList[Spend] = LineList(
            self._line, lambda spend: (spend.workspace, spend.session, spend.agent), header=self._header
        )
        self.limits = Drawing(self._draw_limits, classes="bar")
        self.chart = Drawing(self._draw_context, classes="pane")
        self.days = Drawing(self._draw_days, classes="pane")
        self._trail: Loader[tuple[Host, str, float], ContextTrail] = Loader(
            lambda: self.cockpit,
            lambda wanted: context_trail(wanted[0].survey(), wanted[1]),
            self.chart.redraw,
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
    def selected_workspace(self) -> str:
        return self.list.item.workspace if self.list.item else ""

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.session) if self.list.item else None

    def open(self) -> None:
        if self.row:
            self.pick(self.row)

    def _reading(self, host: Host) -> SurveyLoader[int, _Read]:
        def progress(done: int, total: int) -> None:
            if host.stopping.is_set():
                raise CockpitError("Stopped.")
            if self._readings[host].value is None:
                self._progress = f"Reading transcripts: {done >> 20} of {total >> 20} MB"
                host.call_later(self.draw)

        def read(survey: Survey, _: int) -> _Read:
            # Many readings at once are no faster, and would hold up the keys.
            with self._one_at_a_time:
                return read_spends(survey, progress)

        if host not in self._readings:
            self._readings[host] = SurveyLoader(lambda: host, read, self.refresh_if_shown, _REST)
            self._earlier[host] = last_spends(host.workspace)
        return self._readings[host]

    def show(self) -> None:
        hosts = self.cockpit.covered
        found = {host: value for host in hosts if (value := self._reading(host).value)}
        known = [found[host][0] if host in found else self._earlier[host] for host in hosts]
        self._is_read, self._is_current = None not in known, len(found) == len(hosts)
        self._spends = [spend for spends in known for spend in spends or ()]
        totals = [spend for spend in self._spends if spend.session is None]
        if totals[1:] and self._is_read:
            self._spends.insert(0, sum_of(totals))
        # The limits are the account's, so every workspace knows the same ones.
        self._limits = next((limits for _, limits in found.values() if limits), [])
        self.draw()
        # A reading would compete with the first paint.
        self.call_after_refresh(self._read_what_changed)

    def _read_what_changed(self) -> None:
        for host in self.cockpit.covered:
            self._reading(host).want(host.edition)

    def _label(self, spend: Spend) -> str:
        row = self.cockpit.host_named(spend.workspace).board.row(spend.session)
        if row:
            name = row.short_label
        elif spend.session is None:
            name = f"All of {spend.workspace}" if spend.workspace else "All sessions"
        else:
            name = "/".join(filter(None, (spend.workspace, spend.session or "Unfiled")))
        return f"{spend.agent}: {name}" if spend.agent else name

    def _titles(self, width: int) -> list[str]:
        """Return the columns that fit. Only the status line knows of cost."""
        has_cost = any(spend.cost for spend in self._spends)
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
        spans = [
            Span(limit.words(self.board.now), "warn" if limit.runs_out else "") for limit in self._limits
        ]
        wrapped = (line for span in spans or [Span(_NO_LIMITS, "dim")] for line in wrap([span], width - 2, 2))
        return [[Span(" "), *line] for line in wrapped]

    def _draw_context(self, width: int, height: int) -> list[Line]:
        row, trail = self.row, self._trail
        if not (row and trail.value and trail.key and trail.key[:2] == (self.cockpit, row.id)):
            return [[Span(f" {trail.failure or 'Reading…'}" if row else " Select a session.", "dim")]]
        return context_chart(trail.value, row.context.window if row.context else 0, width, height)

    def _draw_days(self, width: int, height: int) -> list[Line]:
        spend = self.list.item
        return days_chart(spend.days, spend.hours, self.board.now, width, height) if spend else []

    def draw(self) -> None:
        spends = [spend for spend in self._spends if not self.filter or self.matches(self._label(spend))]
        failure = next(filter(None, (self._reading(host).failure for host in self.cockpit.covered)), "")
        empty = "No thread has used tokens yet." if self._is_current else self._progress
        self.list.show(spends, failure or self.or_no_match(empty))
        if self._is_read and not self._has_selected and (home := self.cockpit.home.row):
            self._has_selected = True
            self.list.select((home.workspace, home.id, ""))
        self.lay_out(self.list, self._charts, self.limits, most=self.share(0.4))
        self.limits.styles.height = len(self._draw_limits(self.app.size.width, 0))
        self.limits.redraw()
        self.on_line_list_moved()

    def on_line_list_moved(self) -> None:
        if row := self.row:
            self._trail.want((self.cockpit, row.id, self._reading(self.cockpit).read_at))
        title = "Hours and tokens" if self._is_current else "Hours and tokens · updating…"
        self.list.caption(self.titled(title), self.list.position)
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
