"""Reading timeline.jsonl, in which a skill run is one row or two."""

import contextlib
import itertools
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from cockpit.base.files.decoding import decode
from cockpit.base.files.jsonl import Log, lines_backward
from cockpit.core.sessions.records import session_id
from cockpit.core.timeline.entry import TimelineEntry, skill_name
from cockpit.core.timeline.fields import known_branch, number, text, time_of

NAME = "timeline.jsonl"
OURS = "cockpit"
_OWN_EVENTS = {"bank": "bank", "compaction": "compaction", "learning-applied": "applied", "answer": "answer"}
_UNFINISHED = "unfinished"
LONGEST_RUN = 6 * 3600


class TimelineLine(msgspec.Struct, gc=False):
    skill: str
    event: str
    ts: datetime
    branch: str = ""
    session: str = ""
    outcome: str = ""
    duration_s: Any = None
    source: str = ""
    cockpit_session: str = ""
    title: str = ""
    line: int = 0


_decode = msgspec.json.Decoder(TimelineLine).decode


def _parse(record: dict[str, Any]) -> TimelineLine:
    skill, event = text(record.get("skill")), text(record.get("event")).lower()
    if not (skill and event):
        raise ValueError("it names no skill or no event")
    branch, run, outcome, source, owner, title = (
        text(record.get(key)) for key in ("branch", "session", "outcome", "source", "cockpitsession", "title")
    )
    when = datetime.fromtimestamp(time_of(record)).astimezone()
    return TimelineLine(
        skill, event, when, branch, run, outcome, record.get("durations"), source, owner, title
    )


class TimelineLog(Log[TimelineLine]):
    def __init__(self, path: Path) -> None:
        super().__init__(path, _parse)
        self._folded: tuple[list[TimelineLine], int, list[TimelineEntry]] = [], 0, []

    def _record(self, line: str) -> TimelineLine:
        """Decode a line. Nearly every one has the usual shape, which msgspec reads several times faster."""
        try:
            row = _decode(line)
        except (msgspec.MsgspecError, UnicodeError):
            row = None
        if not (row and row.skill and row.event.islower() and 1973 < row.ts.year < 2096):
            row = super()._record(line)
        row.line = self.line
        return row

    def entries(self) -> list[TimelineEntry]:
        """The same list until the file changes."""
        self.refresh()
        rows, count, _ = self._folded
        if rows is not self.records or count != len(rows):
            self._folded = self.records, len(self.records), fold(self.records, self.path)
        return self._folded[2]

    def last_rows(self, count: int) -> list[TimelineLine]:
        """The end of the file, read without the rest and so without line numbers."""
        rows = []
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            # UTF-16, and lines that end in CR alone, cannot be read from the end.
            head = file.read(4096)
            if b"\0" in head or head.count(b"\r") > head.count(b"\n") + 1:
                self.refresh()
                return [msgspec.structs.replace(row, line=0) for row in self.records[-count:]]
            for line in itertools.islice(lines_backward(file), count):
                text = (line.decode() if line.isascii() else decode(line)[0]).lstrip("\ufeff")
                with contextlib.suppress(ValueError, RecursionError):
                    rows.append(msgspec.structs.replace(self._record(text), line=0))
        return rows[::-1]


def fold(rows: Iterable[TimelineLine], path: Path) -> list[TimelineEntry]:
    """One entry for each run or event, in the file's order. Either of a run's two rows may be missing."""
    entries: list[TimelineEntry] = []
    skills, branches = cache(skill_name), cache(known_branch)
    waiting: dict[tuple[str, str], TimelineEntry] = {}
    latest: dict[tuple[str, str], str] = {}

    def added(row: TimelineLine, kind: str, skill: str, outcome: str) -> TimelineEntry:
        entry = TimelineEntry(row.ts.timestamp(), kind, skill, branches(row.branch), "", outcome, row.title)
        entry.path, entry.line = path, row.line or None
        if row.source == OURS:
            entry.session, entry.thread = session_id(row.cockpit_session) or "", row.session
        entries.append(entry)
        return entry

    def adopted(row: TimelineLine, skill: str) -> TimelineEntry | None:
        """The model often makes up the second row's session value, so the branch's open run is meant."""
        run = skill, latest.get((skill, row.branch), "")
        entry = waiting.get(run)
        if entry and entry.outcome == _UNFINISHED and 0 <= row.ts.timestamp() - entry.ts < LONGEST_RUN:
            return waiting.pop(run)
        return None

    for row in rows:
        skill = skills(row.skill)
        if row.event == "started":
            waiting[skill, row.session] = added(row, "skill", skill, _UNFINISHED)
            latest[skill, row.branch] = row.session
        elif row.event == "completed":
            entry = (
                waiting.pop((skill, row.session), None)
                or adopted(row, skill)
                or added(row, "skill", skill, "")
            )
            entry.outcome, entry.line = row.outcome.lower() or "unknown", row.line or None
            entry.branch, entry.duration = entry.branch or branches(row.branch), number(row.duration_s)
            if row.source == "stop-hook":
                # gstack closes a run when the turn ends, and the skill may still finish in a later turn.
                waiting[skill, row.session] = entry
        elif row.event in _OWN_EVENTS:
            added(row, _OWN_EVENTS[row.event], "", row.outcome)
    return entries


def _parse_usage(record: dict[str, Any]) -> tuple[str, TimelineEntry]:
    repository = "" if record.get("event") else text(record.get("repo"))
    return repository, TimelineEntry(
        time_of(record), "skill", skill_name(text(record.get("skill"))), outcome="unknown"
    )


def usage_log(root: Path) -> Log[tuple[str, TimelineEntry]]:
    """gstack's count of skill starts in all projects, which reaches back before the timeline."""
    return Log(root / "analytics" / "skill-usage.jsonl", _parse_usage)
