"""Other programs' processes: reading what they print, and ending them with all that they started."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Sequence

import psutil

from cockpit.files.text import detect_encoding

UTF8_PIPES = {"PYTHONIOENCODING": "utf-8"}
"""For a child's environment. A program written in Python would use the local code page on Windows."""


def decode_output(data: bytes) -> str:
    """UTF-8 if it can be. cmd.exe and the tools of Windows write to a pipe in the console's code page."""
    is_local = sys.platform == "win32" and detect_encoding(data)[1] == "cp1252"
    return data.decode("oem" if is_local else "utf-8", "replace")


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _ask_to_end(processes: Sequence[psutil.Process], deadline: float) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
    # Not psutil.wait_procs, which would take the exit status away from whoever started the process.
    while time.monotonic() < deadline and any(map(_is_alive, processes)):
        time.sleep(0.02)


def end_process(pid: int, patience: float = 10) -> None:
    """Ask the process to end, then what it leaves behind; kill whatever is left after `patience` seconds.

    The process goes first so that `claude` can run its last hooks and leave its registry. The tree
    finds children that left the process group, and the group those whose parent is gone.
    """
    try:
        leader = psutil.Process(pid)
        children = [child for child in leader.children(recursive=True) if child.pid != os.getpid()]
    except psutil.Error:
        return
    deadline = time.monotonic() + patience
    _ask_to_end([leader], deadline)
    _ask_to_end(children, deadline)
    if sys.platform != "win32" and pid != os.getpgrp():
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in (leader, *children):
        with contextlib.suppress(psutil.Error):
            process.kill()
