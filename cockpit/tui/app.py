"""The app: it holds the boards, shows one page of them, and hands each action to its table."""

import asyncio
import contextlib
import gc
import importlib
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

from textual import events
from textual.message import Message
from textual.screen import Screen

from cockpit.base.files.errors import Declined
from cockpit.base.workspace.known import listed_workspaces
from cockpit.core.actions.catalog import BY_ID, CARDS, PAGES, keymap
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow, joined
from cockpit.tui.desk import Desk
from cockpit.tui.notifications import ResilientApp
from cockpit.tui.pages.home import Home
from cockpit.tui.pages.page import Page
from cockpit.tui.themes import DARK, LIGHT
from cockpit.widgets.dialog import Dialog

if TYPE_CHECKING:
    from cockpit.tui.watch import Watch

T = TypeVar("T")
_OPENS = {name: name for name in PAGES} | {CARDS: "triage", "supervisor": "brief"}


def _page(name: str, desk: Desk) -> Callable[[], Page]:
    def make() -> Page:
        page: Page = importlib.import_module(f"cockpit.tui.pages.{name}").PAGE()
        page.desk = desk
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
        def __init__(self, builder: BoardBuilder, board: Board | None, failure: str = "") -> None:
            super().__init__()
            self.builder, self.board, self.failure = builder, board, failure

    def __init__(self, desks: list[Desk], *, demo: bool = False) -> None:
        """One of the desks is open."""
        super().__init__()
        self.demo, self.desks = demo, desks
        for desk in desks:
            desk.app = self
        self._whole: tuple[list[Board], Board] | None = None
        self._watcher: Watch | None = None
        self._pages: set[str] = set()
        self.home = Home()
        config = self.desk.workspace.config
        self.keys, self._key_faults = keymap(config.keys)
        self.stopping = threading.Event()
        self.when_read: Callable[[], None] = lambda: None
        """Called once a workspace's transcripts have been read."""
        self._asking: object = None
        """The dialog that an action last asked for, until the action has its answer."""
        self._started = asyncio.Event()
        self._started.set()
        self._turning: Awaitable[None] | None = None
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = config.theme if config.theme in self.available_themes else DARK.name
        self.add_mode("sessions", lambda: self.home)

    def on_mount(self) -> None:
        for fault in self._key_faults:
            self.report(fault, ok=False)

    def on_ready(self) -> None:
        # The pause lets the driver's thread write the first screen before reading competes with it.
        self.call_after_refresh(self.set_timer, 0.02, self._start_watching)

    def _read_all_sessions(self) -> None:
        """In this thread, so that no key can act on a table that lacks rows."""
        partial = [desk for desk in self.desks if desk.board.partial]
        for desk in partial:
            desk.use(desk.builder) if desk.is_open else desk.open(self.desk.builder.clock)
        if partial:
            self.page.refresh_board()

    def _start_watching(self) -> None:
        self._read_all_sessions()
        gc.set_threshold(20_000)
        self.watch_again()
        self.set_interval(self.JOBS_EVERY, self._look_around)

    def watch_again(self) -> None:
        # Everything beyond the first screen is imported here, after that screen is painted.
        from cockpit.tui.watch import Watch

        if self._watcher:
            self._watcher.stop()
        followed = [(desk.builder, desk.alerts) for desk in self.desks if desk.is_open]
        self._watcher = Watch(self, followed, self.BoardChanged)
        self._watcher.start()

    def _look_around(self) -> None:
        from cockpit.tui.actions.staff import look_for_jobs

        if [desk for desk in self.desks if not desk.is_open and desk.open()]:
            self.watch_again()
        for desk in (desk for desk in self.desks if desk.is_open):
            look_for_jobs(desk)

    def show_listed_workspaces(self) -> None:
        desks = [Desk(root, name) for name, root in listed_workspaces().items()]
        for desk in desks:
            desk.app = self
        if any([desk.open() for desk in desks]):  # noqa: C419
            self.desks = desks
            self.watch_again()
            self.page.refresh_board()

    def on_unmount(self) -> None:
        self.stopping.set()
        if self._watcher:
            self._watcher.stop(leaving=True)

    @property
    def page(self) -> Page:
        return next((screen for screen in self.screen_stack if isinstance(screen, Page)), self.home)

    @property
    def desk(self) -> Desk:
        """That of the row which is selected at home."""
        item = self.home.table.item
        return self._named(item.workspace if item else "")

    def _named(self, name: str) -> Desk:
        there = [desk for desk in self.desks if desk.is_open]
        return next((desk for desk in there if desk.name == name), there[0])

    def desk_of(self, row: BoardRow) -> Desk:
        return self._named(row.workspace)

    def is_snoozed(self, row: BoardRow) -> bool:
        desk = self.desk_of(row)
        return desk.snoozed.get(row.owner, 0) > desk.board.now

    @property
    def whole(self) -> Board:
        boards = [desk.board for desk in self.desks]
        if self._whole is None or list(map(id, self._whole[0])) != list(map(id, boards)):
            self._whole = boards, joined(boards)
        return self._whole[1]

    def toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def on_cockpit_board_changed(self, event: BoardChanged) -> None:
        desk = next((one for one in self.desks if one.is_open and one.builder is event.builder), None)
        if desk is None:
            return
        if not desk.board.complete and event.board and event.board.complete:
            self.call_after_refresh(self.when_read)
            # Every action needs it, and the first key press should not wait for it.
            self.set_timer(0.3, lambda: importlib.import_module("cockpit.tui.actions.staff"))
        desk.board, desk.failure, desk.edition = event.board or desk.board, event.failure, desk.edition + 1
        self.page.refresh_board()
        if desk is self.desk:
            self.call_after_refresh(desk.read_risks_again, at_once=False)

    async def on_event(self, event: events.Event) -> None:
        """Keys typed ahead must reach what the keys before them opened: in a box, `r` is only a letter."""
        if isinstance(event, events.Key | events.MouseDown):
            self._read_all_sessions()
        if not isinstance(event, events.Key) or event.is_forwarded:
            return await super().on_event(event)
        if isinstance(coming := self._asking or self.screen, Dialog):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(coming.ready.wait(), 1)
        screen = self.screen
        if isinstance(screen, Dialog):
            await super().on_event(event)
            await screen.settled()
            # Let the action that waited for the answer run on to its next pause.
            for _ in range(100):
                if self._asking is screen and screen not in self.screen_stack:
                    await asyncio.sleep(0)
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

    async def push_screen_wait(self, screen: Screen[T] | str, *, mode: str | None = None) -> Any:
        self._asking = screen
        try:
            return await super().push_screen_wait(screen, mode=mode)
        finally:
            self._asking = None if self._asking is screen else self._asking

    async def turn_to(self, name: str) -> None:
        """Every screen but the first shows the workspace that is selected on the first."""
        mode = name if name == "sessions" else f"{name} {self.desk.name} {id(self.desk)}"
        if name != "sessions" and mode not in self._pages:
            self._pages.add(mode)
            self.add_mode(mode, _page(name, self.desk))
        if self.desk.edition:
            self.desk.read_risks_again(at_once=False)
        turning = self._turning = self.switch_mode(mode)
        try:
            await turning
        finally:
            # Each wait for a mount, even a finished one, lays out and repaints the whole screen.
            self._turning = None if self._turning is turning else self._turning

    async def in_own_thread(self, wait: Callable[[], T]) -> T:
        """For long waits, which would use up asyncio's small pool of threads."""
        pool = ThreadPoolExecutor(1)
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, wait)
        finally:
            pool.shutdown(wait=False)

    def perform(self, name: str, row: BoardRow | None = None, desk: Desk | None = None) -> None:
        """Run an action, on `row` or else on the page's selected row."""
        row = row or self.page.row
        self._started.clear()
        self.run_worker(
            self._perform(name, row, self.desk_of(row) if row else desk or self.desk), group="actions"
        )

    async def _perform(self, name: str, row: BoardRow | None, desk: Desk) -> None:
        from cockpit.tui.actions.staff import note_use

        # Whoever waits for this wakes only when the action first pauses, which is after it opens its dialog.
        self._started.set()
        with self.surviving(), contextlib.suppress(Declined):
            note_use(desk, name)
            if name in _OPENS:
                await self.turn_to(_OPENS[name])
                self.page.arrive(name)
            elif BY_ID[name].page:
                await self.page.carry_out(name)
            else:
                from cockpit.tui.actions.table import carry_out

                await carry_out(name, desk, row)
