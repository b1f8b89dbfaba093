"""How the app tells of things: what came of an action, and a failure, which it outlives."""

import contextlib
import traceback
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from textual.notifications import Notification, Notify

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.failures import log_entry
from cockpit.base.files.folders import app_log
from cockpit.base.files.phrases import clean
from cockpit.widgets.messages import Failed
from cockpit.widgets.textual_private import SurvivingApp, remove_toast, toasts

_PACKAGE = str(Path(__file__).parents[1])


def _origin_of(error: BaseException) -> str:
    """The same for every occurrence of one bug."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename.startswith(_PACKAGE)][-1:] + stack[-1:]
    return " ".join([type(error).__name__, *(f"{frame.filename}:{frame.lineno}" for frame in frames)])


def log_fault(error: BaseException) -> str:
    """Log the traceback, without local variables, which hold the user's text. Returns the notice."""
    log = app_log()
    notice = f"Cockpit hit a bug and carried on: {phrases.shorten(f'{type(error).__name__}: {error}', 120)}."
    entry = f"{datetime.now():%Y-%m-%d %H:%M:%S}\n" + "".join(traceback.format_exception(error))
    try:
        log_entry(log, entry)
    except OSError as failure:
        return f"{notice} Its traceback could not be saved: {failure}"
    return f"{notice} Its traceback is in {log}"


class _Report(Notification):
    """What came of an action, as opposed to an alert."""


class ResilientApp(SurvivingApp):
    def __init__(self) -> None:
        super().__init__()
        self.reports: list[tuple[bool, str]] = []
        """What came of recent actions, and whether it went well, for the Ask box."""
        self.forgiving: bool | None = None
        """Whether the app outlives a bug. By default it does in a terminal, and a test fails."""
        self._faults: dict[str, str] = {}

    def report(self, message: str, *, ok: bool = True) -> None:
        self.reports = [*self.reports[-2:], (ok, message)]
        report = _Report(clean(message), "", "information" if ok else "error", 4 if ok else 10, markup=False)
        self.post_message(Notify(report))

    def on_notify(self, event: Notify) -> None:
        """Toasts must not bury the page: a report replaces good news, and old alerts give way."""
        new, shown = event.notification, toasts(self)
        for old in shown:
            outdated = (isinstance(new, _Report) and isinstance(old, _Report)) or old in shown[:-2]
            if old.message == new.message or (outdated and old.severity != "error"):
                remove_toast(self, old)

    def _outlives(self, error: Exception) -> bool:
        forgiving = not self.is_headless if self.forgiving is None else self.forgiving
        return forgiving or isinstance(error, CockpitError | OSError)

    def fault(self, error: Exception, *, once: bool = False) -> None:
        """Tell of a failure. With `once`, one that every refresh would repeat is told only the first time."""

        expected = isinstance(error, CockpitError | OSError)
        if not self._outlives(error):
            raise error
        origin = str(error) if expected else _origin_of(error)
        if origin not in self._faults:
            self._faults[origin] = str(error) if expected else log_fault(error)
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

    def worker_failed(self, error: Exception) -> bool:
        if survived := self._outlives(error):
            self.fault(error, once=True)
        return survived
