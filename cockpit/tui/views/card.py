"""A decision card as lines: its question, its choices, its note, and the item as written."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cockpit.base.files import phrases
from cockpit.core.triage.packet import Card
from cockpit.widgets.spans import Line, Span, prose, wrap

_MARKS = {"selected": ("◐", "warn", "selected; again to confirm"), "confirmed": ("●", "ok", "confirmed")}


class CardLine(NamedTuple):
    card: Card
    kind: str
    """The kind is "label", "choice" or "note"."""
    choice: str = ""
    text: Line = ()
    """This is a label's text, which is wrapped beforehand."""

    @property
    def key(self) -> object:
        return None if self.kind == "label" else (self.card.pending.item.id, self.kind, self.choice)


def card_lines(card: Card, proposed: str, width: int) -> Iterator[CardLine]:
    item, late = card.pending.item, "escalate" in card.pending.flags
    days = phrases.count(card.pending.waited_days, "day")
    waited = Span(f"waiting on you for {days}", "dim")
    if late:
        waited = Span(f"{waited.text}, overdue", "alarm")
    blocks = Span(f" · holds up: {'; '.join(card.blocks)}" if card.blocks else "", "dim")
    labels = [[Span(item.title, "bold")], [waited, blocks]]
    if proposed:
        labels.append([Span(f"✉ {proposed}", "info")])
    for spans in labels:
        yield from (CardLine(card, "label", text=line) for line in islice(wrap(spans, width), 3))
    yield from (CardLine(card, "choice", choice) for choice in card.choices)
    yield CardLine(card, "note")
    for line in ([], *islice(prose("\n".join(item.lines), width, "dim"), 60)):
        yield CardLine(card, "label", text=line)


def draw_card_line(line: CardLine, width: int) -> Line:
    card, item, answer = line.card, line.card.pending.item, line.card.answer
    if line.kind == "label":
        return line.text
    if line.kind == "note":
        return [Span(f"✎ {answer.note or 'Add a note'}", "" if answer.note else "dim")]
    mark, role, state = _MARKS[answer.state] if answer.choice == line.choice else ("○", "", "")
    if state == "confirmed":
        told = "has been told" if card.delivered else "hears at its next prompt"
        state += f"; session {item.session} {told}" if item.session else "; it has no session to tell"
    return [Span(f"{mark} {line.choice}", role), Span(f"  {state}", "dim")]
