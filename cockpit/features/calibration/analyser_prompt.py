"""This module builds the analyser's question, within the size that is allowed for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cockpit.agents.llm.records import QUOTATION
from cockpit.base.files import phrases
from cockpit.base.files.phrases import shorten
from cockpit.features.calibration.observations import MEMORY_DIMENSIONS, ROW_DIMENSIONS, VERDICTS
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.turns import USER, Turn

ENVELOPE = 60_000
"""This is how many characters may be sent, and may come back."""
MOST_LISTED = 25
_CUTS = ((ENVELOPE, ENVELOPE), (4000, 1500), (2000, 600), (1000, 250))
"""This is how much of a user's turn and of an assistant's is kept, at each try to make the thread fit."""


def _keys(dimensions: Mapping[str, tuple[str, str]]) -> str:
    return "\n".join(f'- "{name}": {about}' for name, (_, about) in dimensions.items())


SYSTEM = f"""\
You read one conversation between a user and a coding assistant, to learn how this user wants to be worked \
with. {QUOTATION}

Answer with one JSON object and nothing else. The quoted names below are its keys, all at the top level, and \
each holds a list. An empty list is the usual answer: \
never pad.

Preferences, which will be shown to the assistant in later conversations:
{_keys(ROW_DIMENSIONS)}
Each is an object with:
- "content": one plain sentence that tells the assistant what to do. No hedging: if you would write \
"possibly", "may or may not" or "unclear if", leave the item out. Nothing that held for this one task \
alone.
- "quote": the user's own words that show it, copied exactly from one USER turn, with no gaps. Not text \
that the user merely pasted. An item whose quote is not found is discarded.
- "phrasings": 4 short, general, first-person prompts that should bring it up.
- "examples": 8 concrete prompts, as this user might type them on other days, to which it applies. They \
name specific things, tools and symptoms, differ from each other, and mostly avoid the preference's own \
words.
- "keywords": 6 to 12 lower-case words or two-word terms that strongly suggest the situation; no generic \
words.
- "general": true only if it applies to every prompt, whatever the subject.
- "replaces": the number of a known row that the user has now reversed or changed; otherwise null.

Memories, which can be searched for later. Each is an object with "content", which stands on its own:
{_keys(MEMORY_DIMENSIONS)}

"{VERDICTS}": a verdict on each listed delivery, as an object with "delivery" (its number), "outcome" and \
"evidence" (one sentence). The outcome is "followed" if the assistant did as the row says, "ignored" if it \
did not, and "corrected" if the user objected to what the row asks for. Give no verdict if nothing in the \
conversation called for the row.
"""


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]}\n[…]\n{text[-(limit // 3) :]}"


def _written(turn: Turn) -> str:
    return f"[{turn.number}] {turn.who.upper()}\n{phrases.quotation(turn.text, ENVELOPE)}\n"


def fitting(turns: Sequence[Turn], lists: int) -> tuple[list[Turn], bool]:
    """Return the turns to send, and whether any text was cut.

    Long answers go first, and then the oldest turns.
    """
    room = ENVELOPE - lists - len(SYSTEM)
    for user, assistant in _CUTS:
        kept = [replace(t, text=_cut(t.text, user if t.who == USER else assistant)) for t in turns]
        sizes = [len(_written(turn)) + 1 for turn in kept]
        if (total := sum(sizes)) <= room:
            return kept, kept != list(turns)
    first = 0
    while total > room:
        total, first = total - sizes[first], first + 1
    return kept[first:], True


def question(turns: Sequence[Turn], known: Sequence[Preference], delivered: Sequence[Delivery]) -> str:
    """`known` includes the rows of `delivered`."""
    parts = ["# Known rows; do not report these again"] if known else []
    parts += [f"Row {row.id}\n{phrases.quotation(shorten(row.content, 250))}" for row in known]
    if delivered:
        parts.append("\n# Deliveries to judge")
    for delivery in delivered:
        parts += [f"Delivery {delivery.id}: row {delivery.row}, shown with this prompt"]
        parts += [phrases.quotation(shorten(delivery.prompt, 120))]
    return "\n".join([*parts, "\n# The conversation\n", *map(_written, turns)]).lstrip()
