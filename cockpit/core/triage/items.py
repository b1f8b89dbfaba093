"""Turning the tasks found in a file into items."""

import hashlib
import re
import time
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files.dates import UnclearDate, find_date, local_day
from cockpit.base.files.limits import MAX_LINE
from cockpit.base.files.markdown import scan_blocks, words
from cockpit.base.files.phrases import shorten
from cockpit.base.files.problems import Problem
from cockpit.core.sessions.records import Excerpt, Session, session_id
from cockpit.core.triage.boxes import BULLET, CHECKBOX, is_ticked
from cockpit.core.triage.layout import Found, Layout, closes_its_items, section_name
from cockpit.core.triage.records import Item
from cockpit.core.triage.restated import without_restated
from cockpit.core.triage.vocabulary import CLOSED, STATUS, UserMatcher, status_word

_ACCEPTANCE = re.compile(r"acceptance|done when|definition of done|success criteria|\bAC\s*:", re.IGNORECASE)
_WAITS = re.compile(
    r"(?<!longer )(?<!not )\b(?:waiting (?:on|for)|awaiting|gated on|blocked (?:on|by)) ([^.,;()\n]{2,40})",
    re.I,
)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_SESSION = re.compile(r"\bsession[ -]#?(\d+[a-z]?)\b", re.IGNORECASE)
_name = lru_cache(maxsize=1 << 14)(words)


class _Reading(NamedTuple):
    context: object
    """All that an item depends on besides its own text and place."""
    excerpts: tuple[Excerpt, ...]
    skipped: list[Problem]
    tasks: dict[object, tuple[Item, tuple[Problem, ...]]]


# A decision reads its file before and after it changes one line, and then the screen reads it again.
_LAST: dict[Path, _Reading] = {}


def item_id(session: str, name: str, occurrence: int = 1) -> str:
    """An id comes from the file and the title alone, so that it survives decisions and moved lines."""
    seed = f"{session}\n{name}\n{occurrence}"
    return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:8]


