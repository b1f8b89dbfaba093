"""Stops the clock, at RELEASE_TEST_NOW, of every Python that has this folder on its PYTHONPATH."""

import os
import time

_real = time.time
time.time = lambda: float(os.environ.get("RELEASE_TEST_NOW") or _real())
