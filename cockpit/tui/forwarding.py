"""The half of a `Host` that only passes on to the app."""

import threading
from collections.abc import Sequence
from typing import Any

from textual.geometry import Size
from textual.screen import Screen
from textual.worker_manager import WorkerManager

from cockpit.core.board.records import Board
from cockpit.tui.host import HomePage, Host, HostingApp, ShownPage
from cockpit.tui.typing_guard import TypingGuard


class ForwardsToApp:
    """Each member of `SharedByHosts` is spelled out, so that mypy checks it against the app."""

    def attach(self, app: HostingApp) -> None:
        self.app = app
        self.host_of = app.host_of
        self.host_named = app.host_named
        self.show_only = app.show_only
        self.show_listed_workspaces = app.show_listed_workspaces
        self.is_snoozed = app.is_snoozed
        self.turn_to = app.turn_to
        self.open_part = app.open_part
        self.in_own_thread = app.in_own_thread
        self.report = app.report
        self.fault = app.fault
        self.surviving = app.surviving
        self.toggle_theme = app.toggle_theme
        self.push_screen_wait = app.push_screen_wait
        self.run_worker = app.run_worker
        self.call_later = app.call_later
        self.repaint = app.repaint
        self.batch_update = app.batch_update
        self.suspend = app.suspend
        self.copy_to_clipboard = app.copy_to_clipboard
        self.exit = app.exit

    @property
    def demo(self) -> bool:
        return self.app.demo

    @property
    def keys(self) -> dict[str, str]:
        return self.app.keys

    @property
    def typing(self) -> TypingGuard:
        return self.app.typing

    @property
    def reports(self) -> list[tuple[bool, str]]:
        return self.app.reports

    @property
    def stopping(self) -> threading.Event:
        return self.app.stopping

    @property
    def hosts(self) -> Sequence[Host]:
        return self.app.hosts

    @property
    def only(self) -> str:
        return self.app.only

    @property
    def covered(self) -> Sequence[Host]:
        return self.app.covered

    @property
    def whole(self) -> Board:
        return self.app.whole

    @property
    def page(self) -> ShownPage:
        return self.app.page

    @property
    def home(self) -> HomePage:
        return self.app.home

    @property
    def size(self) -> Size:
        return self.app.size

    @property
    def workers(self) -> WorkerManager:
        return self.app.workers

    @property
    def screen_stack(self) -> list[Screen[Any]]:
        return self.app.screen_stack
