"""The words that the user had Cockpit forget. Digests of their ids keep them out of every reading."""

import os
from typing import TypedDict

from cockpit.agents.transcript import History, Said, digest
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.files.paths import stamp
from cockpit.base.files.state_records import Time


class _Thread(TypedDict):
    until: Time
    words: list[int]


def _path() -> str:
    return os.path.join(state_folder(), "forgotten.json")


def add_forgotten(thread: str, until: float, said: list[Said]) -> None:
    state_file.require(_path(), dict[str, _Thread])  # Starting again would bring back what it listed.
    with state_file.edit(_path(), dict[str, _Thread]) as threads:
        earlier = threads[thread]["words"] if thread in threads else []
        threads[thread] = {"until": until, "words": sorted({*earlier, *(digest(one.id) for one in said)})}


class Forgotten:
    """The list of forgotten threads. While it is damaged, all that was said before its last change is
    forgotten.
    """

    def __init__(self) -> None:
        self._stamp = stamp(_path())
        try:
            self._threads, self.is_damaged = state_file.require(_path(), dict[str, _Thread]), False
        except FileError:
            self._threads, self.is_damaged = {}, True
        self._words = {key for thread in self._threads.values() for key in thread["words"]}

    @property
    def is_current(self) -> bool:
        return stamp(_path()) == self._stamp

    def _until(self, thread: str) -> float:
        if self.is_damaged and self._stamp:
            return self._stamp[0] / 1e9
        return self._threads[thread]["until"] if thread in self._threads else -1

    def without(self, thread: str, said: list[Said]) -> list[Said]:
        """A fork's copies go too. What a thread says after it was forgotten is new."""
        if not (self._threads or self.is_damaged):
            return said
        until = self._until(thread)
        return [one for one in said if one.ts > until and digest(one.id) not in self._words]

    def holds(self, thread: str, ts: float) -> bool:
        return ts <= self._until(thread)

    def blank(self, thread: str, history: History) -> None:
        """Empty a forgotten thread's history of words. That a subagent was started still counts."""
        until = self._until(thread)
        if until >= 0:
            history.todos = [todo for todo in history.todos if todo.ts > until]
            for call in history.calls:
                call.text = call.text if call.ts > until else ""
