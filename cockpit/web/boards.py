"""The boards of the workspaces that are served, kept current in a thread, and word of each change."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.alerts import Alerts
from cockpit.core.actions.following import BoardFollower
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.feed import Feed
from cockpit.core.board.records import Board, joined
from cockpit.features.changes.pull_request import refresh_pull_requests

_PULL_REQUESTS_EVERY = 300


class Boards:
    def __init__(self, workspaces: Sequence[Workspace], failures: dict[str, str], *, attends: bool) -> None:
        """`failures` says, by name, why a workspace is missing or out of date."""
        builders = [BoardBuilder(workspace) for workspace in workspaces]
        self.workspaces = {workspace.name: workspace for workspace in workspaces}
        self.boards: dict[str, Board] = {one.workspace.name: one.build(complete=False) for one in builders}
        self.failures, self.edition, self.stopping = failures, 0, threading.Event()
        self.attends = attends
        self._followers = {
            one: BoardFollower(
                one, Alerts(one.workspace), lambda error: print(f"cockpit: {error}", file=sys.stderr)
            )
            for one in builders
            if attends
        }
        self._feed = Feed(builders)
        self._changed = asyncio.Event()
        self.tell: Callable[[], object] = lambda: None
        """Any thread may call this to note a change."""

    @property
    def whole(self) -> Board:
        return joined(list(self.boards.values()))

    @property
    def is_reading(self) -> bool:
        """Whether a board still lacks its pending items and reviews, as it does just after the start."""
        return any(not board.complete for name, board in self.boards.items() if name not in self.failures)

    def workspace(self, name: str) -> Workspace:
        if name not in self.workspaces:
            raise CockpitError("That workspace is not served here.")
        return self.workspaces[name]

    def note_change(self) -> None:
        """This wakes every stream. Only the server's own thread may call it."""
        self.edition += 1
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    async def change_after(self, edition: int, patience: float) -> None:
        if edition == self.edition:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), patience)

    def _publish(self, builder: BoardBuilder, board: Board) -> None:
        self.boards[builder.workspace.name] = board
        self.failures.pop(builder.workspace.name, None)
        self.tell()
        if builder in self._followers:
            self._followers[builder].look(board)

    def _fail(self, builder: BoardBuilder, error: Exception) -> None:
        self.failures[builder.workspace.name] = f"It is out of date: {error}"
        self.tell()

    def _follow_pull_requests(self) -> None:
        while not self.stopping.wait(_PULL_REQUESTS_EVERY):
            for builder in self._followers:
                with contextlib.suppress(CockpitError):
                    refresh_pull_requests(builder.workspace)

    @contextlib.asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        self.tell = lambda: loop.call_soon_threadsafe(self.note_change)
        for follower in self._followers.values():
            follower.arrive()
        thread = threading.Thread(target=self._feed.run, args=(self._publish, self._fail), daemon=True)
        thread.start()
        threading.Thread(target=self._follow_pull_requests, daemon=True).start()
        try:
            yield
        finally:
            self.tell = lambda: None
            self._feed.stop()
            thread.join(2)
            for follower in self._followers.values():
                follower.leave()
