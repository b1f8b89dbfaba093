"""Telling a command key from the letters of a sentence that was typed at the wrong moment."""

import time
from collections.abc import Callable

from textual import events
from textual.timer import Timer

HOLD = 0.4
"""A letter that changes something waits this long, to see whether it begins a word."""
QUIET = 1.5
"""Once typing has been noticed, letters and Enter do nothing until the keys have rested this long."""


def _is_typed(event: events.Key) -> bool:
    return event.is_printable or event.key in ("enter", "backspace")


class TypingGuard:
    def __init__(self, later: Callable[[float, Callable[[], None]], Timer], warn: Callable[[], None]) -> None:
        self._later, self._warn = later, warn
        self._held: tuple[tuple[str, ...], Callable[[], None], Timer] | None = None
        self._typed_at = self._box_at = self._turned_at = float("-inf")
        self._has_warned = False

    def hold(self, act: Callable[[], None], hastened_by: tuple[str, ...]) -> None:
        """`act` waits, unless one of those letters follows it."""
        if HOLD:
            self._held = hastened_by, act, self._later(HOLD, self.release)
        else:
            act()

    def _take_held(self) -> Callable[[], None]:
        held, self._held = self._held, None
        if held is None:
            return lambda: None
        held[2].stop()
        return held[1]

    def release(self) -> None:
        """This carries out the key that waits, if there is one."""
        self._take_held()()

    def note_stray(self) -> None:
        """A letter that is no command here shows that the user is typing."""
        self._typed_at, self._has_warned = time.monotonic(), False

    def note_turn(self) -> None:
        """A letter turned to another screen or tab. If Enter follows at once, that was a word, as in "ls"."""
        self._turned_at = time.monotonic()

    def note_box(self) -> None:
        self._box_at = time.monotonic()

    def runs_into_box(self, event: events.Key) -> bool:
        """This tells whether the key and the letter that opened a box came as quickly as one word."""
        opened, self._box_at = self._box_at, float("-inf")
        return _is_typed(event) and time.monotonic() - opened < HOLD

    def swallows(self, event: events.Key) -> bool:
        """Every key on a page comes here first. This tells whether it is part of a sentence."""
        turned_at, self._turned_at = self._turned_at, float("-inf")
        if event.key == "enter" and time.monotonic() - turned_at < HOLD:
            self.note_stray()
        if self._held:
            if event.key == "escape":
                self._take_held()
                return True
            if not _is_typed(event) or event.key in self._held[0]:
                self.release()
                return False
            self._take_held()
            self.note_stray()
        if not _is_typed(event) or time.monotonic() - self._typed_at >= QUIET:
            self._typed_at = float("-inf")
            return False
        self._typed_at = time.monotonic()
        if not self._has_warned:
            self._has_warned = True
            self._warn()
        return True
