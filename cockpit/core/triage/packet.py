"""The decision packet: everything that waits on the user, ranked by what it blocks and for how long."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cockpit.base.files.markdown import words
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import outbox
from cockpit.core.triage.answers import CardAnswer, read_answers
from cockpit.core.triage.records import AgedItem, Item


@dataclass(frozen=True, slots=True)
class Card:
    pending: AgedItem
    blocks: tuple[str, ...]
    choices: tuple[str, ...]
    answer: CardAnswer
    delivered: bool

    @property
    def weight(self) -> int:
        return (1 + len(self.blocks)) * (1 + self.pending.waited_days)


def _parts(text: str) -> list[str]:
    parts = re.split(r"\s*;\s*|\s+/\s+" if re.search(r";|\s/\s", text) else r",\s+(?:or )?|\s+or\s+", text)
    return list(dict.fromkeys(part.strip(" .") for part in parts if part.strip(" .")))


def _choices(item: Item) -> tuple[str, ...]:
    if len(own := _parts(item.options)) > 1:
        return tuple(own)
    if item.status == "ESCALATED":
        return "Keep it", "Kill it"
    if re.match(r"approve|review|sign|confirm", item.title, re.IGNORECASE):
        return "Approved", "Approved with changes", "Rejected"
    return "Yes, go ahead", "No", "I have done it"


def build_packet(workspace: Workspace, pending: Sequence[AgedItem]) -> list[Card]:
    answers = read_answers(workspace, [p.item for p in pending if p.item.waits_on_user])
    awake = [p for p in pending if p.item.open and not p.asleep]
    needs = [(p.item, f" {words(p.item.depends_on)} ") for p in awake if p.item.depends_on]
    queued = {s: outbox.waiting(workspace.state, s) for s in {p.item.session for p in awake} if s}
    cards = []
    for entry in (p for p in awake if p.item.waits_on_user):
        item, answer = entry.item, answers.get(entry.item.id, CardAnswer())
        name = f" {words(item.title)} "
        dependants = [
            other.title for other, need in needs if name in need or (need.count(" ") > 2 and need in name)
        ]
        blocks = dict.fromkeys(
            [*_parts(item.blocks), *(title for title in dependants if title != item.title)]
        )
        sent = item.session is not None and f"answer-{item.id}" not in queued[item.session]
        choices = tuple(dict.fromkeys(filter(None, (*_choices(item), answer.choice))))
        cards.append(Card(entry, tuple(blocks), choices, answer, answer.state == "confirmed" and sent))
    return sorted(cards, key=lambda card: -card.weight)
