"""What stands in a session: every line of its banks and its own sections that nothing later has settled.

It is worked out from the session file alone, so it needs no state and works on any existing bank log.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files import markdown
from cockpit.base.files.dates import When, iso
from cockpit.base.files.paths import Memo
from cockpit.core.sessions.entry_parts import (
    DECISION,
    DONE,
    FAILED,
    GOAL,
    INSTRUCTION,
    LOOP,
    SETTLED,
    items_of,
    kind_of,
    read_entry,
)
from cockpit.core.sessions.folder import ARCHIVE
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing_section import NOTE, STANDING, TASK, read_changes

KINDS = (TASK, GOAL, INSTRUCTION, LOOP, DECISION, FAILED, NOTE)
"""The kinds of line, in the order in which they are shown."""
BY_BANK, BY_USER = "bank", "user"
_REFERENCE = re.compile(r"[\[`(]*([0-9a-f]{7})\b[\]`)]*")
_BANKED = "banked"
_BOX = re.compile(r"^\[ \] +")
_TICKED = re.compile(r"\[[xX]\] +(.*)|~~(.+?)~~(?:\W.*)?|(?:✅|✓|DONE\b|CLOSED\b|RESOLVED\b)\W*(.*)")
_AROUND_TITLE = re.compile(r"^\[.\] | \(added .*")
_OUTCOME = re.compile(r" (?:→|->|—|–|-) |: | \(")
_SMALL_WORDS = frozenset(("a", "an", "the", "s", "is", "was", "has", "been", "now", "done"))


class StandingLine(NamedTuple):
    id: str
    """The line's id comes from its words alone, so it is the same wherever they are repeated."""
    kind: str
    text: str
    when: When | None
    source: str
    """`BY_BANK`, `BY_USER`, or the title of a hand-written section."""
    session: Session
    """The session in whose file it is, which may be one that this one took over from."""
    line: int
    bank: int = 0
    """The number of its bank entry, from 1."""

    @property
    def source_words(self) -> str:
        return f"bank {self.bank}" if self.bank else self.source

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "ts": iso(self.when.ts) if self.when else None,
            "source": self.source_words,
            "session": self.session.id,
            "line": self.line,
        }


def line_id(text: str) -> str:
    plain = " ".join(text.casefold().replace("*", "").replace("`", "").split()).rstrip(".")
    return f"{zlib.crc32(plain.encode(errors='replace')) >> 4:07x}"


def _stems(text: str) -> tuple[str, ...]:
    """The words without their endings, so that "Rotated the key" is "Rotate the key"."""
    words = (word for word in markdown.words(text).split() if word not in _SMALL_WORDS)
    return tuple(sorted(word.removesuffix("ed").removesuffix("e") for word in words))


def _event(
    session: Session, kind: str, text: str, line: int, when: When | None, source: str, bank: int = 0
) -> StandingLine:
    if kind == LOOP and (ticked := _TICKED.fullmatch(text)):
        kind, text = SETTLED, ticked[1] or ticked[2] or ticked[3]
    text = _BOX.sub("", text)
    return StandingLine(line_id(text), kind, text, when, source, session, line, bank)


def _events(session: Session) -> Iterator[tuple[tuple[float, int], StandingLine]]:
    """What its file adds and settles, each with its place in time. Within a minute, the user comes last."""
    for title, excerpt in session.sections:
        lines, name = excerpt.lines, markdown.words(title)
        if name == STANDING:
            ts = 0.0
            for kind, index, text, when in read_changes(lines):
                ts = max(ts, when.ts if when else 0)
                order = float("inf") if kind == SETTLED and not when else ts
                yield (order, 1), _event(session, kind, text, excerpt.line + index, when, BY_USER)
            continue
        kind = kind_of(title) if kind_of(title) in KINDS else NOTE
        for index, text in items_of(lines, 0, len(lines)):
            yield (0, 0), _event(session, kind, text, excerpt.line + index, None, title or "top of the file")
    ts = 0.0
    for number, entry in enumerate(session.banks, 1):
        ts, read = max(ts, entry.when.ts if entry.when else 0), read_entry(entry.body)
        if not read.is_note:
            yield (ts, 0), _event(session, _BANKED, "", entry.line, entry.when, BY_BANK)
        first = entry.line + 1 + entry.gap
        # An entry settles first, so that it can put new words in the place of old ones.
        for kind, index, text in sorted(read.items, key=lambda item: item[0] not in (SETTLED, DONE)):
            yield (ts, 0), _event(session, kind, text, first + index, entry.when, BY_BANK, number)


