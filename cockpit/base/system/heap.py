"""Having the system's allocator give back the memory that a process has finished with."""

import contextlib
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def give_memory_back() -> None:
    """Have glibc return freed memory, now and later. Left alone, it keeps each thread's largest buffers."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            library = ctypes.CDLL(None)
            library.mallopt(_ARENA_MAX, 1)
            library.mallopt(_MMAP_THRESHOLD, 1 << 20)
            library.mallopt(_TRIM_THRESHOLD, 2 << 20)
            library.malloc_trim(0)
