"""Keeping an app that runs all day from holding on to memory that it has finished with."""

import gc
import time

from cockpit.base.system.heap import give_memory_back
from cockpit.widgets.textual_private import forget_painted_lines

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
