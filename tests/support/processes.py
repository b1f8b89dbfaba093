"""Whether a process runs, judged without the code under test."""

import contextlib

import psutil


def is_running(pid):
    """One that has ended stays listed until its parent collects it, which tmux sometimes fails to do."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
