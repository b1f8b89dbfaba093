"""The app: it holds the boards, shows one page of them, and runs each action."""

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

from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.workspace.known import listed_workspaces
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow, joined
from cockpit.features.catalog import BY_ID, PAGES, keymap, place_name
from cockpit.tui.host import Host
from cockpit.tui.notifications import ResilientApp
from cockpit.tui.pages.home import Home
from cockpit.tui.pages.page import Page
from cockpit.tui.themes import DARK, LIGHT
from cockpit.tui.typing_guard import TypingGuard
from cockpit.tui.workspace_host import WorkspaceHost
from cockpit.widgets.dialog import Dialog, key_name

if TYPE_CHECKING:
    from cockpit.tui.watch import Watch

T = TypeVar("T")


class Cockpit(ResilientApp):
    TITLE = "Cockpit"
    CSS_PATH = str(files("cockpit.styles") / "panes.tcss")
    DEFAULT_MODE = "sessions"
    JOBS_EVERY = 20.0
    PULL_REQUESTS_EVERY = 300.0
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-broad")]  # noqa: RUF012

    class BoardChanged(Message):
        def __init__(self, builder: BoardBuilder, board: Board | None, failure: str = "") -> None:
            super().__init__()
            self.builder, self.board, self.failure = builder, board, failure

    def __init__(self, hosts: list[WorkspaceHost], *, demo: bool = False) -> None:
        """One of the hosts is open."""
        super().__init__()
        self.demo, self.hosts = demo, hosts
        self.only = ""
        self._whole: tuple[list[Board], Board] | None = None
        self._watcher: Watch | None = None
        self._pages = {"sessions"}
        self.home = Home()
        config = self.host.workspace.config
        self.keys, self._key_faults = keymap(config.keys)
        self.typing = TypingGuard(self.set_timer, self._warn_of_typing)
        self.stopping = threading.Event()
        self.when_read: Callable[[], None] = lambda: None
        """This is called once a workspace's transcripts have been read."""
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
        for host in hosts:
            host.attach(self)

    def on_mount(self) -> None:
        for fault in self._key_faults:
            self.report(fault, ok=False)

    def on_ready(self) -> None:
        # The pause lets the driver's thread write the first screen before reading competes with it.
        self.call_after_refresh(self.set_timer, 0.02, self._start_watching)

    def _read_all_sessions(self) -> None:
        """The reading happens in this thread, so that no key can act on a table that lacks rows."""
        partial = [host for host in self.hosts if host.board.partial]
        for host in partial:
            if host.is_open:
                host.use(host.builder)
            else:
                host.open(self.host.builder.clock)
        if partial:
            self.page.refresh_board()

    def _start_watching(self) -> None:
        self._read_all_sessions()
        gc.set_threshold(20_000)
        self.home.conversation.start()
        self.watch_again()
        self.set_interval(self.JOBS_EVERY, self._look_around)
        self.set_interval(self.PULL_REQUESTS_EVERY, self._follow_pull_requests)

    def watch_again(self) -> None:
        # Everything beyond the first screen is imported here, after that screen is painted.
        from cockpit.tui.watch import Watch

        if self._watcher:
            self._watcher.stop()
        followed = [(host.builder, host.alerts) for host in self.hosts if host.is_open]
        self._watcher = Watch(self, followed, self.BoardChanged)
        self._watcher.start()

    def _look_around(self) -> None:
        from cockpit.tui.actions.due_jobs import look_for_jobs

        if [host for host in self.hosts if not host.is_open and host.open()]:
            self.watch_again()
        for host in (host for host in self.hosts if host.is_open):
            look_for_jobs(host)

    def _follow_pull_requests(self) -> None:
        for host in self.hosts:
            if any(row.pull_request and not row.ended for row in host.board.rows):
                from cockpit.tui.actions.merge import follow_pull_requests

                self.run_worker(follow_pull_requests(host), group="loading")

    def show_only(self, name: str) -> None:
        """With no name, every workspace is shown again."""
        self.only = name
        for host in self.hosts:
            host.edition += 1
        self.home.refresh_board()
        self.page.refresh_board()

    def show_listed_workspaces(self) -> None:
        hosts = [WorkspaceHost(root, name) for name, root in listed_workspaces().items()]
        for host in hosts:
            host.attach(self)
        if any([host.open() for host in hosts]):  # noqa: C419
            self.hosts, self.only = hosts, ""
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
    def host(self) -> WorkspaceHost:
        """The host of the workspace whose row is selected at home."""
        item = self.home.table.item
        return self.host_named(item.workspace if item else "")

    def host_named(self, name: str) -> WorkspaceHost:
        there = [host for host in self.hosts if host.is_open]
        return next((host for host in there if host.name == name), self.covered[0])

    def host_of(self, row: BoardRow) -> WorkspaceHost:
        return self.host_named(row.workspace)

    def is_snoozed(self, row: BoardRow) -> bool:
        host = self.host_of(row)
        return host.snoozed.get(row.owner, 0) > host.board.now

    @property
    def covered(self) -> list[WorkspaceHost]:
        return [host for host in self.hosts if host.is_open and self.only in ("", host.name)]

    @property
    def whole(self) -> Board:
        boards = [host.board for host in self.hosts if self.only in ("", host.name)]
        if self._whole is None or list(map(id, self._whole[0])) != list(map(id, boards)):
            self._whole = boards, joined(boards)
        return self._whole[1]

    def repaint(self) -> None:
        self.screen.refresh(layout=True)

    def toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def on_cockpit_board_changed(self, event: BoardChanged) -> None:
        host = next((one for one in self.hosts if one.is_open and one.builder is event.builder), None)
        if host is None:
            return
        if not host.board.complete and event.board and event.board.complete:
            self.call_after_refresh(self.when_read)
            # Every action needs it, and the first key press should not wait for it.
            self.set_timer(0.3, lambda: importlib.import_module("cockpit.features.usage.tally"))
        host.board, host.failure, host.edition = event.board or host.board, event.failure, host.edition + 1
        self.page.refresh_board()
        self.call_after_refresh(host.read_risks_again, at_once=False)

    def _warn_of_typing(self) -> None:
        reply = key_name(self.keys["sessions-reply"])
        self.report(f"That looked like typing, so it was ignored. On Sessions, {reply} opens a reply.")

    async def on_event(self, event: events.Event) -> None:
        """Keys typed ahead must reach what the keys before them opened: in a box, `r` is only a letter."""
        if isinstance(event, events.Key | events.MouseDown):
            self._read_all_sessions()
        if isinstance(event, events.MouseDown):
            self.typing.release()
        if not isinstance(event, events.Key) or event.is_forwarded:
            return await super().on_event(event)
        is_hurried = self.typing.runs_into_box(event)
        if self.typing.swallows(event):
            return None
        await self._started.wait()
        if isinstance(coming := self._asking or self.screen, Dialog):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(coming.ready.wait(), 1)
        screen = self.screen
        if isinstance(screen, Dialog):
            screen.is_hurried |= is_hurried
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

    def _mode_for(self, name: str) -> str:
        """A page that does not cover every workspace is made once for each, and shows the selected one."""
        own = f"{name} {self.host.name} {id(self.host)}"
        if made := next((mode for mode in (name, own) if mode in self._pages), ""):
            return made
        page: Page = PAGES[name].make_page()
        if not page.COVERS_ALL:
            page.host = self.host
        mode = name if page.COVERS_ALL else own
        self._pages.add(mode)
        self.add_mode(mode, lambda: page)
        return mode

    async def turn_to(self, name: str) -> None:
        mode = self._mode_for(name)
        if self.host.edition:
            self.host.read_risks_again(at_once=False)
        turning = self._turning = self.switch_mode(mode)
        try:
            await turning
        finally:
            # Each wait for a mount, even a finished one, lays out and repaints the whole screen.
            self._turning = None if self._turning is turning else self._turning

    async def open_part(self, name: str, action: str) -> None:
        """Show a screen part, and tell it which action opened it."""
        await self.turn_to(name)
        self.page.arrive(action)

    async def in_own_thread(self, wait: Callable[[], T]) -> T:
        """Run a long wait apart, since it would use up asyncio's small pool of threads."""
        pool = ThreadPoolExecutor(1)
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, wait)
        finally:
            pool.shutdown(wait=False)

    def perform(self, name: str, row: BoardRow | None = None, host: Host | None = None) -> None:
        """Run an action, on `row` or else on the page's selected row."""
        row = row or self.page.row
        self._started.clear()
        self.run_worker(
            self._perform(name, row, self.host_of(row) if row else host or self.host), group="actions"
        )

    async def _perform(self, name: str, row: BoardRow | None, host: Host) -> None:
        # Whoever waits for this wakes only when the action first pauses, which is after it opens its dialog.
        self._started.set()
        with self.surviving(), contextlib.suppress(Declined):
            host.note_use(name)
            action = BY_ID[name]
            if action.page not in self.page.places:
                raise CockpitError(f"That works on {place_name(action.page)}.")
            await action.run(host, row)
