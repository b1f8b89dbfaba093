"""The bank log of all sessions."""

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.core.board.records import Bank, BoardRow
from cockpit.tui.host import Source
from cockpit.tui.pages.page import Page
from cockpit.tui.views.lists import bank_line
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import prose


class BanksPage(Page):
    NAME = "banks"

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Bank] = LineList(
            lambda bank, width: bank_line(bank, width, self.board.now),
            lambda bank: (bank.session, bank.ts, bank.summary),
        )
        self.entry = Reader()

    def body(self) -> ComposeResult:
        yield Container(self.list, self.entry, classes="split")

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        return Source(self.list.item.path, self.list.item.line) if self.list.item else None

    def show(self) -> None:
        banks = [bank for bank in self.board.banks if self.matches(bank.session, bank.summary)]
        empty = f"No banks yet. Press {self.cockpit.keys['bank']} on a session to make the first."
        self.list.show(banks, self.or_no_match(empty))
        self.lay_out(self.list, self.entry, most=self.share(0.5))
        self.on_line_list_moved()

    def on_resize(self) -> None:
        self.show()

    def on_line_list_moved(self) -> None:
        bank, row = self.list.item, self.row
        entries = row.session.banks if row and row.session else ()
        text = next((e.body for e in entries if e.line == bank.line), bank.summary) if bank else ""
        self.list.caption(self.titled("Banks · all sessions, newest first"), self.list.position)
        self.entry.caption(row.label if row else "")
        self.entry.show(bank, lambda width: prose(text, width))


PAGE = BanksPage
