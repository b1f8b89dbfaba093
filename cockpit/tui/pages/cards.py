"""The half of Triage that shows the selected item's decision card, and takes its answer."""

from collections.abc import Callable

from msgspec.structs import replace

from cockpit.base.files.errors import CockpitError
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.core.triage.packet import Card, build_packet
from cockpit.core.triage.records import AgedItem
from cockpit.features.record import CARDS
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.views.card import CardLine, card_lines, draw_card_line
from cockpit.widgets.dialogs import Ask
from cockpit.widgets.line_list import LineList


class _CardPane(LineList[CardLine]):
    def __init__(self, turn: Callable[[int], None]) -> None:
        super().__init__(draw_card_line, lambda line: line.key, classes="pane minor")
        self._turn = turn

    def step(self, lines: int) -> None:
        """Scroll the card. Past its first or last line lies the next card."""
        before = self.item
        super().step(lines)
        if lines and self.item is before:
            self._turn(1 if lines > 0 else -1)


class WithCards(ListPage[AgedItem]):
    def __init__(self) -> None:
        super().__init__()
        self.card = _CardPane(self._turn_card)
        self.cards: dict[str, Card] = {}
        """The cards are held by item key, the most pressing first."""
        self.proposed: dict[str, str] = {}
        """This holds what a dashboard would have done with each item, by the item's key."""

    @property
    def selected_workspace(self) -> str:
        return self.list.item.workspace if self.list.item else ""

    @property
    def places(self) -> tuple[str, ...]:
        return (*super().places, CARDS) if self.focused is self.card else super().places

    def read_cards(self) -> None:
        cards = [
            card for host in self.cockpit.covered for card in build_packet(host.workspace, host.board.pending)
        ]
        if self.cockpit.covered[1:]:
            cards.sort(key=lambda card: -card.pending.waited_days)
        self.cards = {card.pending.key: card for card in cards}

    def show_card(self) -> None:
        key = self.list.item.key if self.list.item else ""
        card, shown = self.cards.get(key), self.card.item
        if card is None and self.focused is self.card:
            self.set_focus(self.list)
        for pane, wanted in ((self.card, bool(card)), (self.detail, bool(key) and not card)):
            if pane.display != wanted:
                pane.display = wanted
        if card:
            width = self.app.size.width
            lines = card_lines(
                card, self.proposed.get(key, ""), max(12, (width * 2 // 5 if width >= 100 else width) - 5)
            )
            self.card.show(list(lines), rewind=shown is None or shown.card.pending.key != key)
            self.card.caption(f"Decision card {list(self.cards).index(key) + 1} of {len(self.cards)}")

    def _listed_cards(self) -> list[str]:
        listed = {pending.key for pending in self.list.items}
        return [key for key in self.cards if key in listed]

    def _turn_card(self, step: int) -> None:
        keys = self._listed_cards()
        if self.list.item and 0 <= (place := keys.index(self.list.item.key) + step) < len(keys):
            self.list.select(keys[place])

    def arrive(self, action: str) -> None:
        if action != CARDS:
            self.set_focus(self.list)
        elif keys := self._listed_cards():
            self.list.select(next((k for k in keys if self.cards[k].answer.state != "confirmed"), keys[0]))
            self.set_focus(self.card)
        else:
            self.cockpit.report("Nothing is waiting on you. An item that says “waiting on you” gets a card.")

    def on_descendant_focus(self) -> None:
        self.redraw_keys()

    def open(self) -> None:
        if self.focused is self.card:
            self.cockpit.perform("packet-choose")
        elif self.card.display:
            self.set_focus(self.card)
        else:
            super().open()

    def _card_line(self) -> CardLine:
        if self.card.item is None:
            raise CockpitError("Nothing is waiting on you.")
        return self.card.item

    def _save(self, card: Card, answer: CardAnswer) -> None:
        save_answer(self.cockpit.host_named(card.pending.workspace).workspace, card.pending.item, answer)
        self.read_cards()
        self.show_card()

    async def do_choose(self) -> None:
        line = self._card_line()
        if line.kind == "note":
            await self.do_note()
        else:
            self._save(line.card, line.card.answer.toggled(line.choice))

    async def do_note(self) -> None:
        card = self._card_line().card

        def save(note: str) -> None:
            with self.cockpit.surviving():
                self._save(card, replace(card.answer, note=note.strip()))

        if card.answer.state != "confirmed":
            await self.app.push_screen_wait(Ask("Note (saved as you type)", card.answer.note, changed=save))
            return
        # A confirmed answer can be delivered at any moment, so its note is saved only once it is whole.
        typed = [card.answer.note]
        await self.app.push_screen_wait(Ask("Note (saved when you close it)", typed[0], changed=typed.append))
        save(typed[-1])

    async def do_send(self) -> None:
        line, row = self._card_line(), self.row
        choice = line.choice or line.card.answer.choice
        if not choice or row is None:
            raise CockpitError("Move to a choice first." if row else "It has no session. Assign it first.")
        self._save(line.card, CardAnswer(choice, "confirmed", line.card.answer.note))
        self.cockpit.perform("go", row)
