"""Turning any text into words that SQLite's FTS5 can index and be asked for."""

import re
import unicodedata
from collections.abc import Callable

TOKENIZER = "porter unicode61 remove_diacritics 2"
MAX_WORDS = 48
"""A pasted page is a valid query; its first distinct words stand for it."""

_STOP_TEXT = """
a about after again all also am an and any anything are aren as at be because been before being both but by
can could couldn d did didn do does doesn doing don each else for from get gets got had has have having he
her here him his how i if in into is isn it its just let ll m may me might much must my need no not of on
onto or our ours please re s shall she should shouldn so some something such t than that the their them
then there these they thing this those to too us ve very want was wasn we were what when where whether
which while who whom whose why will with won would you your
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())

# Chinese, Japanese and Thai put no spaces between words, so their runs are indexed as overlapping pairs.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_UPPER, _LOWER = "A-ZÀ-ÖØ-ÞА-ЯЁ", r"a-zß-öø-ÿа-яё"
_IN_NAME = rf"[{_UPPER}{_LOWER}\d]"
_HUMPED = re.compile(
    rf"(?<![^\W_])(?={_IN_NAME}{{0,60}}?(?:[{_LOWER}\d][{_UPPER}]|[{_UPPER}]{{2}}[{_LOWER}]{{2}}))"
    rf"{_IN_NAME}{{3,61}}(?![^\W_])"
)
_HUMP = re.compile(rf"(?<=[{_LOWER}\d])(?=[{_UPPER}])")
_AFTER_CAPITALS = re.compile(rf"(?<=[{_UPPER}])(?=[{_UPPER}][{_LOWER}]{{2}})")
_CODE = re.compile(r"(?<![A-Za-z\d])([A-Za-z]{2,12})(\d+)(?![A-Za-z\d])")
_LANGUAGE = re.compile(r"(?i)\b(?:(c)\+\+|([cf])#)")
# Python's \w leaves out combining marks, which are the vowels of Indic scripts.
_WORD = re.compile("(?:[^\\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e00-\u0e7f])+")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """`text` without what SQLite refuses or cuts at: NULs, and the stray bytes of a badly encoded file."""
    return _UNSTORABLE.sub("\ufffd", text)


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[i : i + 2] for i in range(max(1, len(text) - 1)))} "


def _pairs_and_last(run: re.Match[str]) -> str:
    """One character is looked for as the start of a pair, and the last of a run starts none."""
    return f"{_pairs(run)}{run[0][-1]} " if len(run[0]) > 1 else _pairs(run)


def _with_parts(name: re.Match[str]) -> str:
    """Capitals in a row may be one word or two, so `getOAuthKey` gives "OAuth" as well as "Auth"."""
    parts = _HUMP.split(name[0])
    smaller = (small for part in parts for small in _AFTER_CAPITALS.split(part))
    return " ".join(dict.fromkeys((name[0], *smaller, *parts)))


def searchable(text: str) -> str:
    """`text` as it is indexed: `retryCount` is also found as "retry count", and `INV2041` as "INV-2041"."""
    return _taken_apart(text, _pairs_and_last)


def _taken_apart(text: str, split_run: Callable[[re.Match[str]], str]) -> str:
    text = storable(text)
    if not text.isascii():
        text = _UNSPACED.sub(split_run, unicodedata.normalize("NFKC", text))
    if "++" in text or "#" in text:
        text = _LANGUAGE.sub(lambda name: "c cpp" if name[1] else f"{name[2]} sharp", text)
    return _CODE.sub(r"\g<0> \1 \2", _HUMPED.sub(_with_parts, text))


def all_words(text: str) -> list[str]:
    return _WORD.findall(_taken_apart(text, _pairs).lower())


def query_words(text: str) -> list[str]:
    """The distinct words worth looking for. A query of nothing but stop words keeps them."""
    words = list(dict.fromkeys(all_words(text[:20_000])))
    return ([word for word in words if word not in STOP_WORDS] or words)[:MAX_WORDS]


def phrase(word: str) -> str:
    """One of `query_words` for MATCH. In quotes, AND, NEAR and the like are words like any other."""
    return f'"{word}"' + ("*" if len(word) == 1 and _UNSPACED.match(word) else "")
