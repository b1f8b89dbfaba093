"""Telling a typo from a word."""

from collections.abc import Callable
from functools import cache
from string import ascii_lowercase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_SHORTEST, _LONGEST = 4, 24


@cache
def _english() -> "SpellChecker":
    """The English dictionary. It takes a fifth of a second to load, so it is asked last."""
    from spellchecker import SpellChecker

    return SpellChecker()


def is_english(word: str) -> bool:
    return word in _english()


def _one_slip_from(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return {
        *(left + right[1:] for left, right in cuts),
        *(left + right[1] + right[0] + right[2:] for left, right in cuts[:-2]),
        *(
            left + letter + right[skip:]
            for left, right in cuts
            for letter in ascii_lowercase
            for skip in (0, 1)
        ),
    }


def mended(word: str, is_held: Callable[[str], bool]) -> str:
    """The word one slip away that the texts hold, if they lack this one and it is not English."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()) or is_held(word):
        return word
    near = sorted(filter(is_held, _one_slip_from(word)))
    return word if not near or is_english(word) else max(near, key=lambda one: _english()[one])