class _Tally:
    """The lines that stand after the events so far."""

    def __init__(self) -> None:
        self.lines: dict[str, StandingLine] = {}
        self._loops: dict[tuple[str, ...], str] = {}
        self._goal: list[StandingLine] = []
        self._task = ""

    def take(self, event: StandingLine) -> None:
        if event.kind == _BANKED:
            self._end_task()
        elif event.kind == DONE:
            self._close_loop(event.text)
        elif event.kind == SETTLED:
            self._settle(event)
        elif event.text:
            self._add(event)

    def _end_task(self) -> None:
        if self._task in self.lines and self.lines[self._task].kind == TASK:
            del self.lines[self._task]

    def _add(self, line: StandingLine) -> None:
        if line.kind == TASK:
            self._end_task()
            self._task = line.id
        elif line.kind == LOOP:
            self._loops[_stems(line.text)] = line.id
        elif line.kind == GOAL and line.source in (BY_BANK, BY_USER):
            replaced = [old for old in self._goal if not line.bank or old.bank != line.bank]
            for old in replaced:
                self.lines.pop(old.id, None)
            self._goal = [line] if replaced else [*self._goal, line]
        earlier = self.lines.get(line.id)
        # A bank that repeats the user's own line does not take it over.
        if not (earlier and line.bank and not earlier.bank):
            self.lines.pop(line.id, None)
            self.lines[line.id] = line

    def _close_loop(self, text: str) -> None:
        if self._loops:
            self.lines.pop(self._loops.pop(_stems(text), ""), None)

    def _settle(self, event: StandingLine) -> None:
        """Close the lines that an event names by id, or else by their words, which an outcome may follow."""
        for key in named_ids(event.text):
            self.lines.pop(key, None)
        cuts = [match.start() for match in _OUTCOME.finditer(event.text[:2000])]
        for text in (event.text, *(event.text[:cut] for cut in cuts)):
            self.lines.pop(line_id(text), None)
            self._close_loop(text)


def named_ids(text: str) -> list[str]:
    """The ids with which a Settled line opens. One further on may be a commit's, or the replacement's."""
    found, at = [], 0
    while match := _REFERENCE.match(text, at):
        found.append(match[1])
        at = len(text) - len(text[match.end() :].lstrip(", ").removeprefix("and "))
    return found


@Memo
def _archived(path: Path) -> Session:
    from cockpit.core.sessions.reader import read_session

    return read_session(path)


def _with_forebears(session: Session, sessions: Sequence[Session]) -> list[Session]:
    """The session, after those that it inherited from or absorbed, be they archived."""
    found = [session]
    for heir in found:
        for number in filter(None, (heir.inherited_from, *heir.absorbed)):
            paths = (heir.path.parent / ARCHIVE).glob(f"session*{number}*.md")
            named = (one for group in (sessions, map(_archived, paths)) for one in group if one.id == number)
            if all(one.id != number for one in found) and (forebear := next(named, None)):
                found.append(forebear)
    return found[::-1]


def _title(text: str) -> str:
    return markdown.words(_AROUND_TITLE.sub("", markdown.unformatted(text)))


def _pending_titles(session: Session) -> set[str]:
    """A loop that the Pending section lists is an item there, open or closed, and no longer a loop."""
    return {_title(line) for excerpt in session.pending for line in excerpt.lines}


def what_stands(session: Session, sessions: Sequence[Session] = ()) -> list[StandingLine]:
    """The lines by kind, oldest first within each. It may have inherited from one of `sessions`."""
    tally = _Tally()
    events = [event for one in _with_forebears(session, sessions) for event in _events(one)]
    for _, event in sorted(events, key=lambda event: event[0]):
        if event.kind != TASK or event.session is session:
            tally.take(event)
    listed = _pending_titles(session)
    lines = (line for line in tally.lines.values() if line.kind != LOOP or _title(line.text) not in listed)
    return sorted(lines, key=lambda line: KINDS.index(line.kind))
