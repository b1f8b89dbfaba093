"""Whether a keyword is meant as its preference means it: a bug in a program, and not a stomach bug."""

from collections.abc import Collection, Sequence

from cockpit.base.search.spelling import is_english
from cockpit.base.search.words import STOP_WORDS, all_words
from cockpit.features.calibration.phrasings import OTHER_SENSE
from cockpit.features.calibration.records import Preference

_OF_WORK = frozenset(
    all_words("""
    add build check clean configure create debug deploy disable draft enable fix generate handle implement
    install migrate optimise optimize parse patch push refactor rename render replace revert rewrite set split
    store update upgrade validate wire make use put turn tidy write look save search we our these need
    admin api app argument array auth backend backup billing branch browser button cache checkout ci class cli
    client cluster code codebase column commit component config cron css csv customer dashboard data database
    diff directory endpoint env error exception export failing feature field file flag folder form frontend
    function handler helper html http import index input invoice job json layout log login main method
    migration module null output page parameter parser payload payment pipeline plugin pr prod python query
    queue repo report repository request response route row schema script server service settings signup sql
    staging string suite template ticket timeout ui upload url user variable version webhook worker
    """)
)


def _plain(word: str) -> str:
    return word.removesuffix("s")


def is_ruled_out(row: Preference, words: Collection[str]) -> bool:
    terms = (term.strip() for term in row.keywords.lower().split(","))
    others = {_plain(term.removeprefix(OTHER_SENSE)) for term in terms if term.startswith(OTHER_SENSE)}
    return not others.isdisjoint(map(_plain, words))


def is_meant(keyword: str, typed: Sequence[str]) -> bool:
    """For a prompt that shares nothing else with the preference. One that opens with it is an order."""
    others = [word for word in typed if word != keyword]
    if typed[0] == keyword or len(set(others) - STOP_WORDS) < 2:
        return True
    return not _OF_WORK.isdisjoint([*others, *map(_plain, others)]) or not is_english(keyword)
