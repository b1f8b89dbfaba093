"""Whether something has been learned before."""

import math
import re
from collections.abc import Mapping

from cockpit.base.search.model import Model
from cockpit.base.search.words import STOP_WORDS, all_words

SAME = 0.85
_SHORTLIST = 30
_NEGATION = re.compile(r"\b(?:not|never|no|avoid|stop|without|\w+n['’]t)\b", re.IGNORECASE)
_CONTRAST = re.compile(r"\b(?:instead|over|than|to|before|after)\b", re.IGNORECASE)


def _word_cosine(first: set[str], second: set[str]) -> float:
    return len(first & second) / math.sqrt(len(first) * len(second)) if first and second else 0


def _words(text: str) -> set[str]:
    return set(all_words(text)) - STOP_WORDS or {text}


def alike(text: str, others: Mapping[int, str], model: Model | None) -> dict[int, float]:
    """Cosines with those that share the most words: of embeddings, or without a model of the words."""
    words = _words(text)
    cosines = {key: _word_cosine(words, _words(other)) for key, other in others.items()}
    if model is None:
        return cosines
    from cockpit.features.calibration.meaning import cosines_with

    keys = sorted(cosines, key=lambda key: -cosines[key])[:_SHORTLIST]
    return dict(zip(keys, cosines_with(model, text, [others[key] for key in keys]), strict=True))


def may_contradict(first: str, second: str) -> bool:
    """ "Always squash" and "Never squash" are as close as two wordings of one wish."""
    if bool(_NEGATION.search(first)) != bool(_NEGATION.search(second)):
        return True
    ours, theirs = ([word for word in all_words(text) if word not in STOP_WORDS] for text in (first, second))
    # So are "tabs, not spaces" and "spaces, not tabs".
    return (
        bool(_NEGATION.search(first) or _CONTRAST.search(first))
        and ours != theirs
        and set(ours) == set(theirs)
    )
