"""This module tells when a folder was made, which a rename does not change."""

import os
import sys


def birth_time(path: str) -> float:
    """The time is 0 where the file system keeps none."""
    if sys.platform == "win32":
        status = os.stat(path)
        return float(getattr(status, "st_birthtime", status.st_ctime))
    if sys.platform == "darwin":
        return os.stat(path).st_birthtime
    return _from_statx(path)


def _from_statx(path: str) -> float:
    """Linux gives the time only through statx(2), which Python's standard library does not wrap."""
    import ctypes
    import struct

    from_cwd, wants_birth, birth_offset = -100, 0x800, 80
    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(256)
    if statx is None or statx(from_cwd, os.fsencode(path), 0, wants_birth, answer):
        return 0
    (given,) = struct.unpack_from("I", answer)
    seconds, nanoseconds = struct.unpack_from("qI", answer, birth_offset)
    return float(seconds + nanoseconds / 1e9) if given & wants_birth else 0
