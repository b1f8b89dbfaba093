"""A page that needs more than the board holds, and reads it in a worker."""

import asyncio
import time
from typing import ClassVar, Generic, TypeVar

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.tui.pages.page import Page

T = TypeVar("T")


class SlowPage(Page, Generic[T]):
    REST: ClassVar[float]
    """The least time between two readings, in seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.data: T | None = None
        self.failure = ""
        self._survey: Survey | None = None
        self._read_for: object = None
        self._busy = False
        self._read_at = float("-inf")

    def read(self, survey: Survey) -> T:
        """Runs in a thread."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def show(self) -> None:
        self.draw()
        if not self._busy and self._read_for is not self.board:
            self._busy = True
            self.run_worker(self._keep_up())

    def read_again(self) -> None:
        """For a change that the board does not show."""
        self._read_for = None
        self.show()

    def _read(self) -> T:
        if self._survey is None:
            self._survey = self.cockpit.survey()
        else:
            self._survey.refresh(self.cockpit.builder.clock())
        return self.read(self._survey)

    async def _reload(self) -> None:
        self.data = await asyncio.to_thread(self._read)

    async def _keep_up(self) -> None:
        await asyncio.sleep(max(0, self._read_at + self.REST - time.monotonic()))
        self._read_for = self.board
        try:
            await self._reload()
            self.failure = ""
        except Exception as error:
            self.failure = f"This could not be read: {error}"
            if not isinstance(error, CockpitError | OSError):
                self.cockpit.fault(error, once=True)
        self._busy, self._read_at = False, time.monotonic()
        if self.is_current:
            self.refresh_board()
