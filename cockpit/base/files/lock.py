"""One lock for each file, shared by every Cockpit process and freed when its holder dies."""

from __future__ import annotations

import contextlib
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


def _folder() -> str:
    return os.path.join(state_folder(), "locks")


def _remove_unless_held(sidecar: str) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            # Windows refuses to remove a file that anybody has open.
            os.unlink(sidecar)
        else:
            with open(sidecar, "rb") as file:
                _take(file.fileno())
                os.unlink(sidecar)


def remove_idle_locks(made_before: float) -> None:
    """Remove the old sidecars that nobody holds. One that is needed again is made again."""
    with contextlib.suppress(OSError):
        for entry in os.scandir(_folder()):
            if entry.stat().st_mtime < made_before:
                _remove_unless_held(entry.path)


class Lock:
    """A lock on a path. It is held on a sidecar in private state, so that no lock file appears among the
    notes.
    """

    def __init__(self, path: str | os.PathLike[str], timeout: float = 30) -> None:
        self._path = path
        self._timeout = timeout

    def __enter__(self) -> None:
        deadline = time.monotonic() + self._timeout
        while not self._try():
            if time.monotonic() >= deadline:
                raise FileError(self._path, "another Cockpit process is still writing it")
            time.sleep(0.005)

    def _try(self) -> bool:
        sidecar = os.path.join(_folder(), key_for(self._path))
        try:
            os.makedirs(_folder(), mode=0o700, exist_ok=True)
            self._descriptor = os.open(sidecar, os.O_RDWR | os.O_CREAT)
        except OSError as error:
            raise FileError(_folder(), error) from error
        with contextlib.suppress(OSError):
            _take(self._descriptor)
            # A sidecar that was removed meanwhile locks nobody out.
            if os.fstat(self._descriptor).st_nlink:
                return True
        os.close(self._descriptor)
        return False

    def is_held(self) -> bool:
        """Whether somebody has it now. It dies with its holder, so this tells that a process still runs."""
        try:
            with Lock(self._path, 0):
                return False
        except FileError as error:
            return error.path == os.fspath(self._path)

    def discard(self) -> None:
        """Remove the sidecar of a path that will never be used again."""
        _remove_unless_held(os.path.join(_folder(), key_for(self._path)))

    def __exit__(self, *_: object) -> None:
        try:
            _release(self._descriptor)
        finally:
            os.close(self._descriptor)
