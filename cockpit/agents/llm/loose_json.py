"""This module finds the JSON in a model's reply, and cuts out each item that could only be guessed at.

The library mends commas and spelling well. Where a text or a bracket does not end, it runs on over the
items that follow without a word, so those places never reach it.
"""

import re
from dataclasses import dataclass, field
from typing import Any

Slip = tuple[str, str]
"""A part of a reply that could not be used, with the reason."""

_BROKEN, _CUT_OFF = "its JSON is broken", "the reply breaks off there"
_DEEPEST = 50
_KEY = r"""["']?\w+["']?\s*:"""
_OPENING = re.compile(rf"""\[\s*[\]{{]|\{{\s*(?:["'“}}/]|{_KEY})""")
_LEFT_OVER = re.compile(r"""[\s\]}]*,\s*["']|[\s\]}]*"\w+"\s*:""")
_ENDS = (
    rf"""\s*(?:[:}}\]]|//|/\*|\Z|"\w+"\s*:|,\s*(?:[-"'“{{}}\[\]\d/,]|true|false|null|\Z|{_KEY}))|\s+["']"""
)
"""What follows the quote that ends a text. Other quotes are part of the text, if they come in pairs."""
_PLAIN = r'(?:[^"\\]|\\.)*+'
_PAIR = rf'(?<!\w)"(?!{_ENDS}){_PLAIN}"(?!\w|{_ENDS})'
_TOKEN = re.compile(
    rf"""(?P<fence>\n```)|(?P<gap>[^\S\n]+|\n|//[^\n"]{{0,200}}(?=\n)|/\*[^"]{{0,200}}?\*/)
    |(?P<text>(?<![\w\\])"{_PLAIN}(?:{_PAIR}{_PLAIN}){{0,20}}"(?={_ENDS})
        |(?<![\w\\])'(?:[^'\\]|\\.|\b'\b)*+'(?={_ENDS})|“[^“”"]*+”(?={_ENDS}))
    |(?P<word>[\w.+-]+)|(?P<mark>[\[\]{{}},:])|(?P<stray>.)""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:["'\\/]|(?P<control>[bfnrt])|u[0-9a-fA-F]{4})|(?P<bare>\\)|\"""")
_CLOSERS = {"[": "]", "{": "}"}


def _strict(text: str) -> str | None:
    """Return a text as JSON spells it, or None if its `\\n` could be a line break or part of a path."""
    if {"control", "bare"} <= {escape.lastgroup for escape in _ESCAPE.finditer(text)}:
        return None
    spellings = {"\\": "\\\\", '"': '\\"', "\\'": "'"}
    inside = _ESCAPE.sub(lambda escape: spellings.get(escape[0], escape[0]), text[1:-1])
    return '"' + re.sub(r"[\0-\x1f]", lambda control: f"\\u{ord(control[0]):04x}", inside) + '"'


@dataclass
class _Bracket:
    """An open list or object, and the member of it that is being read."""

    closer: str
    start: int
    """Where the member begins in the reply."""
    kept: int
    """How many tokens were kept before the member."""
    shape: str = ""
    """The member so far, with a `v` for each key or value."""
    is_broken: bool = False
    keys: set[str] = field(default_factory=set)

    @property
    def whole_shape(self) -> str:
        return "v" if self.closer == "]" else "v:v"


