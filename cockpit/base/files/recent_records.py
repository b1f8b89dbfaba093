"""A log's recent records, without reading its past again. Hooks use this, so only the standard library."""

import contextlib
import math
from collections import deque
from typing import Generic, Protocol, TypeVar

from cockpit.base.files.cache import CacheFile
from cockpit.base.files.dates import DAY
from cockpit.base.files.folders import key_for
from cockpit.base.files.jsonl import Log, fingerprint
from cockpit.base.files.paths import stamp

_FEWEST_DAYS = 3
_WORTH_SAVING = 1 << 14


class _Timed(Protocol):
    @property
    def ts(self) -> float: ...


T = TypeVar("T", bound=_Timed)


class RecentLog(Log[T], Generic[T]):
    """The records from `since` on. Nothing before the bookmark is later, so lines may be in any order.

    With `last`, it is instead at least that many of the last records, and every bad line is reported.
    """

    def __init__(self, log: Log[T], since: float, now: float, *, last: int | None = None) -> None:
        self._last = last
        super().__init__(log.path, log._parse)
        # A bookmark for each reach, so that a hook does not take away the one that a report needs.
        days = max(_FEWEST_DAYS, math.ceil((now - since) / DAY))
        self._since, self._horizon = since, now - days * DAY
        self._bookmark = CacheFile(
            f"bookmarks/{key_for(log.path)}-{days}d-{last}", tuple[int, float, int, bytes]
        )
        if bookmark := self._bookmark.load():
            offset, newest, line, sign = bookmark
            if newest < since and 0 < offset <= (stamp(log.path) or (0, 0))[1]:
                self._offset = self._saved = offset
                self._newest, self._line, self._fingerprint = newest, line, sign

    def _reset(self) -> None:
        super()._reset()
        self._saved = 0
        self._marks = deque([(0, 0)], 1 + (self._last or 0))
        self._newest, self._in_the_past = 0.0, True

    def _record(self, line: str) -> T:
        if self.records and self.records[-1].ts < self._since and not self._last:
            self.records.pop()
        elif self._last and len(self.records) > 2 * self._last:
            del self.records[: -self._last]
        record = super()._record(line)
        if self._in_the_past:
            self._marks.append((self._offset, self._line))
            self._in_the_past = record.ts < self._horizon
            self._newest = max(self._newest, record.ts) if self._in_the_past else self._newest
        return record

    def _reject(self, cause: str) -> None:
        super()._reject(cause)
        self._in_the_past &= self._last is None

    def refresh(self) -> None:
        super().refresh()
        self._save()

    def _save(self) -> None:
        mark, line = self._marks[0]
        if mark - self._saved < _WORTH_SAVING:
            return
        self._saved = mark
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            if fingerprint(file, self._offset) == self._fingerprint:
                self._bookmark.save((mark, self._newest, line, fingerprint(file, mark)))


def recent(log: Log[T], since: float, now: float) -> list[T]:
    """The records from `since` on, in the file's order. Bad lines among them go to `log.problems`."""
    reader = RecentLog(log, since, now)
    reader.refresh()
    log.problems = reader.problems
    return [record for record in reader.records if record.ts >= since]
