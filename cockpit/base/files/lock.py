"""One lock for each file, shared by every Cockpit process and freed when its holder dies."""

from __future__ import annotations

import os
import sys
import time

from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import key_for, state_folder

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _release(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class Lock:
    """Holds a sidecar in private state, so that no lock file appears among the user's notes."""

    def __init__(self, path: str | os.PathLike[str], timeout: float = 30) -> None:
        self._path = path
        self._timeout = timeout

    def __enter__(self) -> None:
        folder = os.path.join(state_folder(), "locks")
        try:
            os.makedirs(folder, mode=0o700, exist_ok=True)
            self._descriptor = os.open(os.path.join(folder, key_for(self._path)), os.O_RDWR | os.O_CREAT)
        except OSError as error:
            raise FileError(folder, error) from error
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return _take(self._descriptor)
            except OSError:
                if time.monotonic() >= deadline:
                    os.close(self._descriptor)
                    raise FileError(self._path, "another Cockpit process is still writing it") from None
                time.sleep(0.005)

    def is_held(self) -> bool:
        """Whether somebody has it now. It dies with its holder, so this tells that a process still runs."""
        try:
            with Lock(self._path, 0):
                return False
        except FileError as error:
            return error.path == os.fspath(self._path)

    def discard(self) -> None:
        """Remove the sidecar of a path that will never be used again."""
        try:  # noqa: SIM105
            os.unlink(os.path.join(state_folder(), "locks", key_for(self._path)))
        except OSError:
            pass

    def __exit__(self, *_: object) -> None:
        try:
            _release(self._descriptor)
        finally:
            os.close(self._descriptor)
