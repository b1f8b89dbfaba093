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
            for one in builders * attends
        }
        self._feed = Feed(builders)
        self._changed = asyncio.Event()
        self._tell: Callable[[], object] = lambda: None

    @property
    def whole(self) -> Board:
        return joined(list(self.boards.values()))

    def workspace(self, name: str) -> Workspace:
        if name not in self.workspaces:
            raise CockpitError("That workspace is not served here.")
        return self.workspaces[name]

    def note_change(self) -> None:
        """In the server's own thread."""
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
        self._tell()
        if builder in self._followers:
            self._followers[builder].look(board)

    def _fail(self, builder: BoardBuilder, error: Exception) -> None:
        self.failures[builder.workspace.name] = f"It is out of date: {error}"
        self._tell()

    @contextlib.asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        self._tell = lambda: loop.call_soon_threadsafe(self.note_change)
        for follower in self._followers.values():
            follower.arrive()
        thread = threading.Thread(target=self._feed.run, args=(self._publish, self._fail), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._tell = lambda: None
            self._feed.stop()
            thread.join(2)
            for follower in self._followers.values():
                follower.leave()
