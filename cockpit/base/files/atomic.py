"""Whole-file writes that leave either the old file or the new one."""

from __future__ import annotations

import os
import sys
import time

from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import key_for
from cockpit.base.files.lock import Lock

TYPE_CHECKING = False  # importing typing would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

# Windows refuses to open or replace a file for as long as another program is busy with it.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()
_PATIENCE = 2.0


def read_bytes(path: str | os.PathLike[str]) -> bytes | None:
    """The file's content, or None when there is no such file."""
    pauses = list(_PAUSES[:4])
    while True:
        try:
            with open(path, "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            if not (pauses and isinstance(error, PermissionError)):
                raise FileError(path, error) from error
            time.sleep(pauses.pop(0))


def write_bytes(
    path: str | os.PathLike[str],
    data: bytes,
    *,
    durable: bool = True,
    locked: bool = False,
    mode: int | None = None,
) -> None:
    """Replace the file, through any symlink and keeping its mode. `locked` says that its lock is held.

    `mode` is for a new file.
    """
    _write(path, data, _replace, durable=durable, locked=locked, mode=mode)


def write_together(files: Mapping[str, bytes], mode: int) -> dict[str, FileError]:
    """Replace each file as `write_bytes` would, but wait far less for the disk. Return why any failed."""
    staged: dict[str, tuple[str, str]] = {}
    failures: dict[str, FileError] = {}

    def for_each(step: Callable[[str], object]) -> None:
        for path in [path for path in files if path not in failures]:
            try:
                step(path)
            except (OSError, FileError) as error:
                failures[path] = error if isinstance(error, FileError) else FileError(path, error)

    def stage(path: str) -> None:
        staged[path] = _stage(path, files[path], durable=False, locked=False, mode=mode)

    def sync(path: str) -> None:
        with open(staged[path][0], "r+b") as file:
            os.fsync(file.fileno())

    try:
        for_each(stage)
        for_each(sync)
        for_each(lambda path: _replace(*staged[path]))
    finally:
        for temporary, _ in staged.values():
            remove(temporary)
    for folder in {os.path.dirname(target) for _, target in staged.values()}:
        _sync_folder(folder)
    return failures


def rewrite(path: str | os.PathLike[str], change: Callable[[bytes | None], bytes | None]) -> bool:
    """Apply `change` to the file's bytes under its lock; None from `change` means no write.

    Editors and Claude do not take the lock, so `change` runs again on anything they saved meanwhile.
    """
    with Lock(path):
        for _ in range(8):
            old = read_bytes(path)
            new = change(old)
            if new is None or new == old:
                return False
            if _write_over(path, old, new):
                return True
    raise FileError(path, "another program keeps changing it")


def create(path: str | os.PathLike[str], data: bytes) -> bool:
    """Write a new file. False, with nothing changed, if there is one already."""
    return rewrite(path, lambda old: data if old is None else None)


def _stage(
    path: str | os.PathLike[str], data: bytes, *, durable: bool, locked: bool, mode: int | None
) -> tuple[str, str]:
    """Write a hidden file beside the target. Return its path and the target's, which is no symlink."""
    try:
        target = os.path.realpath(path)
    except OSError as error:  # On Windows, for a path that is too long.
        raise FileError(path, error) from error
    folder, name = os.path.split(target)
    # Writers that hold the lock share one name, and so clear away what a killed one left.
    temporary = os.path.join(folder, f".{name[:56]}.{'cockpit' if locked else os.urandom(4).hex()}.tmp")
    if locked and len(name) > 56:
        temporary = os.path.join(folder, f".{key_for(target)}.cockpit.tmp")
    remove(temporary)
    try:
        os.makedirs(folder, exist_ok=True)
        mode = os.stat(target).st_mode & 0o7777 if os.path.exists(target) else mode
        if mode is not None and not mode & 0o200:
            raise FileError(path, "the file is read-only")
        with open(temporary, "xb") as file:
            if mode is not None:
                os.chmod(temporary, mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except BaseException as error:
        remove(temporary)
        if isinstance(error, OSError):
            raise FileError(path, error) from error
        raise
    return temporary, target


def _write(
    path: str | os.PathLike[str],
    data: bytes,
    put: Callable[[str, str], bool],
    *,
    durable: bool = True,
    locked: bool = True,
    mode: int | None = None,
) -> bool:
    """Write a hidden file beside the target, and let `put` move it into place."""
    temporary, target = _stage(path, data, durable=durable, locked=locked, mode=mode)
    try:
        done = put(temporary, target)
    except OSError as error:
        raise FileError(path, error) from error
    finally:
        remove(temporary)
    if done and durable:
        _sync_folder(os.path.dirname(target))
    return done


def _sync_folder(folder: str) -> None:
    """Write a folder's entries to disk, or a power cut could undo a rename. Not every system can do it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        pass


def _replace(temporary: str, target: str, still_valid: Callable[[], bool] = lambda: True) -> bool:
    pauses = list(_PAUSES)
    while still_valid():
        try:
            os.replace(temporary, target)
            return True
        except PermissionError:
            if not pauses:
                raise
            time.sleep(pauses.pop(0))
    return False


def _write_over(path: str | os.PathLike[str], old: bytes | None, new: bytes) -> bool:
    """Put `new` in place only if the file still holds `old`."""
    from cockpit.base.files import swap

    def put(temporary: str, target: str) -> bool:
        def is_unchanged() -> bool:
            return read_bytes(target) == old

        if old is None:
            try:
                os.link(temporary, target)  # Unlike a rename, this fails if a file has appeared.
                return True
            except OSError:
                return _replace(temporary, target, is_unchanged)
        # Network file systems claim a writer for every file, even for the one that was just closed.
        can_tell = swap.has_writer(temporary) is False and swap.has_writer(target) is not None
        is_busy = swap.has_writer if can_tell else swap.was_just_emptied
        # An editor that saves in place empties the file first. One that never lets go is not saving.
        deadline = time.monotonic() + _PATIENCE
        while (held := is_busy(target)) and time.monotonic() < deadline:
            time.sleep(0.005)

        def holds(name: str, data: bytes) -> bool:
            return not (can_tell and not held and is_busy(name)) and read_bytes(name) == data

        if not is_unchanged():
            return False
        # The swap may bring out somebody's save, so it uses a name that no later write clears away.
        aside, kept = f"{temporary[:-4]}-{os.urandom(4).hex()}.tmp", f"{target}.conflict-{time.time_ns()}"
        os.rename(temporary, aside)
        try:
            if not swap.exchange(aside, target):
                done = _replace(aside, target, is_unchanged)
            # What was in place is now at hand, so a save in the last instant shows, and can be put back.
            elif not (done := holds(aside, old)) and not (swap.exchange(aside, target) and holds(aside, new)):
                raise FileError(path, f"it was saved twice while Cockpit wrote it; compare it with {kept}")
        except BaseException as error:
            if isinstance(error, FileError) or read_bytes(aside) not in (None, old, new):
                os.rename(aside, kept)
            remove(aside)
            raise
        remove(aside)
        return done

    return _write(path, new, put)


def remove(path: str | os.PathLike[str]) -> None:
    """Delete one of Cockpit's own files, if that is possible."""
    try:  # noqa: SIM105
        os.unlink(path)
    except OSError:
        pass
