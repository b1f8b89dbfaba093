"""The one way in which the app reads anything that the board does not hold."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.tui.host import Host

K = TypeVar("K")
T = TypeVar("T")


class Loader(Generic[K, T]):
    """A loader reads in a thread, one reading at a time. Of the requests made meanwhile, it serves the
    latest.
    """

    def __init__(
        self, app: Callable[[], Host], read: Callable[[K], T], done: Callable[[], None], rest: float = 0
    ) -> None:
        """`rest` is the least time between two readings, in seconds."""
        self._app, self._read, self._done, self._rest = app, read, done, rest
        self.value: T | None = None
        self.key: K | None = None
        """What `value` was read for."""
        self.failure = ""
        self.took = 0.0
        self.read_at = float("-inf")
        self._asked: list[K] = []
        self._next: list[K] = []
        self._hurry = asyncio.Event()
        self._busy = False

    def want(self, key: K, *, at_once: bool = False) -> None:
        """Have `key` read, unless it was the last one asked for. `at_once` reads it anyway, with no rest."""
        if at_once:
            self._hurry.set()
        elif self._asked == [key]:
            return
        self._asked, self._next = [key], [key]
        if not self._busy:
            self._busy = True
            self._app().run_worker(self._keep_up(), group="loading")

    async def _keep_up(self) -> None:
        app = self._app()
        while self._next:
            if (left := self.read_at + self._rest - time.monotonic()) > 0:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._hurry.wait(), left)
            self._hurry.clear()
            key, began = self._next.pop(), time.monotonic()
            try:
                value = await app.in_own_thread(functools.partial(self._read, key))
                self.value, self.key, self.failure = value, key, ""
            except Exception as error:
                self.failure = f"This could not be read: {error}"
                if not isinstance(error, CockpitError | OSError):
                    app.fault(error, once=True)
            self.read_at = time.monotonic()
            self.took = self.read_at - began
            with app.surviving(once=True):
                self._done()
        self._busy = False


class SurveyLoader(Loader[K, T]):
    """This loader has a survey of its own, since the board's is in use in another thread."""

    def __init__(
        self,
        app: Callable[[], Host],
        read: Callable[[Survey, K], T],
        done: Callable[[], None],
        rest: float = 0,
    ) -> None:
        self._survey: Survey | None = None

        def read_and_let_go(key: K) -> T:
            value = read(survey := self._fresh_survey(), key)
            survey.threads.let_go()
            return value

        super().__init__(app, read_and_let_go, done, rest)

    def _fresh_survey(self) -> Survey:
        app = self._app()
        if self._survey is None or self._survey.workspace is not app.workspace:
            self._survey = app.survey()
        else:
            self._survey.refresh(app.builder.clock())
        return self._survey
