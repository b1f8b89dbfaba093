"""Waking a process that waits, without its having to look all the time."""

import contextlib
import os
import sys
import time

from cockpit.base.files.atomic import remove

_GLANCE = 0.05


class Doorbell:
    """A named pipe. Where there are none, as on Windows, `wait` returns every few hundredths of a second."""

    def __init__(self, path: str) -> None:
        self._path, self._pipe = path, -1
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.mkfifo(path, 0o600)
                self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)

    def wait(self, seconds: float) -> None:
        import select

        if self._pipe < 0:
            time.sleep(min(seconds, _GLANCE))
        elif select.select([self._pipe], [], [], seconds)[0]:
            os.read(self._pipe, 512)

    def close(self) -> None:
        if self._pipe >= 0:
            os.close(self._pipe)
        remove(self._path)


def ring(path: str) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError), open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as pipe:
            pipe.write(b"!")
