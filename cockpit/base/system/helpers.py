"""Sharing a long job with the machine's other cores."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator


def _quietly(work: Callable[..., object], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Its starter does the same work, and is the one to report a failure.
    with contextlib.suppress(Exception):
        work(*arguments)


@contextlib.contextmanager
def helped_by(most: int, work: Callable[..., object], *arguments: object) -> Iterator[None]:
    """Run `work` in other processes meanwhile. It must be safe to end at any moment, or never to begin."""
    import multiprocessing

    # Forking is unsafe once there are threads, and a helper gets no helpers.
    is_free = threading.active_count() == 1 and multiprocessing.parent_process() is None
    helpers = []
    with contextlib.suppress(OSError):
        wanted = min(most, (os.cpu_count() or 1) - 1) if is_free else 0
        for _ in range(wanted):
            helper = multiprocessing.Process(target=_quietly, args=(work, *arguments), daemon=True)
            helper.start()
            helpers.append(helper)
    try:
        yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.join()
            helper.close()
