"""This module waits for something that another process does."""

import time
from collections.abc import Callable


def soon(holds: Callable[[], object], seconds: float) -> bool:
    """This tells whether the condition came true within that time."""
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