class ItemReader:
    """A reader of the items in one file: the registry, or the Pending section of `session`."""

    def __init__(self, path: Path, gate: UserMatcher, now: float, session: Session | None = None) -> None:
        self._path, self._gate, self._now = path, gate, now
        self._home = session.id if session else ""
        self._session = (session.absorbed_into or session.id) if session else None
        self.problems: list[Problem] = []

    def read(self, excerpts: Sequence[Excerpt]) -> list[Item]:
        context = self._home, self._session, self._gate.name, local_day(self._now), time.tzname
        last = _LAST.get(self._path)
        if last is None or last.context != context:
            last = _Reading(context, (), [], {})
        if last.excerpts != tuple(excerpts):
            last = _LAST[self._path] = self._read_changes(tuple(excerpts), last)
        self.problems = [problem for _, problems in last.tasks.values() for problem in problems]
        self.problems += last.skipped
        return [item for item, _ in last.tasks.values()]

    def _read_changes(self, excerpts: tuple[Excerpt, ...], last: _Reading) -> _Reading:
        reading = _Reading(last.context, excerpts, [], {})
        seen: Counter[str] = Counter()
        for excerpt in excerpts:
            layout = Layout(self._short_lines(excerpt, reading.skipped))
            tasks = without_restated(list(layout.tasks()), layout.lines)
            for index, remedy in layout.unread:
                message = f"this looks like a task but is not read as one; {remedy}"
                reading.skipped.append(Problem(self._path, excerpt.line + index, message))
            for found in tasks:
                name = _name(found.title)
                seen[name] += 1
                place = excerpt.line + found.start, excerpt.lines[found.start : found.end], seen[name]
                key = *place, found.style, found.sections, found.columns, found.field_lines
                known = last.tasks.get(key)
                if known is None:
                    self.problems = []
                    known = (
                        self._item(excerpt, found, item_id(self._home, name, seen[name])),
                        tuple(self.problems),
                    )
                reading.tasks[key] = known
        return reading

    def _short_lines(self, excerpt: Excerpt, skipped: list[Problem]) -> list[str]:
        lines = list(excerpt.lines)
        for index in (index for index, line in enumerate(lines) if len(line) > MAX_LINE):
            message = f"skipped this line: it is longer than {MAX_LINE:,} characters"
            skipped.append(Problem(self._path, excerpt.line + index, message))
            lines[index] = ""
        return lines

    def _date(self, text: str, line: int) -> float | None:
        try:
            when = find_date(text, self._now) if text else None
        except UnclearDate as error:
            self.problems.append(Problem(self._path, line, str(error)))
            return None
        return when.ts if when else None

    def _report_open_step(self, lines: Sequence[str], line: int) -> None:
        """A step belongs to its item, so one that is still open would leave triage with the item."""
        hidden, _ = scan_blocks(lines)
        for index, text in enumerate(lines):
            bullet = BULLET.match(text) if index and index not in hidden else None
            if bullet and (box := CHECKBOX.match(text, bullet.end())) and not is_ticked(box):
                step = shorten(text[box.end() :], 60)
                message = f"the step “{step}” is open, but its item is closed; tick it, or make it an item"
                self.problems.append(Problem(self._path, line + index, message))
                return

    def _item(self, excerpt: Excerpt, found: Found, key: str) -> Item:
        fields, line = found.fields, excerpt.line + found.start
        lines = excerpt.lines[found.start : found.end]
        text = "\n".join(line for line in lines if len(line) <= MAX_LINE)
        written = fields.get("status", "")
        status = status_word(written)
        if not written and "until" in fields:
            status = "DEFERRED"
        elif not written:
            named = (section_name(title) for title in reversed(found.sections))
            status = next((n.upper() for n in named if re.fullmatch(STATUS, n, re.IGNORECASE)), "")
        completed = words(fields.get("completed", "")) not in ("", "no", "not yet", "n a", "tbd")
        filed_away = "box" not in fields and any(map(closes_its_items, found.sections))
        closed = completed or filed_away or (bool(written) and status in CLOSED)

        waits = fields.get("waits") or (
            match[1] if (match := _WAITS.search(_SPACES.sub(" ", text.replace("*", "")))) else ""
        )
        if words(waits) in ("none", "nothing", "nobody", "n a"):
            waits = ""
        gated = (
            self._gate.is_user(waits)
            or "ESCALATED" in status
            or self._gate.says(text)
            or any(map(self._gate.says, found.sections))
            or (
                status in ("BLOCKED", "WAITING") and not waits and self._gate.is_user(fields.get("owner", ""))
            )
        )
        closed_on = self._date(f"{fields.get('completed', '')} {written}".strip(), line) if closed else None
        # Whoever dates a closing, as Cockpit does, has seen the item with its steps.
        if closed and not closed_on:
            self._report_open_step(lines, line)
        owners = [session_id(fields.get(name, "").partition(" ")[0]) for name in ("session", "owner")]
        places = (fields.get("session", ""), fields.get("owner", ""), *reversed(found.sections))
        owners += [self._session, *(session_id(m[1]) for place in places if (m := _SESSION.search(place)))]
        return Item(
            id=key,
            title=found.title,
            path=self._path,
            line=line,
            lines=tuple(lines),
            style=found.style,
            open=not closed,
            status=status,
            session=next(filter(None, owners), None),
            waits_on="you" if gated else re.sub(r" since .*", "", waits).strip(),
            waits_on_user=gated,
            acceptance="acceptance" in fields or bool(_ACCEPTANCE.search(text)),
            added=self._date(fields.get("added", ""), line),
            columns=found.columns,
            field_lines=found.field_lines,
            wraps=found.wraps,
            closed_on=closed_on,
            options=fields.get("options", ""),
            blocks=fields.get("blocks", ""),
            depends_on=fields.get("depends") or waits,
            deferred_until=self._date(fields.get("until", ""), line),
            kept=self._date(fields.get("kept", ""), line),
            gated_since=self._date(waits.partition(" since ")[2], line),
        )
