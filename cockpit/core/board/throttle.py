"""How soon a change to a file is worth a new board. Busy threads write many times a second."""

import os
from collections.abc import Iterable
from pathlib import Path

_SHARES = {"state": 0.01, "growth": 0.005}
"""The part of a core that following each kind of change may take."""
_SHORTEST, _LONGEST = 1.0, 5.0


class RefreshThrottle:
    """A change on its own shows at once. Only a run of them waits, and a note or an action never does."""

    def __init__(self, registries: Iterable[Path]) -> None:
        self._registries = set(map(str, registries))
        self._due = {"urgent": 0.0, "state": 0.0, "growth": 0.0}
        self.waiting: set[str] = set()

    def _kind(self, path: str) -> str:
        folder, name = os.path.split(path)
        # The app writes alerts.json itself, in answer to a board.
        if name.lower().endswith(".jsonl") or name == "alerts.json":
            return "growth"
        return "state" if folder in self._registries else "urgent"

    def note(self, paths: Iterable[str]) -> None:
        self.waiting.update(map(self._kind, paths))

    def is_due(self, now: float) -> bool:
        return any(now >= self._due[kind] for kind in self.waiting)

    def built(self, now: float, cost: float) -> None:
        """A board was begun at `now`, and took `cost` seconds of processor time."""
        for kind in self.waiting & _SHARES.keys():
            self._due[kind] = now + min(max(_SHORTEST, cost / _SHARES[kind]), _LONGEST)
        self.waiting.clear()
