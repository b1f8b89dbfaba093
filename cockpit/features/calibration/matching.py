"""This module decides which rows a prompt brings up.

Its weights were fitted to benchmarks/preferences/tuning.toml.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from cockpit.base.search.spelling import is_english
from cockpit.base.search.words import MAX_WORDS, STOP_WORDS, all_words, phrase
from cockpit.base.workspace.stays import holders
from cockpit.features.calibration import rows
from cockpit.features.calibration.edits import mute_key
from cockpit.features.calibration.phrasings import OTHER_SENSE
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import Store

MOST = 5
_KEPT_FOR_MATCHES = 2
"""Standing rows can come with the next prompt; a match is needed now."""
_KEYWORD, _SHARED_WORD = 0.18, 0.54
_BY_MEANING_ALONE = 0.12
"""This is how much further than the floor a prompt must get if its words say nothing."""
_NAMED = 0.5

Nearness = Callable[[str], dict[int, float]]


class PreferenceMatch(NamedTuple):
    row: Preference
    score: float | None
    """The score is None for a standing row."""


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
    """Judge the sense in a prompt that shares nothing else with the preference.

    One that opens with it is an order.
    """
    others = [word for word in typed if word != keyword]
    if typed[0] == keyword or len(set(others) - STOP_WORDS) < 2:
        return True
    return not _OF_WORK.isdisjoint([*others, *map(_plain, others)]) or not is_english(keyword)


def word_scores(store: Store, prompt: str) -> tuple[dict[int, float], set[int]]:
    """Return each row's score by words alone, and the rows that the prompt names by one of their keywords."""

    def holding(query: str) -> list[int]:
        return [row for (row,) in store.run("SELECT rowid FROM words WHERE words MATCH ?", query)]

    typed = all_words(prompt[:4000])
    words = list(dict.fromkeys(word for word in typed if word not in STOP_WORDS))[:MAX_WORDS]
    keywords, shared = defaultdict[int, list[str]](list), defaultdict[int, list[float]](list)
    for word in words:
        for row in holding(f"keywords: {phrase(word)}"):
            keywords[row].append(word)
        for row in (found := holding(phrase(word))):
            shared[row].append(len(found) ** -0.5)
    for pair in list(dict.fromkeys(pairwise(typed)))[: 2 * MAX_WORDS]:
        if STOP_WORDS.issuperset(pair):
            continue
        for row in holding(f"terms: {phrase(' '.join(pair))}"):
            keywords[row].append(" ".join(pair))
    for row, hits in list(keywords.items()):
        if hits[1:]:
            continue
        if is_ruled_out(rows.get(store, row), words) or not (shared[row][1:] or is_meant(hits[0], typed)):
            del keywords[row], shared[row][:]
    each = _SHARED_WORD / math.sqrt(max(len(words), 4))
    scores = {
        row: min(1, _KEYWORD * min(len(keywords.get(row, ())), 2) + each * sum(shares))
        for row, shares in shared.items()
    }
    # A row without phrasings has nothing but its keywords to be found by, so one of them can be enough.
    sql = "SELECT 1 FROM phrasings WHERE row = ? AND kind = 'given'"
    return scores, {row for row in keywords if not store.run(sql, row).fetchone()}


def scores_for(store: Store, prompt: str, nearness: Nearness | None) -> dict[int, float]:
    """Score each row from 0 to 1. A row without embeddings is judged by its words."""
    scores, named = word_scores(store, prompt)
    for row, near in (nearness(prompt) if nearness else {}).items():
        scores[row] = max((near + scores.get(row, 0)) / 2, near - _BY_MEANING_ALONE)
    return scores | {row: max(scores.get(row, 0), _NAMED) for row in named}


class Candidates:
    """The candidates are the live rows that hold for a thread in the folder `here`."""

    def __init__(self, store: Store, here: str, thread: str = "", without: Container[str] = ()) -> None:
        """`without` holds the uids of rows that it has had already."""

        self._store, self.switches = store, store.switches(thread)
        self.standing: list[int] = []
        self.subject: dict[int, float] = {}
        sql = """SELECT id, root, created, uid, superseded_by, pinned OR layer = 'general', confidence
            FROM rows WHERE state = 'live' AND thread IN ('', ?)
            ORDER BY pinned DESC, confidence DESC, id DESC"""
        holding, places = {}, dict[tuple[str, ...], bool]()
        for number, root, created, *rest in store.run(sql, thread):
            place = (root, *(key for key, _ in holders(root, created))) if root else ()
            if place not in places:
                places[place] = rows.holds_in(root, created, here)
            if places[place] and mute_key(number) not in self.switches:
                holding[number] = rest
        for number, (uid, displacer, standing, confidence) in holding.items():
            if uid in without or displacer in holding:
                continue
            if standing:
                self.standing.append(number)
            else:
                self.subject[number] = confidence

    def choose(self, scores: dict[int, float], floor: float) -> list[PreferenceMatch]:
        passed = [row for row in self.subject if scores.get(row, 0) >= max(floor, 1e-9)]
        passed.sort(key=lambda row: -(0.75 * scores[row] + 0.15 * self.subject[row]))
        standing = self.standing[: MOST - min(len(passed), _KEPT_FOR_MATCHES)]
        chosen = [PreferenceMatch(rows.get(self._store, row), None) for row in standing]
        return chosen + [
            PreferenceMatch(rows.get(self._store, row), scores[row]) for row in passed[: MOST - len(chosen)]
        ]
