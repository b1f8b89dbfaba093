"""The decision packet: a card for everything that waits on the user."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.core.triage.packet import Card, build_packet
from cockpit.tui.host import Source
from cockpit.tui.pages.page import Page
from cockpit.tui.views.bars import waits_words
from cockpit.widgets.dialogs import Ask
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, cell, wrap

_EMPTY = "Nothing waits on you. A pending item that says “waiting on you” becomes a card here."
_MARKS = {"selected": ("◐", "warn", "selected; again to confirm"), "confirmed": ("●", "ok", "confirmed")}


class Part(NamedTuple):
    """One line of a card."""

    card: Card
    kind: str
    choice: str = ""
    text: Line = ()
    """For a label, which is wrapped beforehand."""


def _labels(card: Card, width: int) -> Iterator[Part]:
    item, late = card.pending.item, "escalate" in card.pending.flags
    waited = Span(f"waiting {phrases.count(card.pending.waited_days, 'day')}", "alarm" if late else "dim")
    blocks = Span(f" · blocks: {'; '.join(card.blocks)}" if card.blocks else "", "dim")
    lines = [
        *islice(wrap([Span(item.title, "bold")], width - 4), 4),
        *islice(wrap([waited, blocks], width - 4), 4),
    ]
    for index, line in enumerate(lines):
        lead = cell("" if index else f"{item.session or '–'} ", 4, "accent", right=True)
        yield Part(card, "label", text=[lead, *line])


def _draw(part: Part, width: int) -> Line:
    card, item, answer = part.card, part.card.pending.item, part.card.answer
    if part.kind == "label":
        return part.text
    if part.kind == "note":
        return [Span(f"    ✎ {answer.note or 'Add a note'}", "" if answer.note else "dim")]
    if part.kind == "gap":
        return [Span("─" * width, "faint")]
    mark, role, state = _MARKS[answer.state] if answer.choice == part.choice else ("○", "", "")
    if state == "confirmed":
        told = "has been told" if card.delivered else "hears at its next prompt"
        state += f"; session {item.session} {told}" if item.session else "; it has no session to tell"
    return [Span(f"    {mark} {part.choice}", role), Span(f"  {state}", "dim")]


def _key(part: Part) -> object:
    return (part.card.pending.item.id, part.kind, part.choice) if part.kind in ("choice", "note") else None


class PacketPage(Page):
    NAME = "packet"
    HINTS = ("packet-choose", "packet-note", "packet-send", "edit", "triage", "sessions")
    EMPTY_HINTS = ("triage", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Part] = LineList(_draw, _key)

    def body(self) -> ComposeResult:
        yield self.list

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.card.pending.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        item = self.list.item.card.pending.item if self.list.item else None
        return Source(item.path, item.line) if item else None

    def open(self) -> None:
        self.cockpit.perform("packet-choose")

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        cards = build_packet(self.cockpit.workspace, self.board.pending)
        parts: list[Part] = []
        for card in (
            card for card in cards if self.matches(card.pending.item.title, card.pending.item.session or "")
        ):
            parts += [Part(card, "gap")] if parts else []
            parts += _labels(card, max(12, self.app.size.width - 4))
            parts += [*(Part(card, "choice", choice) for choice in card.choices), Part(card, "note")]
        self.list.show(parts, self.or_no_match(_EMPTY if self.board.complete else "Reading…"))
        self.lay_out(self.list)
        waiting = sum(card.answer.state != "confirmed" for card in cards)
        self.list.caption(self.titled(f"Decide · {waits_words(waiting)}"))

    def _part(self) -> Part:
        if self.list.item is None:
            raise CockpitError("Nothing waits on you.")
        return self.list.item

    def _save(self, card: Card, answer: CardAnswer) -> None:
        save_answer(self.cockpit.workspace, card.pending.item, answer)
        self.show()

    async def do_choose(self) -> None:
        part = self._part()
        if part.kind == "note":
            await self.do_note()
        else:
            self._save(part.card, part.card.answer.toggled(part.choice))

    async def do_note(self) -> None:
        card = self._part().card

        def save(note: str) -> None:
            try:
                self._save(card, replace(card.answer, note=note.strip()))
            except CockpitError as error:
                self.cockpit.report(str(error), ok=False)

        await self.app.push_screen_wait(Ask("Note (saved as you type)", card.answer.note, changed=save))

    async def do_send(self) -> None:
        part, row = self._part(), self.row
        choice = part.choice or part.card.answer.choice
        if not choice or row is None:
            raise CockpitError(
                "Move to a choice first." if row else "It has no session. Assign it in triage first."
            )
        self._save(part.card, CardAnswer(choice, "confirmed", part.card.answer.note))
        self.cockpit.perform("go", row)


PAGE = PacketPage
