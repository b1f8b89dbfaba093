"""What a face does for a workspace while it is open: alerts, queued replies and noting open threads."""

import contextlib
import threading
import time
from collections.abc import Callable

from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.alerts import Alerts
from cockpit.core.board.advice import Advice
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board
from cockpit.core.requests.held import open_app_lock, prepare_folder
from cockpit.core.sessions.interrupted import InterruptionTracker
from cockpit.core.sessions.survey import Survey


class BoardFollower:
    def __init__(
        self, builder: BoardBuilder, alerts: Alerts, complain: Callable[[Exception], object]
    ) -> None:
        self._workspace, self.alerts, self._complain = builder.workspace, alerts, complain
        self._lookout = InterruptionTracker(builder.survey)
        self._presence, self._is_present = contextlib.ExitStack(), False
        self._sender: threading.Thread | None = None

    def arrive(self) -> None:
        """Get ready before the feed starts, so that it watches the folder of requests from the first."""
        with contextlib.suppress(CockpitError):
            prepare_folder(self._workspace.state, time.time())

    def look(self, board: Board) -> list[Advice]:
        """Act on a new board, in the thread that built it, and return the alerts that it raised."""
        news = []
        try:
            self._lookout.look()
            self._stay_present()
            self._send_queued(board)
            news = self.alerts.news(board)
            for piece in news:
                self.alerts.send(piece)
        except CockpitError as error:
            self._complain(error)
        return news

    def leave(self, *, for_good: bool = True) -> None:
        self._presence.close()
        if for_good:
            with contextlib.suppress(CockpitError):
                self._lookout.leave()

    def _stay_present(self) -> None:
        """Hooks hold a subagent's request only while a face is open. Of two, one says so for both."""
        if not self._is_present:
            with contextlib.suppress(CockpitError):
                self._presence.enter_context(open_app_lock(self._workspace.state))
                self._is_present = True

    def _send_queued(self, board: Board) -> None:
        """Send the queued replies of threads that have no Stop hook to do it."""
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
