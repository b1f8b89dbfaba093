"""Ending a process with all that it started."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Sequence

import psutil

_CHILDREN_PATIENCE = 1.0


def still_runs(process: psutil.Process) -> bool:
    """One that has ended stays listed until its parent collects it, which tmux sometimes fails to do."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _ask_to_end(processes: Sequence[psutil.Process], deadline: float) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
    # Not psutil.wait_procs, which would take the exit status away from whoever started the process.
    while time.monotonic() < deadline and any(map(still_runs, processes)):
        time.sleep(0.02)


def descendants(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return [child for child in psutil.Process(pid).children(recursive=True) if child.pid != os.getpid()]
    return []


def end_all(processes: Sequence[psutil.Process], patience: float = _CHILDREN_PATIENCE) -> None:
    """Ask the processes to end, and kill those that have not after `patience` seconds."""
    _ask_to_end(processes, time.monotonic() + patience)
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_group(leader: int) -> None:
    """Kill what is left of the process group of a child that this process started, even if it is gone."""
    if sys.platform != "win32" and leader != os.getpgrp():
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def end_process(pid: int, patience: float = 10) -> None:
    """Ask the process to end, then what it leaves behind; kill whatever is left after `patience` seconds.

    The process goes first so that `claude` can run its last hooks and leave its registry; Windows
    cannot ask, and kills at once. The tree finds children that left the process group, and the group those
    whose parent is gone.
    """
    tree: list[psutil.Process] = []
    with contextlib.suppress(psutil.Error):
        tree.append(psutil.Process(pid))
        tree += descendants(pid)
    _ask_to_end(tree[:1], time.monotonic() + patience)
    end_all(tree[1:], min(patience, _CHILDREN_PATIENCE))
    if tree:
        end_group(pid)
    end_all(tree[:1], 0)
