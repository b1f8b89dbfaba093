"""What was learned about the project: learnings.jsonl, with gstack's de-duplication and decay."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.files import jsonl
from cockpit.base.files.dates import DAY, timestamp
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.problems import Problem
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.fields import known_branch, number, text, utc
from cockpit.core.timeline.folders import TimelineFolders

NAME = "learnings.jsonl"
TYPES = ("pattern", "pitfall", "preference", "architecture", "tool", "operational", "investigation")
SOURCES = ("observed", "user-stated", "inferred", "cross-model")
_DECAYING = ("observed", "inferred")
_DAYS_A_POINT = 30


class Learning(Struct, frozen=True):
    key: str
    type: str
    insight: str
    stated: int
    """The confidence as written, before any decay."""
    source: str
    files: tuple[str, ...]
    branch: str
    ts: float | None
    path: Path
    line: int

    def confidence(self, now: float) -> int:
        if self.source not in _DECAYING or self.ts is None:
            return self.stated
        return max(0, self.stated - int(max(0, now - self.ts) // DAY) // _DAYS_A_POINT)

    def matches(self, query: str) -> bool:
        where = "\n".join((self.key, self.insight, *self.files)).casefold()
        return any(word in where for word in query.casefold().split())

    @property
    def entry(self) -> TimelineEntry:
        title = f"{self.key}: {self.insight}"
        return TimelineEntry(
            self.ts or 0, "learning", "", self.branch, "", self.type, title, path=self.path, line=self.line
        )


def _log(path: Path) -> jsonl.Log[Learning]:
    def parse(record: dict[str, Any]) -> Learning:
        key, kind, insight, source = (text(record.get(name)) for name in ("key", "type", "insight", "source"))
        if not (key and kind):
            raise ValueError("it has no key or no type")
        files = record.get("files")
        return Learning(
            key,
            kind.lower(),
            insight,
            int(number(record.get("confidence")) or 5),
            source.lower(),
            tuple(filter(None, map(text, files if isinstance(files, list) else [files]))),
            known_branch(record.get("branch")),
            timestamp(record.get("ts") or record.get("timestamp")),
            path,
            log.line,
        )

    log = jsonl.Log(path, parse)
    return log


class Learnings:
    def __init__(self, folders: TimelineFolders) -> None:
        self._logs = [_log(path) for path in folders.files(NAME)]

    @property
    def problems(self) -> list[Problem]:
        return [problem for log in self._logs for problem in log.problems]

    def rows(self) -> list[Learning]:
        """Every row, superseded ones too."""
        for log in self._logs:
            log.refresh()
        return [row for log in self._logs for row in log.records]

    def current(self, now: float) -> list[Learning]:
        """The latest row for each key and type: the most confident first, then the newest."""
        return sorted(_latest(self.rows()), key=lambda row: (-row.confidence(now), -(row.ts or 0)))


def _latest(rows: Sequence[Learning]) -> list[Learning]:
    latest: dict[tuple[str, str], Learning] = {}
    for row in rows:
        known = latest.setdefault((row.key, row.type), row)
        if (row.ts or 0) > (known.ts or 0):
            latest[row.key, row.type] = row
    return list(latest.values())


def current_in(path: Path) -> list[Learning]:
    """The rows of one file that no later row of it replaces."""
    log = _log(path)
    log.refresh()
    return _latest(log.records)


def key_for(title: str) -> str:
    """A title that cannot be a key gives its first words and a checksum, so it replaces no other learning."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", title):
        return title
    import hashlib

    words = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:40].strip("-")
    return f"{words}-{hashlib.sha256(title.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


def add_learning(
    folders: TimelineFolders,
    key: str,
    kind: str,
    insight: str,
    confidence: int,
    source: str,
    files: Sequence[str],
    now: float,
) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", key):
        raise CockpitError(f"A key holds only letters, digits, _ and -, so “{key}” cannot be one.")
    if not insight.strip():
        raise CockpitError("The insight is empty.")
    row = {"skill": "learn", "type": kind, "key": key, "insight": insight.strip(), "confidence": confidence}
    row |= {"source": source, "branch": folders.branch or "unknown", "files": list(files)}
    jsonl.append(folders.home / NAME, row | {"ts": utc(now), "trusted": source == "user-stated"})


def cited(folders: TimelineFolders, answer: str) -> list[str]:
    """The known keys that an answer says it used, as in "Learning applied: cart-rounding"."""
    keys = dict.fromkeys(re.findall(r"(?i)learning applied:[\s*`\[]*([\w-]+)", answer))
    known = {row.key for row in Learnings(folders).rows()} if keys else set()
    return [key for key in keys if key in known]
