"""The bank log of all sessions."""

from collections.abc import Hashable, Iterable

from cockpit.core.board.records import Bank, BoardRow
from cockpit.tui.host import Source
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.views.lists import bank_line
from cockpit.widgets.spans import Line, prose


class BanksPage(ListPage[Bank]):
    NAME = "banks"

    def key(self, bank: Bank) -> Hashable:
        return bank.session, bank.ts, bank.summary

    def line(self, bank: Bank, width: int) -> Line:
        return bank_line(bank, width, self.board.now)

    def heading(self, bank: Bank) -> str:
        return self.row.label if self.row else ""

    def describe(self, bank: Bank, width: int) -> Iterable[Line]:
        entries = self.row.session.banks if self.row and self.row.session else ()
        return prose(next((e.body for e in entries if e.line == bank.line), bank.summary), width)

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        return Source(self.list.item.path, self.list.item.line) if self.list.item else None

    def show(self) -> None:
        banks = [bank for bank in self.board.banks if self.matches(bank.session, bank.summary)]
        empty = f"No banks yet. Press {self.cockpit.keys['bank']} on a session to make the first."
        self.fill(banks, "Banks · all sessions, newest first", self.or_no_match(empty))
