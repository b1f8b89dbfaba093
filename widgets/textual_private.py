"""Every use of Textual's private parts. A test checks that each still exists, for the day of an upgrade."""

from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from textual import events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._styles_cache import StylesCache
from textual.app import App
from textual.message import Message
from textual.notifications import Notification
from textual.timer import Timer
from textual.worker import WorkerFailed

from cockpit.widgets.messages import Failed, Linked

if TYPE_CHECKING:
    from textual.message_pump import MessagePump as _Pump
else:
    _Pump = object


class SurvivesErrors(_Pump):
    """A widget with this mixin outlives the failure of a handler or a timer. Textual would stop the app."""

    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            if isinstance(message, Failed):
                raise
            was_asked_for = isinstance(message, events.InputEvent | Linked)
            self.app.post_message(Failed(error, was_asked_for=was_asked_for))

    async def _guarded(self, callback: Callable[[], Any]) -> None:
        try:
            if isawaitable(result := callback()):
                await result
        except Exception as error:
            self.app.post_message(Failed(error))

    def call_next(self, callback: Callable[..., Any], *args: Any, **options: Any) -> None:
        """`set_timer` comes through here too."""
        super().call_next(self._guarded, partial(callback, *args, **options))

    def set_interval(
        self, interval: float, callback: Callable[[], Any] | None = None, **options: Any
    ) -> Timer:
        guarded = partial(self._guarded, callback) if callback else None
        return super().set_interval(interval, guarded, **options)


class SurvivingApp(SurvivesErrors, App[None]):
    """An app that also outlives a worker's failure, on whichever screen."""

    def worker_failed(self, error: Exception) -> bool:
        """Whether the app goes on."""
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else None
        if not (isinstance(cause, Exception) and self.worker_failed(cause)):
            super()._handle_exception(error)


def toasts(app: App[None]) -> list[Notification]:
    return list(app._notifications)


def remove_toast(app: App[None], toast: Notification) -> None:
    app._unnotify(toast, refresh=False)
    # Textual leaves the holder of a toast that was taken away, and it would be laid out for ever.
    for holder in app.screen.query("ToastHolder"):
        if holder.is_mounted and not holder.children:
            holder.remove()


def write_to_terminal(app: App[None], sequence: str) -> None:
    if app._driver:
        app._driver.write(sequence)


def forget_painted_lines() -> None:
    """This cache's keys hold the lines of the last 1,024 widgets, however long ago they were removed."""
    StylesCache.get_inner_outer.cache_clear()


def tell_new_line_keys_from_enter() -> None:
    """Textual takes Alt+Enter, and Shift+Enter as some terminals send it, for a plain Enter."""
    sequences: Any = ANSI_SEQUENCES_KEYS
    sequences["\x1b\r"] = (SimpleNamespace(value="alt+enter"),)
    sequences["\x1bOM"] = (SimpleNamespace(value="shift+enter"),)
