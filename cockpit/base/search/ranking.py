"""Ranking a handful of texts in memory, and saying which words each one matched."""

import math
import re
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from typing import Generic, TypeVar

from msgspec import Struct

from cockpit.base.files.errors import CockpitError
from cockpit.base.search.words import TOKENIZER, phrase, query_words, searchable

K = TypeVar("K")
TITLE_WEIGHT = 3.0


class Match(Struct, Generic[K], frozen=True):
    key: K
    score: float
    """BM25: above zero, and comparable within one ranking."""
    words: tuple[str, ...]
    """The query's words that the text holds in some form, the most telling first."""
    coverage: float
    """The share of the query's words that matched, from 0 to 1."""


def create_word_table(database: sqlite3.Connection, name: str, *, contentless: bool = False) -> None:
    options = f"tokenize='{TOKENIZER}'" + (", content=''" if contentless else "")
    try:
        database.execute(f"CREATE VIRTUAL TABLE {name} USING fts5(title, body, {options})")
    except sqlite3.OperationalError as error:
        if "fts5" in str(error):
            raise CockpitError("Search needs FTS5, and this Python's SQLite was built without it.") from None
        raise


def _rarity_factor(total: int, holding: int) -> float:
    """FTS5 counts a word that half the texts hold as worthless, which among two texts is every word.

    This factor swaps its inverse document frequency for the variant that stays positive.
    """
    odds = (total - holding + 0.5) / (holding + 0.5)
    return math.log(1 + odds) / (math.log(odds) if odds > 1 else 1e-6)


def rank(query: str, documents: Mapping[K, str | tuple[str, str]]) -> list[Match[K]]:
    """The documents that share a word with `query`, best first. Each is a text or a (title, text)."""
    return rank_each([query], documents)[0]


def rank_each(queries: list[str], documents: Mapping[K, str | tuple[str, str]]) -> list[list[Match[K]]]:
    """`rank` for several queries, indexing the documents once."""
    with closing(sqlite3.connect(":memory:")) as database:
        create_word_table(database, "words")
        pairs = (("", text) if isinstance(text, str) else text for text in documents.values())
        database.executemany(
            "INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)",
            ((row, searchable(title), searchable(body)) for row, (title, body) in enumerate(pairs)),
        )
        keys = list(documents)

        @cache
        def scores(word: str) -> list[tuple[int, float]]:
            rows = database.execute(
                "SELECT rowid, -bm25(words, ?, 1) FROM words WHERE words MATCH ?",
                (TITLE_WEIGHT, phrase(word)),
            ).fetchall()
            return [(row, score * _rarity_factor(len(keys), len(rows))) for row, score in rows]

        return [_matches(scores, keys, query_words(query)) for query in queries]


def _matches(
    scores: Callable[[str], list[tuple[int, float]]], keys: list[K], words: list[str]
) -> list[Match[K]]:
    shares: dict[int, dict[str, float]] = {}
    for word in words:
        for row, score in scores(word):
            shares.setdefault(row, {})[word] = score
    matches = [
        Match(keys[row], sum(share.values()), _by_weight(share), len(share) / len(words))
        for row, share in sorted(shares.items())
    ]
    return sorted(matches, key=lambda match: -match.score)


def _by_weight(share: dict[str, float]) -> tuple[str, ...]:
    return tuple(sorted(share, key=lambda word: -share[word]))


def matching_words(query: str, text: str) -> list[str]:
    """These words of the text, as it spells them, are forms of the query's words."""
    if not query:
        return []
    spelt = {word: word for word in re.findall(r"[^\W_]+", text)}
    return [match.key for match in rank(query, spelt)]
