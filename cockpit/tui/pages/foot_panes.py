"""The three live panes at the foot of the home page, which become one line where the window is low."""

from collections.abc import Callable

from textual.containers import Horizontal

from cockpit.base.files.dates import short
from cockpit.core.board.records import Bank, Board
from cockpit.core.triage.records import AgedItem
from cockpit.tui.host import Source
from cockpit.tui.views import lists
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span

_LOWEST_WINDOW, _SIDE_BY_SIDE = 34, 76


class FootPanes:
    def __init__(self, board: Callable[[], Board]) -> None:
        self._board = board
        self.pending: LineList[AgedItem] = LineList(lists.pending_line, lambda p: p.item.id, quiet=True)
        self.fanout: LineList[lists.Density] = LineList(self._draw_density, lambda d: d.owner, quiet=True)
        self.banks: LineList[Bank] = LineList(self._draw_bank, lambda bank: bank, "Live bank log", quiet=True)
        self.panes = (self.pending, self.fanout, self.banks)
        self.row = Horizontal(*self.panes)
        self.line = Drawing(self._draw_line, classes="bar")
        self._gated = self._started = 0

    def _draw_density(self, density: lists.Density, width: int) -> Line:
        return lists.density_line(density, width, self._board().now, self._board().budget)

    def _draw_bank(self, bank: Bank, width: int) -> Line:
        return lists.bank_line(bank, width, self._board().now)

    def _draw_line(self, width: int, _: int) -> list[Line]:
        parts = []
        if self.pending.items:
            waiting = f"{self._gated} waiting" if self._gated else f"{len(self.pending.items)} open"
            parts.append(Span(f"Triage {waiting}", "dim", "triage"))
        if self._started:
            parts.append(Span(f"Fan-out {self._started} today", "dim", "fanout"))
        if self.banks.items and (width >= 60 or not parts):
            bank = self.banks.items[0]
            when = short(bank.ts, self._board().now, timed=bank.timed)
            parts.append(Span(f"{when} {bank.session} banked: {bank.summary}", "dim", "banks"))
        return [[Span(" "), *[span for part in parts for span in (Span(" · ", "faint"), part)][1:]]]

    @property
    def source(self) -> Source | None:
        if self.pending.has_focus and (pending := self.pending.item):
            return Source(pending.item.path, pending.item.line)
        if self.banks.has_focus and (bank := self.banks.item):
            return Source(bank.path, bank.line)
        return None

    def show(self) -> None:
        board = self._board()
        items, densities = board.open_items, lists.densities(board.calls)
        self._gated, stale = (sum(flag in item.flags for item in items) for flag in ("gated", "stale"))
        self._started = sum(sum(density.hours) for density in densities)
        self.pending.show(items)
        self.pending.caption(f"Triage · {self._gated} waiting on you, {stale} stale")
        self.fanout.show(densities)
        self.fanout.caption(f"Fan-out · {self._started} today")
        self.banks.show(board.banks)
        self.line.redraw()

    def arrange(self, width: int, height: int, *, hidden: bool) -> int:
        """This lays them out for a window of that size, and gives the number of lines that they take."""
        held = [] if hidden else [pane for pane in self.panes if pane.items]
        is_roomy = bool(held) and height >= _LOWEST_WINDOW and width >= _SIDE_BY_SIDE
        self.row.display, self.line.display = is_roomy, bool(held) and not is_roomy
        for pane in self.panes:
            pane.display = is_roomy and pane in held
        if not is_roomy:
            return 1 if held else 0
        self.row.styles.height = lines = 2 + min(height // 10, max(len(pane.items) for pane in held))
        self.fanout.styles.width = min(39, width // 4 + 3) if held[1:] else "1fr"
        return lines
