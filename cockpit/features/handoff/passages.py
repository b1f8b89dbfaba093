"""Cutting a message into passages, and choosing those that tell the most for their length."""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cockpit.base.files import markdown
from cockpit.base.search.words import STOP_WORDS, all_words

_LONGEST = 320
_SHORT = 70
_JOINED = 200
_NAME_WORTH = 3
_WORTH_AGAIN = 0.6
_SHORTEST_FAIR = 30
"""This is added to each length, or a passage of one word would win over a sentence."""
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\b\d\.)(?<!vs\.) +|(?<=[。！？；।])")
_CHUNK = re.compile(rf".{{1,{_LONGEST}}}(?:$|(?<=[\s,，、]))|.{{{_LONGEST}}}", re.DOTALL)
_DECORATION = re.compile(r"^(?:#+|[-*+>]) +|(?<![\w/*])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![\w/])|^\| *| *\|$")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(https?://[^()\s]{40,400}\)")
_NAME = re.compile(
    r"(?<![\w./-])(?:--[a-z][\w-]+|#\d+|[A-Z]+-\d+|[\w/-]+[._/][A-Za-z][\w./-]*\w|[A-Za-z][a-z\d]+[A-Z]\w+)"
)
_PLAIN_WORD = re.compile(r"[a-z]{3,}|\d{2,}")


@dataclass(slots=True, eq=False)
class Snippet:
    message: int
    """The index of the message that it is from."""
    place: int
    text: str
    is_code: bool = False
    worth: float = 1
    """How much its words count, for where it stands and what kind of thing it says."""


def _gap(before: str, *, is_same_line: bool) -> str:
    if before.endswith(tuple("。！？；")):
        return ""
    return " " if is_same_line or before.endswith(tuple(".:!?")) else "; "


def _sentences(lines: Sequence[str]) -> Iterator[str]:
    """A short line joins the one before it, so that a list of names keeps the words that introduce it."""
    held = ""
    for line in lines:
        text = _DECORATION.sub("", _LINK.sub(r"\1", " ".join(line.split())))
        if not text.strip("-|:=_*─ "):
            continue
        for place, sentence in enumerate(filter(None, _SENTENCE_END.split(text))):
            is_opening = len(held) < _SHORT // 2 or held.endswith(":")
            runs_on = is_opening or (len(sentence) < _SHORT and not line.startswith(("#", "**")))
            if held and runs_on and len(held) + len(sentence) < (_LONGEST if is_opening else _JOINED):
                held += _gap(held, is_same_line=place > 0) + sentence
            else:
                yield from _CHUNK.findall(held)
                held = sentence
    yield from _CHUNK.findall(held)


def passages_of(message: int, text: str) -> list[Snippet]:
    """Sentences, and code blocks with their line breaks. Neither is longer than a few lines."""
    lines = text.split("\n")
    hidden, _ = markdown.scan_blocks(lines)
    pieces: list[tuple[str, bool]] = []
    start = 0
    for end in range(1, len(lines) + 1):
        if end < len(lines) and (end in hidden) == (start in hidden):
            continue
        if start in hidden:
            code = "\n".join(line for line in lines[start:end] if line.strip(" `~"))
            pieces += [(chunk, True) for chunk in _CHUNK.findall(re.sub(r"(?m)^\s*```.*\n?", "", code))]
        else:
            pieces += [(sentence, False) for sentence in _sentences(lines[start:end])]
        start = end
    return [Snippet(message, place, said.strip(), is_code) for place, (said, is_code) in enumerate(pieces)]


def joined(passages: Sequence[Snippet]) -> str:
    """An ellipsis marks what was left out between two passages of one message."""
    text, before = "", None
    for passage in passages:
        if before:
            is_gap = before.message == passage.message and before.place + 1 < passage.place
            text += " …" if is_gap else ""
            text += "\n" if passage.is_code or before.is_code else " "
        text, before = text + passage.text, passage
    return text


def by_message(passages: Sequence[Snippet]) -> Iterator[tuple[int, str]]:
    """Each message's index, with those of its passages that are given."""
    ordered = sorted(passages, key=lambda passage: (passage.message, passage.place))
    for message, own in itertools.groupby(ordered, lambda passage: passage.message):
        yield message, joined(list(own))


def _terms(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names in a text, such as files, functions and tickets, and the stems of its words."""
    words = _PLAIN_WORD.findall(text.lower()) if text.isascii() else all_words(text)
    names = frozenset(name.rpartition("/")[2] + " " for name in _NAME.findall(text))
    return names, frozenset(word[:6] for word in words if word not in STOP_WORDS)


class Chooser:
    """A chooser takes passages one by one. A term counts for less each time that a chosen passage has used
    it.
    """

    def __init__(self, passages: Sequence[Snippet]) -> None:
        self.chosen: dict[Snippet, None] = {}
        """The passages, in the order in which they were chosen."""
        self._terms: dict[Snippet, frozenset[str]] = {}
        used: dict[int, set[str]] = {}
        names: set[str] = set()
        for passage in passages:
            own, words = _terms(passage.text)
            self._terms[passage] = own | words
            names |= own
            used.setdefault(passage.message, set()).update(own, words)
        messages = Counter(term for terms in used.values() for term in terms)
        # What many messages speak of is what the conversation was about.
        self._weights = {term: 1 + math.log(count) for term, count in messages.items()}
        for name in names:
            self._weights[name] *= _NAME_WORTH

    def _gain(self, passage: Snippet) -> float:
        told = sum(map(self._weights.__getitem__, self._terms[passage]))
        return passage.worth * (told + 0.01) / (len(passage.text) + _SHORTEST_FAIR)

    def choose(self, passages: Sequence[Snippet], room: int, overhead: int) -> int:
        """The room that is left is returned. Each passage takes `overhead` besides its own length."""
        heap = [
            (-self._gain(one), place, one) for place, one in enumerate(passages) if one not in self.chosen
        ]
        heapq.heapify(heap)
        while heap and room > overhead + 20:
            _, place, passage = heapq.heappop(heap)
            cost = len(passage.text) + 2 * passage.text.count("\n") + overhead
            if cost > room:
                continue
            gain = self._gain(passage)
            if heap and gain < -heap[0][0]:
                heapq.heappush(heap, (-gain, place, passage))
                continue
            self.chosen[passage] = None
            room -= cost
            for term in self._terms[passage]:
                self._weights[term] *= _WORTH_AGAIN
        return room

    def trimmed(self, size: Callable[[Sequence[Snippet]], int], room: int) -> list[Snippet]:
        """The chosen passages, less the last ones if they turn out too long once they are written."""
        chosen = list(self.chosen)
        while chosen and (over := size(chosen) - room) > 0:
            while chosen and over > 0:
                over -= len(chosen.pop().text) + 1
        return chosen
