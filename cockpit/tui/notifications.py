"""How the app tells of things: what came of an action, and a failure, which it outlives."""

import contextlib
from collections.abc import Iterator

from textual.app import App
from textual.notifications import Notification, Notify
from textual.worker import WorkerFailed

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import clean
from cockpit.widgets.canvas import Failed, SurvivesErrors

_CARRY_ON = ("_tick", "_flush_next_callbacks")
"""Where Textual catches a timer's failure, and loses nothing but that call."""


class _Report(Notification):
    """What came of an action, as opposed to an alert."""


class ResilientApp(SurvivesErrors, App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.reports: list[tuple[bool, str]] = []
        """What came of recent actions, and whether it went well, for the dock."""
        self.forgiving: bool | None = None
        """Whether the app outlives a bug. By default it does in a terminal, and a test fails."""
        self._faults: dict[str, str] = {}

    def report(self, message: str, *, ok: bool = True) -> None:
        self.reports = [*self.reports[-2:], (ok, message)]
        report = _Report(clean(message), "", "information" if ok else "error", 4 if ok else 10, markup=False)
        self.post_message(Notify(report))

    def on_notify(self, event: Notify) -> None:
        """Toasts must not bury the page: a report replaces good news, and old alerts give way."""
        new, shown = event.notification, list(self._notifications)
        for old in shown:
            outdated = (isinstance(new, _Report) and isinstance(old, _Report)) or old in shown[:-2]
            if old.message == new.message or (outdated and old.severity != "error"):
                self._unnotify(old, refresh=False)
        # Textual leaves the holder of a toast that was taken away, and it would be laid out for ever.
        for holder in self.screen.query("ToastHolder"):
            if holder.is_mounted and not holder.children:
                holder.remove()

    def fault(self, error: Exception, *, once: bool = False) -> None:
        """Tell of a failure. With `once`, one that every refresh would repeat is told only the first time."""
        from cockpit.tui import faults

        expected = isinstance(error, CockpitError | OSError)
        if not (expected or (not self.is_headless if self.forgiving is None else self.forgiving)):
            raise error
        origin = str(error) if expected else faults.origin(error)
        if origin not in self._faults:
            self._faults[origin] = str(error) if expected else faults.record(error)
        elif once:
            return
        self.report(self._faults[origin], ok=False)

    @contextlib.contextmanager
    def surviving(self, *, once: bool = False) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fault(error, once=once)

    def on_failed(self, event: Failed) -> None:
        self.fault(event.error, once=not event.was_asked_for)

    def _handle_exception(self, error: Exception) -> None:
        # Textual has no public hook that sees the failure of every worker and timer, on whichever screen.
        cause = error.error if isinstance(error, WorkerFailed) else error
        caught_in = error.__traceback__.tb_frame.f_code.co_name if error.__traceback__ else ""
        with contextlib.suppress(Exception):
            if isinstance(cause, Exception) and (cause is not error or caught_in in _CARRY_ON):
                return self.fault(cause, once=True)
        return super()._handle_exception(error)
