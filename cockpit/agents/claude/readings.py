"""What has been read of each transcript, kept until the file changes."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from cockpit.agents.claude.history import History
from cockpit.agents.claude.locate import subagent_files
from cockpit.agents.claude.tail import Head, Tail, read_head, read_tail, token_rate
from cockpit.base.files.paths import Stamp, stamp

T = TypeVar("T")


class _Part(Generic[T]):
    def __init__(self, read: Callable[[Path], T]) -> None:
        self._read = read
        self._known: tuple[Stamp | None, T] | None = None

    def of(self, path: Path, now: Stamp | None) -> T:
        if self._known is None or self._known[0] != now:
            self._known = now, self._read(path)
        return self._known[1]


class _Scanned:
    """Shared by the readings of one file, so that each page of the app does not hold a history of its own."""

    history: History | None = None
    """Never added to, since other threads may be using it: a copy is."""


_SCANNED: WeakValueDictionary[Path, _Scanned] = WeakValueDictionary()


class Reading:
    """One transcript. Its owner says when to `look` at the file, so that a question costs no system call."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamp: Stamp | None = None
        self._tail, self._head, self._pace = _Part(read_tail), _Part(read_head), _Part(token_rate)
        self._history = _Part(self._scan)
        self._scanned: _Scanned | None = None
        self._subagents: dict[Path, Reading] = {}
        self._listed: tuple[Stamp | None] | None = None

    def look(self) -> "Reading":
        self.stamp = stamp(self.path)
        return self

    def _scan(self, path: Path) -> History:
        scanned = self._scanned = self._scanned or _SCANNED.setdefault(path, _Scanned())
        known = scanned.history
        history = History.of(path, known and known.copy())
        if known and (history.offset, history.fingerprint) == (known.offset, known.fingerprint):
            return known
        scanned.history = history
        return history

    def tail(self) -> Tail:
        return self._tail.of(self.path, self.stamp)

    def head(self) -> Head:
        return self._head.of(self.path, self.stamp)

    def pace(self) -> float | None:
        return self._pace.of(self.path, self.stamp)

    def history(self) -> History:
        return self._history.of(self.path, self.stamp)

    def histories(self, *, busy: bool) -> list[History]:
        """Its own, then its subagents'. Only in a `busy` thread do those change while it does not."""
        if busy or self._listed != (self.stamp,):
            self._listed, known = (self.stamp,), self._subagents
            self._subagents = {f: (known.get(f) or Reading(f)).look() for f in subagent_files(self.path)}
        return [self.history(), *(subagent.history() for subagent in self._subagents.values())]
