"""What the system offers for replacing a file that an editor may be saving at the same moment."""

import contextlib
import os
import sys
import time

_HERE = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def exchange(first: str, second: str) -> bool:
    """Swap two files in one step. False, with nothing changed, where that cannot be done."""
    if sys.platform != "win32":
        with contextlib.suppress(ImportError, AttributeError, OSError):
            import ctypes

            libc, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
            if sys.platform == "darwin":
                return not libc.renamex_np(one, other, _EXCHANGE)
            return not libc.renameat2(_HERE, one, _HERE, other, _EXCHANGE)
    return False


def has_writer(path: str) -> bool | None:
    """Whether any program has the file open for writing; None if the system will not say."""
    if sys.platform == "linux":
        import fcntl
        import signal

        with contextlib.suppress(OSError), open(path, "rb") as file:
            # Only a file with no writer can be leased. One that comes meanwhile raises this harmless signal.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            return False
    return None


def was_just_emptied(path: str) -> bool:
    """The only sign of a save in progress, where `has_writer` cannot tell."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return status.st_size == 0 and 0 <= time.time() - status.st_mtime < 0.5
