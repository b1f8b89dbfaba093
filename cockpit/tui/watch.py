"""The app's background thread: it follows the files, and raises alerts."""

import gc
import threading
import time
from collections.abc import Callable

from textual.app import App
from textual.message import Message

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import clean
from cockpit.base.system.heap import give_memory_back
from cockpit.core.actions.alerts import Alerts
from cockpit.core.actions.following import BoardFollower
from cockpit.core.board.advice import Advice
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.feed import Feed
from cockpit.core.board.records import Board
from cockpit.widgets.messages import Failed
from cockpit.widgets.spans import one_line
from cockpit.widgets.textual_private import forget_painted_lines, write_to_terminal

_PUSH_TITLE, _POP_TITLE = "\x1b[22;2t", "\x1b[23;2t"
_COLLECT_EVERY = 30


class Heap:
    def __init__(self) -> None:
        self._collected = time.monotonic()
        give_memory_back()

    def tidy(self) -> None:
        """Toasts and dialogs leave cycles that are old enough for Python to look for them only rarely."""
        if time.monotonic() - self._collected > _COLLECT_EVERY:
            self._collected = time.monotonic()
            forget_painted_lines()
            gc.collect()
            give_memory_back()


class Watch:
    def __init__(
        self,
        app: App[None],
        followed: list[tuple[BoardBuilder, Alerts]],
        changed: Callable[[BoardBuilder, Board | None, str], Message],
    ) -> None:
        self._app, self._changed = app, changed
        self._followers = {one: BoardFollower(one, alerts, self._complain) for one, alerts in followed}
        self._feed = Feed(self._followers)
        self._boards: dict[BoardBuilder, Board] = {}
        self._thread = threading.Thread(target=self._run, name="watch", daemon=True)
        self._stopped = threading.Event()
        self._title = ""
        self._heap = Heap()

    def start(self) -> None:
        self._thread.start()

    def stop(self, *, leaving: bool = False) -> None:
        self._stopped.set()
        self._feed.stop()
        # Another watch will use the same builders, so this one has to be done with them.
        self._thread.join(2 if leaving else None)
        for follower in self._followers.values():
            follower.leave(for_good=leaving)
        if self._title:
            write_to_terminal(self._app, _POP_TITLE)

    def _run(self) -> None:
        for follower in self._followers.values():
            follower.arrive()
        while not self._stopped.is_set():
            try:
                self._feed.run(self._publish, self._fail)
            except Exception as error:
                for builder in self._followers:
                    self._fail(builder, error)
                self._stopped.wait(5)

    def _complain(self, error: Exception) -> None:
        self._app.post_message(Failed(error))

    def _fail(self, builder: BoardBuilder, error: Exception) -> None:
        """A screen that has silently stopped would be worse than any message."""
        self._complain(error)
        if builder.workspace.name:
            self._app.post_message(self._changed(builder, None, f"out of date: {error}"))
        else:
            self._complain(CockpitError("The board is out of date, and will be tried again."))

    def _publish(self, builder: BoardBuilder, board: Board) -> None:
        app, self._boards[builder] = self._app, board
        app.post_message(self._changed(builder, board, "" if board.root.is_dir() else "its folder is gone"))
        app.call_later(self._announce, builder, self._followers[builder].look(board))
        self._heap.tidy()

    def _announce(self, builder: BoardBuilder, news: list[Advice]) -> None:
        app, channels, boards = self._app, builder.workspace.config.alert_channels, self._boards.copy()
        toasts = news if "toast" in channels else []
        for piece in toasts:
            app.notify(
                clean(piece.text),
                severity="information" if piece.kind == "finished" else "warning",
                markup=False,
            )
        if news and "bell" in channels:
            app.bell()
        awake = [
            row
            for one, board in boards.items()
            for row in board.rows
            if not self._followers[one].alerts.is_snoozed(row, board.now)
        ]
        place = "all workspaces" if builder.workspace.name else builder.workspace.root.name
        marks = [f"▲ {row.label} {row.state.reason}" for row in awake if row.state.live == "needs-you"]
        marks += [f"! {row.label} is nearly full" for row in awake if row.process and row.level == "critical"]
        marks += [f"◆ {row.label} finished" for row in awake if row.unread]
        more = f" +{len(marks) - 1}" if marks[1:] else ""
        title = one_line(f"{marks[0]}{more} · Cockpit" if marks else f"Cockpit · {place}")
        app.title = title
        if "title" in channels and title != self._title:
            write_to_terminal(self._app, f"{'' if self._title else _PUSH_TITLE}\x1b]2;{title}\x07")
            self._title = title
