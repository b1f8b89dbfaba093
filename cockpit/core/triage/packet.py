"""The decision packet: everything that waits on the user, ranked by what it blocks and for how long."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cockpit.base.files.markdown import words
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import outbox
from cockpit.core.triage.answers import CardAnswer, read_answers
from cockpit.core.triage.records import AgedItem, Item

_Words = tuple[str, ...]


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


def _runs(text: _Words, lengths: set[int]) -> set[_Words]:
    """Every run of words in the text that has one of these lengths."""
    return {text[start : start + n] for n in lengths for start in range(len(text) - n + 1)}


def _dependants(items: Sequence[Item]) -> dict[str, list[str]]:
    """The titles of the items that depend on each item that waits on the user, by its id.

    An item depends on another if it names the other's whole title, or two or more words of it in a row.
    """
    names = {item.id: tuple(words(item.title).split()) for item in items if item.waits_on_user}
    needs = {
        place: tuple(words(item.depends_on).split()) for place, item in enumerate(items) if item.depends_on
    }
    name_lengths, need_lengths = set(map(len, names.values())) - {0}, set(map(len, needs.values())) - {0, 1}
    containing, saying = defaultdict[_Words, set[int]](set), defaultdict[_Words, set[int]](set)
    for place, need in needs.items():
        saying[need].add(place)
        for run in _runs(need, name_lengths):
            containing[run].add(place)
    titles = {}
    for name in set(names.values()):
        places = containing[name].union(*(saying.get(run, ()) for run in _runs(name, need_lengths)))
        titles[name] = list(dict.fromkeys(items[place].title for place in sorted(places)))
    return {key: titles[name] for key, name in names.items()}


def build_packet(workspace: Workspace, pending: Sequence[AgedItem]) -> list[Card]:
    answers = read_answers(workspace, [p.item for p in pending if p.item.waits_on_user])
    awake = [p for p in pending if p.item.open and not p.asleep]
    dependants = _dependants([p.item for p in awake])
    queued = {s: outbox.waiting(workspace.state, s) for s in {p.item.session for p in awake} if s}
    cards = []
    for entry in (p for p in awake if p.item.waits_on_user):
        item, answer = entry.item, answers.get(entry.item.id, CardAnswer())
        blocks = dict.fromkeys(
            [*_parts(item.blocks), *(title for title in dependants[item.id] if title != item.title)]
        )
        sent = item.session is not None and f"answer-{item.id}" not in queued[item.session]
        choices = tuple(dict.fromkeys(filter(None, (*_choices(item), answer.choice))))
        cards.append(Card(entry, tuple(blocks), choices, answer, answer.state == "confirmed" and sent))
    return sorted(cards, key=lambda card: -card.weight)
