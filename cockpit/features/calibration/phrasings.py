"""Phrasings are the prompts that should bring a row up. The word index is kept in step with them."""

from collections.abc import Iterable

from cockpit.base.files.phrases import shorten
from cockpit.base.search.words import STOP_WORDS, all_words, searchable
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import Store

GIVEN, LEARNED = "given", "learned"
OTHER_SENSE = "not:"
"""This marks a word that shows a keyword to be meant in another sense, as in "bug, not:stomach"."""
_MOST_LEARNED = 8
_LONGEST = 300
_TELLING_WORDS = 3
_BETWEEN_TERMS = " 0x0 "
"""This keeps the end of one term and the start of the next from matching as a third."""


def of_row(store: Store, row: int, kind: str | None = None) -> list[str]:
    found = store.run("SELECT kind, text FROM phrasings WHERE row = ? ORDER BY id", row)
    return [text for its_kind, text in found if kind in (None, its_kind)]


def terms_of(row: Preference) -> list[str]:
    terms = (term.strip() for term in row.keywords.replace(";", ",").split(","))
    return [term for term in terms if term and not term.startswith(OTHER_SENSE)]


def index(store: Store, row: Preference) -> None:
    """Index a row after any change to what it says or is found by.

    Its embeddings wait for the next backfill.
    """
    store.run("DELETE FROM vectors WHERE row = ?", row.id)
    store.run("DELETE FROM words WHERE rowid = ?", row.id)
    terms = [words for keyword in terms_of(row) if (words := all_words(keyword))]
    store.run(
        "INSERT INTO words(rowid, keywords, terms, said) VALUES (?, ?, ?, ?)",
        row.id,
        " ".join(words[0] for words in terms if len(words) == 1),
        _BETWEEN_TERMS.join(" ".join(words) for words in terms if len(words) > 1),
        searchable("\n".join([row.content, *of_row(store, row.id)])),
    )


def attach(store: Store, row: int, texts: Iterable[str], kind: str = GIVEN) -> None:
    known = set(of_row(store, row))
    for text in dict.fromkeys(shorten(text, _LONGEST) for text in texts):
        if text and text not in known:
            store.run("INSERT INTO phrasings(row, kind, text) VALUES (?, ?, ?)", row, kind, text)


def learn(store: Store, row: Preference, prompt: str) -> None:
    """Keep a prompt on which the row was followed. "Go on" teaches nothing, and a pasted page too much."""
    telling = set(all_words(prompt)) - STOP_WORDS
    if row.is_standing or len(telling) < _TELLING_WORDS or len(prompt) > _LONGEST:
        return
    attach(store, row.id, [prompt], LEARNED)
    old = "SELECT id FROM phrasings WHERE row = ? AND kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
    store.run(f"DELETE FROM phrasings WHERE id IN ({old})", row.id, LEARNED, _MOST_LEARNED)
    index(store, row)


def unlearn(store: Store, row: int, prompt: str) -> None:
    store.run(
        "DELETE FROM phrasings WHERE row = ? AND kind = ? AND text = ?",
        row,
        LEARNED,
        shorten(prompt, _LONGEST),
    )
