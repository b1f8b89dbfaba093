"""Keeping an app that runs all day from holding on to memory that it has finished with."""

import contextlib
import gc
import sys
import time

from cockpit.widgets.textual_private import forget_painted_lines

_COLLECT_EVERY = 30
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


class Heap:
    def __init__(self) -> None:
        self._collected = time.monotonic()
        if sys.platform == "linux":
            # Left alone, glibc keeps for each worker thread the largest buffers that it ever used.
            with contextlib.suppress(ImportError, OSError, AttributeError):
                import ctypes

                configure = ctypes.CDLL(None).mallopt
                configure(_ARENA_MAX, 1)
                configure(_MMAP_THRESHOLD, 1 << 20)
                configure(_TRIM_THRESHOLD, 2 << 20)

    def tidy(self) -> None:
        """Toasts and dialogs leave cycles that are old enough for Python to look for them only rarely."""
        if time.monotonic() - self._collected > _COLLECT_EVERY:
            self._collected = time.monotonic()
            forget_painted_lines()
            gc.collect()
