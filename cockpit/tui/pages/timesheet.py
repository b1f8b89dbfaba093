"""The Timesheet page shows every client's hours and amounts for a range of days, and exports them."""

from collections.abc import Hashable, Iterable
from pathlib import Path

from cockpit.base.files import phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.timesheet import Days, TimesheetRow, export_timesheet, parse_days, read_timesheet
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.widgets.dialogs import Ask
from cockpit.widgets.spans import Line, Span, cell, wrap

_FIGURES = 17
_NO_RATE = "No rate is set. Give `usage.rate` in the config, or `rate` in a session's header."


def _label(row: TimesheetRow) -> str:
    return f"{row.session} {row.name}" if row.session else "Unfiled"


def _totals(rows: list[TimesheetRow]) -> str:
    """Amounts are added up for one client only, since two may pay in different currencies."""
    hours = f"{sum(row.hours.attended for row in rows):.2f} h"
    amounts = [row.amount for row in rows if row.amount is not None]
    return f"{hours}, {sum(amounts):,}" if amounts and len({row.workspace for row in rows}) == 1 else hours


class TimesheetPage(ReportPage[list[TimesheetRow]], ListPage[TimesheetRow]):
    NAME = "timesheet"
    COVERS_ALL = True
    HINTS = ("timesheet-days", "timesheet-export", "filter", "sessions")
    EMPTY_HINTS = ("timesheet-days", "sessions")
    REST = 10
    _range = "this month"

    @property
    def _days(self) -> Days:
        return parse_days(self._range, local_day(self.board.now))

    def _of_every_client(self, *, priced: bool) -> list[TimesheetRow]:
        hosts = self.cockpit.covered if self.cockpit.only else self.cockpit.hosts
        if failure := next((host.failure for host in hosts if host.failure), ""):
            raise CockpitError(f"A workspace would be missing from the timesheet: {failure}")
        rows = [row for host in hosts for row in read_timesheet(host.survey(), self._days, priced=priced)]
        return sorted(rows, key=lambda row: (row.workspace, row.day))

    def read(self, survey: Survey) -> list[TimesheetRow]:
        return self._of_every_client(priced=False)

    def _filtered(self, rows: list[TimesheetRow]) -> list[TimesheetRow]:
        """A filter that is a client's name means that client alone, so that a bill holds no other's work."""
        of_client = [row for row in rows if row.workspace.casefold() == self.filter.casefold()]
        return of_client or [row for row in rows if self.matches(row.workspace, _label(row))]

    def key(self, row: TimesheetRow) -> Hashable:
        return row.workspace, row.day, row.session

    def header(self, width: int) -> Line:
        figures = cell("Hours", 7, "dim", right=True), cell("Amount", 10, "dim", right=True)
        return [cell("Day    Session", width - _FIGURES, "dim"), *figures]

    def line(self, row: TimesheetRow, width: int) -> Line:
        client = f"{phrases.abridged(row.workspace, 20)}/" if self.cockpit.name else ""
        return [
            cell(f"{row.day:%b %d}", 7, "dim"),
            cell(client + _label(row), width - 7 - _FIGURES),
            cell(f"{row.hours.attended:.2f}", 7, right=True),
            cell("" if row.amount is None else f"{row.amount:,}", 10, right=True),
        ]

    def heading(self, row: TimesheetRow) -> str:
        return f"{row.day:%a %b %d} · {_label(row)}"

    def describe(self, row: TimesheetRow, width: int) -> Iterable[Line]:
        client = [other for other in self.list.items if other.workspace == row.workspace]
        that_day = [other for other in client if other.day == row.day]
        tokens = ", ".join(
            f"{phrases.tokens(n)} {kind.replace('_', ' ')}" for kind, n in row.tokens.as_json().items()
        )
        yield from wrap([Span(row.description or "It was not banked that day.")], width)
        yield []
        yield from wrap([Span(f"{row.workspace} that day: {_totals(that_day)}", "bold")], width)
        yield from wrap([Span(f"{row.workspace} in all: {_totals(client)}", "bold")], width)
        yield from wrap([Span(f"Tokens: {tokens}", "dim")], width)
        if row.amount is None:
            yield from wrap([Span(_NO_RATE, "dim")], width)

    def draw(self) -> None:
        rows, (first, last) = self._filtered(self.data or []), self._days
        title = f"Timesheet · {first:%b %d} to {last:%b %d %Y}"
        self.fill(rows, title, self.empty_text("No thread was used in those days."), _totals(rows))

    async def do_days(self) -> None:
        hint = "last month, 2026-04, or 2026-04-01 to 2026-04-15"
        if typed := await self.cockpit.push_screen_wait(Ask("Which days?", self._range, hint)):
            parse_days(typed, local_day(self.board.now))
            self._range, self.reading.value = typed, None
            self.draw()
            self.read_again()

    async def do_export(self) -> None:
        """By default the file goes to the home folder, and not into a client's repository."""
        self.selected("There is nothing to export.")
        app, (first, last) = self.cockpit, self._days
        if typed := await app.push_screen_wait(
            Ask("Export what is listed to", f"~/timesheet-{first}-{last}.csv")
        ):
            path = Path(typed).expanduser().absolute()
            rows = self._filtered(await app.in_own_thread(lambda: self._of_every_client(priced=True)))
            await app.in_own_thread(lambda: export_timesheet(rows, path))
            app.report(f"Wrote {phrases.count(len(rows), 'row')} to {path}.")