class _Sieve:
    """One list or object of a reply, read a token at a time."""

    def __init__(self, reply: str, slips: list[Slip]) -> None:
        self._reply, self._slips = reply, slips
        self._open: list[_Bracket] = []
        self.kept: list[str] = []

    def read(self, start: int) -> int:
        """Keep what is sound from that place on, and return where the list or object ends."""
        for token in _TOKEN.finditer(self._reply, start):
            if token["fence"]:
                return self._break_off(token.start())
            if not token["gap"]:
                self._take(token)
            if not self._open:
                return token.end()
        return self._break_off(len(self._reply))

    def _break_off(self, end: int) -> int:
        """Close what is open. The last item is known to be whole only if its own bracket ends it."""
        item = self._item()
        is_whole = item is self._open[-1] and not item.is_broken and self.kept[-1] in (",", "]", "}")
        if is_whole:
            self._slips.append((f"whatever followed {self._reply[:end].rstrip()[-60:]}", _CUT_OFF))
        else:
            self._slips.append((self._reply[item.start : end].strip(), _CUT_OFF))
            del self.kept[item.kept :]
        while self._open[-1] is not item:
            self._open.pop()
        while self._open:
            self._add_closer()
        return end

    def _item(self) -> _Bracket:
        """What a slip costs is a member of the outermost list, or else of the object that it is in."""
        return next((bracket for bracket in self._open if bracket.closer == "]"), self._open[-1])

    def _take(self, token: re.Match[str]) -> None:
        if token[0] in ("]", "}"):
            self._close(token)
        elif token[0] == ",":
            # A comma among the words of a broken text does not end its item.
            if not self._open[-1].is_broken or self.kept[-1][-1] in "\"'}]":
                self._end_member(token.start(), token.end())
        elif token[0] in _CLOSERS and len(self._open) < _DEEPEST:
            if self._open:
                self._add(token, "v")
            self.kept.append(token[0])
            self._open.append(_Bracket(_CLOSERS[token[0]], token.end(), len(self.kept)))
        elif spelled := _strict(token[0]) if token["text"] else token["word"]:
            self._add(token, "v")
            self.kept.append(spelled)
        else:
            self._add(token, token[0] if token[0] == ":" else "?")
            self.kept.append(token[0])

    def _add(self, token: re.Match[str], shape: str) -> None:
        last = self._open[-1]
        if token[0] == "{" and last.closer == "}" and last.shape in ("", "v:v") and self._is_in_item():
            # The next item begins, and this one has lost its closing brace.
            self._item().is_broken = True
            self._open.pop()
            last = self._open[-1]
        lacks_comma = last.shape == last.whole_shape and (token["text"] or token[0] in _CLOSERS)
        if lacks_comma and (token[0] == "{" or not self._item().is_broken):
            self._end_member(token.start(), token.start())
            last = self._open[-1]
        last.shape = last.shape[:3] + shape
        if not last.whole_shape.startswith(last.shape):
            self._item().is_broken = True
        elif shape == ":":
            # The library would keep only the last value of a key that is repeated.
            self._item().is_broken |= self.kept[-1] in last.keys
            last.keys.add(self.kept[-1])

    def _is_in_item(self) -> bool:
        return len(self._open) > 1 and self._open[-2] is self._item()

    def _end_member(self, end: int, following: int) -> None:
        last = self._open[-1]
        if last.shape not in ("", last.whole_shape):
            self._item().is_broken = True
        if last.is_broken:
            self._slips.append((self._reply[last.start : end].strip(), _BROKEN))
            del self.kept[last.kept :]
        elif last.shape:
            self.kept.append(",")
        self._open[-1] = _Bracket(last.closer, following, len(self.kept), keys=last.keys)

    def _add_closer(self) -> None:
        """The library reads sound JSON exactly, so the comma after the last member goes."""
        if self.kept[-1] == ",":
            self.kept.pop()
        self.kept.append(self._open.pop().closer)

    def _close(self, token: re.Match[str]) -> None:
        if token[0] == self._open[-1].closer:
            self._end_member(token.start(), token.end())
            self._add_closer()
            return
        self._item().is_broken = True
        if len(self._open) > 1 and self._open[-1] is not self._item():
            self._open.pop()
            self._close(token)


def read_json(reply: str) -> tuple[list[Any], list[Slip]]:
    """Return each list or object in a reply, whatever fence or remark is around it, and what was cut out."""
    import json_repair

    reply = reply.encode(errors="replace").decode()
    values, slips, end = [], list[Slip](), 0
    while opening := _OPENING.search(reply, end):
        sieve = _Sieve(reply, slips)
        end = sieve.read(opening.start())
        values.append(json_repair.loads("".join(sieve.kept)))
        if _LEFT_OVER.match(reply, end):
            slips.append((reply[end:].strip(), _BROKEN))
    return values, slips
