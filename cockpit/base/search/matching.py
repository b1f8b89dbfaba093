"""Asking a stored table of words, named `words`, for its best rows."""

import itertools
import re
import sqlite3
from collections.abc import Collection

from cockpit.base.search.ranking import TITLE_WEIGHT
from cockpit.base.search.spelling import mended
from cockpit.base.search.words import phrase, query_words

_SCORED = 3000
_MOST_MENDED = 12
_WHOLE_WORD = 200
"""A word that this many rows hold is taken to be finished."""


def query_phrases(database: sqlite3.Connection, query: str, typing: bool) -> list[str]:
    """The phrases to look for. While `typing`, the last word may be half done."""
    words = query_words(query)
    phrases = [phrase(word) for word in words]
    if words and typing and query[-1:].isalnum() and len(words[-1]) > 2 and query.lower().endswith(words[-1]):
        phrases[-1] = _completion(database, words[-1])
    return phrases


def _count(database: sqlite3.Connection, match: str, most: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return int(database.execute(sql, (match, most)).fetchone()[0])


def best_rows(
    database: sqlite3.Connection, phrases: list[str], limit: int, where: str = "1", ties: str = "ASC"
) -> dict[int, float]:
    """Scoring is the slow part, so in a large index only the passages likeliest to win are scored.

    Those have one of the rarer words. If no word is rare, they have it in the title, or have all the words.
    """
    sizes = sorted((size, word) for word in phrases if (size := _count(database, word, _SCORED + 1)))
    words = [word for _, word in sizes]
    if not words:
        return {}
    rare = sum(total <= _SCORED for total in itertools.accumulate(size for size, _ in sizes))
    every = " OR ".join(words)
    pools = [" OR ".join(words[:rare])] if rare else [f"title: ({every})", " AND ".join(words), every]

    def best_of(pools: list[str], most: int) -> dict[int, float]:
        newest = f"SELECT rowid FROM words WHERE words MATCH ? AND {where} ORDER BY rowid DESC LIMIT {most}"
        sql = f"""WITH pool(id) AS ({" UNION ALL ".join([f"SELECT * FROM ({newest})"] * len(pools))})
            SELECT rowid, -bm25(words, ?, 1) FROM words WHERE words MATCH ?
            AND rowid >= (SELECT min(id) FROM pool) AND +rowid IN pool ORDER BY 2 DESC, 1 {ties} LIMIT ?"""
        return dict(database.execute(sql, (*pools, TITLE_WEIGHT, every, limit)))

    # The rare words may be only in rows that `where` leaves out.
    return best_of(pools, _SCORED // len(pools)) or (best_of([every], _SCORED // 3) if rare else {})


def best_coverage(database: sqlite3.Connection, phrases: list[str], rows: Collection[int]) -> float:
    """The largest share of the phrases that one of the rows holds."""
    if not (rows and phrases):
        return 0
    holders = " UNION ALL ".join(["SELECT rowid AS id FROM words WHERE words MATCH ?"] * len(phrases))
    sql = f"""SELECT count(*) FROM ({holders}) WHERE +id IN ({",".join(map(str, rows))})
        GROUP BY id ORDER BY 1 DESC LIMIT 1"""
    return max((held for (held,) in database.execute(sql, phrases)), default=0) / len(phrases)


def without_typos(database: sqlite3.Connection, query: str, typing: bool) -> str:
    words = query_words(query)
    for word in words[: min(_MOST_MENDED, len(words) - (typing and query[-1:].isalnum()))]:
        if (right := mended(word, lambda one: bool(_count(database, phrase(one), 1)))) != word:
            query = re.sub(rf"\b{word}\b", right, query, flags=re.IGNORECASE)
    return query


def _completion(database: sqlite3.Connection, word: str) -> str:
    """The index holds stems, and "migrati" is already longer than "migrat", so step back until it fits."""
    if _count(database, phrase(word), _WHOLE_WORD) < _WHOLE_WORD:
        for size in range(len(word), max(len(word) - 4, min(len(word) - 1, 4)), -1):
            if _count(database, prefix := f'"{word[:size]}"*', 1):
                return prefix
    return phrase(word)
