"""Running another program to its end, or until its time is up. Hooks use this, so it imports little."""

import codecs
import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import without_colours
from cockpit.base.system.programs import runnable

UTF8_PIPES = {"PYTHONIOENCODING": "utf-8"}
"""Variables for a child process. Without them, a Python program would use the local code page on Windows."""
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)

_MOST_HEARD = 32 << 20
_MOST_ERRORS = 1 << 20


class Unfinished(CockpitError):
    """A piece of work did not reach its end. `kind` is "failed", "timeout" or "cancelled"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Deadline:
    """A deadline ends a piece of work when its time is up or the user cancels."""

    def __init__(self, seconds: float, cancel: threading.Event | None = None) -> None:
        self._seconds, self._cancel = seconds, cancel
        self._deadline = time.monotonic() + seconds

    def check(self) -> None:
        if self._cancel and self._cancel.is_set():
            raise Unfinished("cancelled", "Cancelled.")
        if time.monotonic() > self._deadline:
            raise Unfinished("timeout", f"it timed out after {self._seconds:g} seconds")


class Finished(NamedTuple):
    code: int
    output: bytes
    errors: str

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")

    @property
    def last_words(self) -> str:
        """The end of standard error, where a program says why it failed."""
        return without_colours(self.errors)[-400:].strip()


def decode_output(data: bytes) -> str:
    """UTF-8 if it can be. cmd.exe and the tools of Windows write to a pipe in the console's code page."""
    if sys.platform == "win32":
        import ctypes

        from cockpit.base.files.decoding import decode

        return decode(data, f"cp{ctypes.windll.kernel32.GetOEMCP()}")[0]
    return data.decode(errors="replace")


def run(
    command: str | Sequence[str],
    limit: Deadline,
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    heard: Callable[[str], object] | None = None,
    keep_last: int | None = None,
    merge_errors: bool = False,
    keep_terminal: bool = False,
    patience: float = 2,
) -> Finished:
    """Run a shell line, or a program with its arguments. Raises `Unfinished` if it does not get to its end.

    `heard` gets the output piece by piece, in place of the result. `keep_last` limits the result's bytes.
    Without `keep_terminal` the program cannot reach the terminal, where a password prompt would land in the
    middle of the app. When it is stopped, it and all that it started get `patience` seconds to end.
    """
    import tempfile

    with contextlib.ExitStack() as files:
        try:
            # A file, unlike a pipe, neither fills up nor stays open because a grandchild holds it.
            given, output, errors = (
                files.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)
            )
            if given.write(stdin) < len(stdin):
                raise OSError("there is no room for its input")
            given.seek(0)
            child = subprocess.Popen(
                command if isinstance(command, str) else runnable(command),
                shell=isinstance(command, str),
                bufsize=0,
                stdin=given,
                stdout=subprocess.PIPE if heard else output,
                stderr=subprocess.STDOUT if merge_errors else errors,
                cwd=cwd,
                env=env,
                start_new_session=not keep_terminal,
                creationflags=0 if keep_terminal else NO_WINDOW,
            )
        except (OSError, ValueError, CockpitError) as error:
            raise Unfinished("failed", f"it could not be started: {error}") from error
        try:
            _follow(child, limit, heard)
        except BaseException:
            from cockpit.base.system.process_tree import end_group, end_process

            if child.poll() is None:
                end_process(child.pid, patience)
            else:
                end_group(child.pid)
            child.wait()
            raise
        complaint = _ending(errors, _MOST_ERRORS)
        return Finished(
            child.wait(), _ending(output, keep_last), decode_output(complaint) if complaint else ""
        )


def _ending(file: IO[bytes], size: int | None) -> bytes:
    file.seek(0 if size is None else max(0, file.seek(0, os.SEEK_END) - size))
    return file.read()


def _follow(child: "subprocess.Popen[bytes]", limit: Deadline, heard: Callable[[str], object] | None) -> None:
    pieces: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def pump() -> None:
        size = 0
        if child.stdout:
            with child.stdout as pipe:
                while size <= _MOST_HEARD and (data := pipe.read(1 << 16)):
                    size += len(data)
                    pieces.put(data)
        child.wait()
        pieces.put(b"")

    threading.Thread(target=pump, daemon=True).start()
    decoder, total, ended = codecs.getincrementaldecoder("utf-8")("replace"), 0, False
    while not ended:
        limit.check()
        with contextlib.suppress(queue.Empty):
            data = pieces.get(timeout=0.05)
            total, ended = total + len(data), not data
            if total > _MOST_HEARD:
                raise Unfinished("failed", f"it printed more than {_MOST_HEARD >> 20} MB")
            if heard:
                heard(decoder.decode(data, ended))
