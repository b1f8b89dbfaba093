"""The app: it holds the board, shows one page of it, and hands each action to the table that it was given."""

import asyncio
import contextlib
import gc
import importlib
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.message import Message

from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.actions.catalog import BY_ID, CARDS, PAGES, keymap
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.tui.host import ActionTable
from cockpit.tui.loader import SurveyLoader
from cockpit.tui.notifications import ResilientApp
from cockpit.tui.pages.home import Home
from cockpit.tui.pages.page import Page
from cockpit.tui.themes import DARK, LIGHT
from cockpit.widgets.dialog import Dialog

if TYPE_CHECKING:
    from cockpit.core.actions.alerts import Alerts
    from cockpit.features.brief.risks import Risk

T = TypeVar("T")
_OPENS = {name: name for name in PAGES} | {CARDS: "triage", "supervisor": "brief"}
_RISKS_REST = 10


def _read_risks(survey: Survey, _: int) -> "list[Risk]":
    from cockpit.features.brief.risks import read_risks

    return read_risks(survey)


def _page(name: str) -> Callable[[], Page]:
    def make() -> Page:
        page: Page = importlib.import_module(f"cockpit.tui.pages.{name}").PAGE()
        return page

    return make


class Cockpit(ResilientApp):
    TITLE = "Cockpit"
    CSS_PATH = str(files("cockpit.styles") / "panes.tcss")
    DEFAULT_MODE = "sessions"
    JOBS_EVERY = 20.0
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-broad")]  # noqa: RUF012

    class BoardChanged(Message):
        def __init__(self, board: Board) -> None:
            super().__init__()
            self.board = board

    def __init__(
        self, builder: BoardBuilder, actions: Callable[[], ActionTable], *, demo: bool = False
    ) -> None:
        """`actions` is first called once the screen is whole, since loading them takes time."""
        super().__init__()
        self._actions = actions
        self.builder = builder
        self.workspace = builder.workspace
        self.demo = demo
        self.board = builder.build(complete=False)
        self.edition = 0
        self._risks = SurveyLoader(lambda: self, _read_risks, lambda: self.page.refresh_board(), _RISKS_REST)
        self.keys, self._key_faults = keymap(self.workspace.config.keys)
        self.snoozed: dict[str, float] = {}
        self.stopping = threading.Event()
        self._started = asyncio.Event()
        self._started.set()
        self._turning: Awaitable[None] | None = None
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        wanted = self.workspace.config.theme
        self.theme = wanted if wanted in self.available_themes else DARK.name
        self.home = Home()
        for name in PAGES:
            self.add_mode(name, (lambda: self.home) if name == "sessions" else _page(name))

    def on_mount(self) -> None:
        for fault in self._key_faults:
            self.report(fault, ok=False)

    def on_ready(self) -> None:
        # The pause lets the driver's thread write the first screen before reading competes with it.
        self.call_after_refresh(self.set_timer, 0.02, self._start_watching)

    def _read_all_sessions(self) -> None:
        """In this thread, so that no key can act on a table that lacks rows."""
        if self.board.partial:
            self.board = self.builder.build(complete=False)
            self.page.refresh_board()

    def _start_watching(self) -> None:
        # Everything beyond the first screen is imported here, after that screen is painted.
        from cockpit.tui.watch import Watch

        self._read_all_sessions()
        gc.set_threshold(20_000)
        self.watcher = Watch(self, self.builder, self.stopping, self.BoardChanged)
        self.snoozed = self.alerts.snoozed
        self.watcher.start()
        self.set_interval(self.JOBS_EVERY, lambda: self._actions().look_for_jobs(self))

    def on_unmount(self) -> None:
        self.stopping.set()
        if hasattr(self, "watcher"):
            self.watcher.stop()

    @property
    def page(self) -> Page:
        return next((screen for screen in self.screen_stack if isinstance(screen, Page)), self.home)

    @property
    def alerts(self) -> "Alerts":
        return self.watcher.alerts

    @property
    def risks(self) -> "list[Risk]":
        return self._risks.value or []

    def read_risks_again(self) -> None:
        self._risks.want(self.edition, at_once=True)

    def toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def on_cockpit_board_changed(self, event: BoardChanged) -> None:
        if not self.board.complete:
            # Now that the screen is whole, so that the first key press does not wait for it.
            self.set_timer(0.3, self._actions)
        self.board, self.edition = event.board, self.edition + 1
        self.page.refresh_board()
        self.call_after_refresh(self._risks.want, self.edition)

    async def on_event(self, event: events.Event) -> None:
        """Keys typed ahead must reach what the keys before them opened: in a box, `r` is only a letter."""
        if isinstance(event, events.Key | events.MouseDown):
            self._read_all_sessions()
        if not isinstance(event, events.Key) or event.is_forwarded:
            return await super().on_event(event)
        screen = self.screen
        if isinstance(screen, Dialog):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(screen.ready.wait(), 1)
            await super().on_event(event)
            await screen.settled()
            if self.screen is not screen:
                # Let the action that waited for the answer run on to its next pause.
                await asyncio.sleep(0.01)
            return None
        taken = True
        with self.surviving():
            taken = isinstance(screen, Page) and await screen.press(event)
        if not taken:
            return await super().on_event(event)
        if not self._started.is_set():
            await self._started.wait()
        if self._turning:
            await self._turning
        return None

    async def turn_to(self, name: str) -> None:
        turning = self._turning = self.switch_mode(name)
        try:
            await turning
        finally:
            # Each wait for a mount, even a finished one, lays out and repaints the whole screen.
            self._turning = None if self._turning is turning else self._turning

    def survey(self) -> Survey:
        """A fresh reading for a worker; actions never rely on what the screen last showed."""
        return Survey(self.workspace, self.builder.clock())

    async def in_own_thread(self, wait: Callable[[], T]) -> T:
        """For long waits, which would use up asyncio's small pool of threads."""
        pool = ThreadPoolExecutor(1)
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, wait)
        finally:
            pool.shutdown(wait=False)

    def perform(self, name: str, row: BoardRow | None = None) -> None:
        """Run an action, on `row` or else on the page's selected row."""
        row = row or self.page.row
        self._started.clear()
        self.run_worker(self._perform(name, row), group="actions")

    async def _perform(self, name: str, row: BoardRow | None) -> None:
        # Whoever waits for this wakes only when the action first pauses, which is after it opens its dialog.
        self._started.set()
        with self.surviving(), contextlib.suppress(Declined):
            actions = self._actions()
            actions.note_use(self, name)
            why_not = BY_ID[name].why_not
            if name in _OPENS:
                await self.turn_to(_OPENS[name])
                self.page.arrive(name)
            elif BY_ID[name].page:
                await self.page.carry_out(name)
            elif why_not is None:
                await actions.on_app[name](self)
            elif row is None:
                raise CockpitError("No session is selected.")
            elif reason := why_not(row):
                raise CockpitError(reason)
            else:
                await actions.on_row[name](self, row)
