"""The pages share one survey of each workspace, and take turns with it."""

import contextlib
import threading
from collections.abc import Iterator

from cockpit.core.sessions.survey import Survey
from cockpit.web.boards import Boards


class Surveys:
    def __init__(self, boards: Boards) -> None:
        self._boards, self._one_at_a_time = boards, threading.Lock()
        self._kept: dict[str, Survey] = {}

    @contextlib.contextmanager
    def of(self, name: str) -> Iterator[Survey]:
        with self._one_at_a_time:
            if name in self._kept:
                self._kept[name].refresh()
            else:
                self._kept[name] = Survey(self._boards.workspace(name))
            yield self._kept[name]
