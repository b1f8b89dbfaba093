"""The frame of every question and notice. Escape always backs out, with None."""

import asyncio
from collections.abc import Sequence
from importlib.resources import files
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from cockpit.widgets.canvas import Drawing
from cockpit.widgets.messages import Failed, Linked
from cockpit.widgets.spans import Line, Span, one_line, width_of
from cockpit.widgets.textual_private import SurvivesErrors

T = TypeVar("T")
Keys = Sequence[tuple[str, str]]


def key_name(key: str) -> str:
    return {"escape": "esc", "left": "←", "right": "→"}.get(key, key).replace("ctrl+", "^")


def key_hints(keys: Keys, width: int) -> list[Line]:
    """Each key with its label, on as many lines as it takes."""
    lines: list[list[Span]] = [[]]
    for key, label in keys:
        hint = [Span(f" {key_name(key)}", "key", key), Span(f" {label} ", "dim", key)]
        if lines[-1] and width_of([*lines[-1], *hint]) > width:
            lines.append([])
        lines[-1] += hint
    return list(lines)


class Dialog(SurvivesErrors, ModalScreen[T | None]):
    """A titled box with its keys along the bottom, each of which can also be clicked."""

    CSS_PATH = str(files("cockpit.styles") / "dialogs.tcss")

    def __init__(self, title: str, keys: Keys, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._title, self._keys = title, keys
        self._answered = asyncio.Event()
        self.is_hurried = False
        """Its first key came so soon that the letter which opened it may have been part of a word."""
        self.ready = asyncio.Event()
        """Set once keys can be sent to it."""

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def pressed(self, key: str) -> None:
        """One of the dialog's keys, other than Escape."""

    def answer(self, result: T | None) -> None:
        if not self._answered.is_set():
            self._answered.set()
            self.dismiss(result)

    @property
    def inner_width(self) -> int:
        width = self.app.size.width
        if width >= 100:
            width = 100 if self.has_class("-wide") else 76
        return width - 2

    def compose(self) -> ComposeResult:
        # The app's breakpoints would set this only after the first frame.
        self.set_class(self.app.size.width < 100, "-narrow")
        with Vertical(classes="box") as box:
            box.border_title = Content(one_line(self._title))
            try:
                yield from list(self.body())
            except Exception as error:
                self.app.post_message(Failed(error))
            hints = Drawing(lambda width, _: key_hints(self._keys, width), classes="hints")
            hints.styles.height = len(key_hints(self._keys, self.inner_width))
            yield hints

    def on_mount(self) -> None:
        self.focus_next()
        self.ready.set()

    async def settled(self) -> None:
        """Wait until the keys sent so far have been handled, or have closed the dialog."""
        for node in (self.focused or self).ancestors_with_self:
            passed = asyncio.Event()
            if self._answered.is_set() or node is self.app or not node.call_later(passed.set):
                break
            waits = [asyncio.ensure_future(event.wait()) for event in (passed, self._answered)]
            await asyncio.wait(waits, timeout=1, return_when=asyncio.FIRST_COMPLETED)
            for wait in waits:
                wait.cancel()

    def _press(self, key: str) -> None:
        if key == "escape":
            self.answer(None)
        else:
            self.pressed(key)

    def on_key(self, event: events.Key) -> None:
        for key in (event.key, event.character):
            if key and (key == "escape" or key in dict(self._keys)):
                event.stop()
                self._press(key)
                return

    def on_linked(self, event: Linked) -> None:
        event.stop()
        self._press(event.link)
