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
        followed: list[tuple[BoardBuilder, Alerts]],
        changed: Callable[[BoardBuilder, Board | None, str], Message],
    ) -> None:
        self._app, self._changed, self._alerts = app, changed, dict(followed)
        self._feed = Feed(self._alerts)
        self._lookouts = {builder: InterruptionTracker(builder.survey) for builder in self._alerts}
        self._boards: dict[BoardBuilder, Board] = {}
        self._thread, self._stopped = threading.Thread(target=self._run, daemon=True), threading.Event()
        self._title = ""
        self._heap = Heap()
        self._presence, self._present = contextlib.ExitStack(), set[BoardBuilder]()
        self._senders: dict[BoardBuilder, threading.Thread] = {}

    def start(self) -> None:
        self._thread.start()

    def stop(self, *, leaving: bool = False) -> None:
        self._stopped.set()
        self._feed.stop()
        # Another watch will use the same builders, so this one has to be done with them.
        self._thread.join(2 if leaving else None)
        self._presence.close()
        for lookout in self._lookouts.values() if leaving else ():
            with contextlib.suppress(CockpitError):
                lookout.leave()
        if self._title:
            write_to_terminal(self._app, _POP_TITLE)

    def _run(self) -> None:
        for builder in self._alerts:
            with contextlib.suppress(CockpitError):
                # So that the feed watches this folder from the start.
                prepare_folder(builder.workspace.state, time.time())
        while not self._stopped.is_set():
            try:
                self._feed.run(self._publish, self._fail)
            except Exception as error:
                for builder in self._alerts:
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
        app, alerts, self._boards[builder] = self._app, self._alerts[builder], board
        app.post_message(self._changed(builder, board, "" if board.root.is_dir() else "its folder is gone"))
        try:
            self._lookouts[builder].look()
            self._stay_present(builder)
            self._send_queued(builder, board)
            news = alerts.news(board)
            app.call_later(self._announce, builder, news)
            for piece in news:
                alerts.send(piece)
        except CockpitError as error:
            self._complain(error)
        self._heap.tidy()

    def _stay_present(self, builder: BoardBuilder) -> None:
        """Hooks hold a subagent's request only while an app is open. Of two apps, one says so for both."""
        if builder not in self._present:
            with contextlib.suppress(CockpitError):
                self._presence.enter_context(open_app_lock(builder.workspace.state))
                self._present.add(builder)

    def _send_queued(self, builder: BoardBuilder, board: Board) -> None:
        """For threads that have no Stop hook to do it."""
        due = {r.thread for row in board.rows if row.state.live == "idle" for r in row.replies if r.is_queued}
        if due and not (builder in self._senders and self._senders[builder].is_alive()):
            self._senders[builder] = threading.Thread(target=self._send, args=(builder, due), daemon=True)
            self._senders[builder].start()

    def _send(self, builder: BoardBuilder, threads: set[str]) -> None:
        from cockpit.core.requests.sending import send_next

        try:
            for thread in threads:
                send_next(Survey(builder.workspace), thread)
        except Exception as error:
            self._complain(error)

    def _announce(self, builder: BoardBuilder, news: list[Advice]) -> None:
        app, channels, boards = self._app, builder.workspace.config.alert_channels, self._boards.copy()
        for piece in news if "toast" in channels else ():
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
            if not self._alerts[one].is_snoozed(row, board.now)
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
