"""The app's background thread: it follows the files, and raises alerts."""

import contextlib
import threading
import time
from collections.abc import Callable

from textual.app import App
from textual.message import Message

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import clean
from cockpit.core.actions.alerts import Alerts
from cockpit.core.board.advice import Advice
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.feed import Feed
from cockpit.core.board.records import Board
from cockpit.core.requests.held import open_app_lock, prepare_folder
from cockpit.core.sessions.interrupted import InterruptionTracker
from cockpit.core.sessions.survey import Survey
from cockpit.tui.memory_trim import Heap
from cockpit.widgets.messages import Failed
from cockpit.widgets.spans import one_line
from cockpit.widgets.textual_private import write_to_terminal

_PUSH_TITLE, _POP_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class Watch:
    def __init__(
        self,
        app: App[None],
        builder: BoardBuilder,
        stopping: threading.Event,
        changed: Callable[[Board], Message],
    ) -> None:
        self._app, self._stopping, self._changed = app, stopping, changed
        self._feed = Feed(builder)
        self._lookout = InterruptionTracker(builder.survey)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._channels = builder.workspace.config.alert_channels
        self._title = ""
        self._heap = Heap()
        self._workspace, self._presence, self._present = builder.workspace, contextlib.ExitStack(), False
        self._sender: threading.Thread | None = None
        self.alerts = Alerts(builder.workspace)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._feed.stop()
        self._thread.join(2)
        self._presence.close()
        with contextlib.suppress(CockpitError):
            self._lookout.leave()
        if self._title:
            write_to_terminal(self._app, _POP_TITLE)

    def _run(self) -> None:
        with contextlib.suppress(CockpitError):
            # So that the feed watches this folder from the start.
            prepare_folder(self._workspace.state, time.time())
        while not self._stopping.is_set():
            try:
                self._feed.run(self._publish)
            except Exception as error:
                # A screen that has silently stopped would be worse than any message.
                self._complain(error)
                self._complain(CockpitError("The board is out of date, and will be tried again."))
                self._stopping.wait(5)

    def _complain(self, error: Exception) -> None:
        self._app.post_message(Failed(error))

    def _publish(self, board: Board) -> None:
        app = self._app
        app.post_message(self._changed(board))
        try:
            self._lookout.look()
            self._stay_present()
            self._send_queued(board)
            news = self.alerts.news(board)
            app.call_later(self._announce, board, news)
            for piece in news:
                self.alerts.send(piece)
        except CockpitError as error:
            self._complain(error)
        self._heap.tidy()

    def _stay_present(self) -> None:
        """Hooks hold a subagent's request only while an app is open. Of two apps, one says so for both."""
        if not self._present:
            with contextlib.suppress(CockpitError):
                self._presence.enter_context(open_app_lock(self._workspace.state))
                self._present = True

    def _send_queued(self, board: Board) -> None:
        """For threads that have no Stop hook to do it."""
        due = {r.thread for row in board.rows if row.state.live == "idle" for r in row.replies if r.is_queued}
        if due and not (self._sender and self._sender.is_alive()):
            self._sender = threading.Thread(target=self._send, args=(due,), daemon=True)
            self._sender.start()

    def _send(self, threads: set[str]) -> None:
        from cockpit.core.requests.sending import send_next

        try:
            for thread in threads:
                send_next(Survey(self._workspace), thread)
        except Exception as error:
            self._complain(error)

    def _announce(self, board: Board, news: list[Advice]) -> None:
        app = self._app
        for piece in news if "toast" in self._channels else ():
            app.notify(
                clean(piece.text),
                severity="information" if piece.kind == "finished" else "warning",
                markup=False,
            )
        if news and "bell" in self._channels:
            app.bell()
        awake = [row for row in board.rows if not self.alerts.is_snoozed(row, board.now)]
        marks = [f"▲ {row.label} {row.state.reason}" for row in awake if row.state.live == "needs-you"]
        marks += [f"! {row.label} is nearly full" for row in awake if row.process and row.level == "critical"]
        marks += [f"◆ {row.label} finished" for row in awake if row.unread]
        more = f" +{len(marks) - 1}" if marks[1:] else ""
        title = one_line(f"{marks[0]}{more} · Cockpit" if marks else f"Cockpit · {board.root.name}")
        app.title = title
        if "title" in self._channels and title != self._title:
            write_to_terminal(self._app, f"{'' if self._title else _PUSH_TITLE}\x1b]2;{title}\x07")
            self._title = title
