"""Which of a session's lines and bank entries matter most: those close to a task, and the user's rules."""

import math
import re
from collections.abc import Sequence

from cockpit.core.sessions.records import BankEntry

_CLOSE = 0.6
"""An entry is close if it scores this much of what the best one does."""
_MOST_ENTRIES = 2
_RULE = (
    r"(?i)\b(?:don['’]?t|do not|never|always|must|should(?:n['’]?t)?|instead|only|keep|prefer|avoid"
    r"|no need)\b|不要|不能|必须|务必|一定|不用|ないで|必ず"
)
_GENERAL = r"(?i)^\W*(?:no|use)\b|\b(?:not|rather than|without|by default|every|whenever|before)\b"
_REQUEST = r"(?i)\b(?:make sure|i want|i['’]?d like|let['’]?s|please|stop)\b|请|ください"


def sounds_like_a_rule(text: str) -> bool:
    """Whether it is worded as something that lasts, such as "never push", and not as one job to do."""
    return bool(re.search(_RULE, text))


def is_lasting(instruction: str) -> bool:
    """Whether a recorded instruction is a rule. Words that are mere talk in a prompt count here."""
    return sounds_like_a_rule(instruction) or bool(re.search(_GENERAL, instruction))


def sounds_like_a_wish(text: str) -> bool:
    return sounds_like_a_rule(text) or bool(re.search(_REQUEST, text))


def relevance(texts: Sequence[str], about: str) -> list[float]:
    """Each text scores for the words of `about` that it holds, and more for those that few texts hold."""
    from cockpit.base.search.words import query_words

    lowered, scores = [text.lower() for text in texts], [0.0] * len(texts)
    words = [word for word in query_words(about) if len(word) > 2 or not word.isascii()]
    for stem in sorted({word[:6] if word.isalpha() else word for word in words}):
        holders = [index for index, text in enumerate(lowered) if stem in text]
        for index in holders:
            scores[index] += math.log(len(texts) / len(holders)) ** 2
    return scores


def closest_entries(banks: Sequence[BankEntry], about: str) -> list[BankEntry]:
    """The entries before the last that best match, the best first. An old next action does not count."""
    earlier = banks[-2::-1] if len(banks) > 1 else []
    scores = relevance([entry.body.partition("**Next action:**")[0] for entry in earlier], about)
    ranked = sorted(range(len(earlier)), key=lambda index: -scores[index])[:_MOST_ENTRIES]
    return [earlier[index] for index in ranked if scores[index] > _CLOSE * scores[ranked[0]]]
