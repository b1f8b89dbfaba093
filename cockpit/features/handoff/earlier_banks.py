"""What a session's earlier banks did, in the room that the rest of a catch-up leaves."""

from collections.abc import Sequence

from cockpit.base.files import phrases
from cockpit.base.files.dates import local_day
from cockpit.core.sessions.entry_parts import DONE, read_entry
from cockpit.core.sessions.records import BankEntry
from cockpit.features.handoff.passages import Chooser, Snippet, by_message, passages_of

_NEWEST = 20
_FADING = 0.93
"""A bank's words are worth this much of those of the bank after it."""
_CLOSE_WORTH = 20
_LONGEST = 10_000


def _account(entry: BankEntry) -> str:
    """An entry's summary and what it did, or if it has no such list, all that is not carried
    forward anyway.
    """
    read = read_entry(entry.body)
    done = [text for kind, _, text in read.items if kind == DONE]
    text = "\n".join([entry.summary, *done]) if done else read.account.partition("**Files touched**")[0]
    return text[:_LONGEST]


def earlier_banks(entries: Sequence[BankEntry], closest: Sequence[BankEntry], room: int) -> tuple[str, int]:
    """The text, and the number of entries that it does not give whole. `entries` is oldest first."""
    passages: list[Snippet] = []
    read = 0
    for index, entry in enumerate(entries):
        later = len(entries) - 1 - index
        if later < _NEWEST or entry in closest:
            worth = _CLOSE_WORTH / (1 + closest.index(entry)) ** 2 if entry in closest else _FADING**later
            own, read = passages_of(index, _account(entry)), read + 1
            for passage in own:
                passage.worth = worth
            passages += own

    def written(chosen: Sequence[Snippet]) -> str:
        lines = []
        for index, text in by_message(chosen):
            when = entries[index].when
            lines.append(phrases.quotation(f"{local_day(when.ts) if when else 'Undated'}: {text}", room))
        return "\n".join(lines)

    chooser = Chooser(passages)
    chooser.choose(passages, room, 4)
    chosen = chooser.trimmed(lambda some: len(written(some)), room)
    cut = {passage.message for passage in set(passages) - set(chosen)}
    return written(chosen), len(entries) - read + len(cut)
