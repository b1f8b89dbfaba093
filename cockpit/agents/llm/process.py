"""Running a program whose output is wanted as it comes, and which must end when told to."""

import codecs
import contextlib
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cockpit.agents.llm.records import Deadline, ModelError
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import without_colours
from cockpit.base.system.processes import decode_output, end_group, end_process
from cockpit.base.system.programs import runnable

_MOST_BYTES = 32 << 20
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def run_program(
    argv: Sequence[str],
    stdin: str,
    cwd: str | Path,
    env: Mapping[str, str],
    limit: Deadline,
    heard: Callable[[str], object],
) -> tuple[int, str]:
    """Hands each piece of standard output to `heard`. Returns the exit status and the last of stderr."""
    # Files, because a program that reads or writes these at its own pace would block on a full pipe.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            # Away from the terminal, where a password prompt would land in the middle of the app.
            child = subprocess.Popen(
                runnable(argv),
                bufsize=0,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=cwd,
                env=env,
                start_new_session=True,
                creationflags=_NO_WINDOW,
            )
        except (OSError, CockpitError) as error:
            raise ModelError("failed", f"it could not be started: {error}") from error
        try:
            _follow(child, limit, heard)
        except BaseException:
            end_process(child.pid, patience=2) if child.poll() is None else end_group(child.pid)
            child.wait()
            raise
        errors.seek(max(0, errors.seek(0, 2) - 400))
        return child.returncode, without_colours(decode_output(errors.read())).strip()


def _follow(child: "subprocess.Popen[bytes]", limit: Deadline, heard: Callable[[str], object]) -> None:
    pieces: queue.Queue[bytes] = queue.Queue()

    def pump() -> None:
        assert child.stdout
        size = 0
        with child.stdout as pipe:
            while size <= _MOST_BYTES and (data := pipe.read(1 << 16)):
                size += len(data)
                pieces.put(data)
        pieces.put(b"")

    threading.Thread(target=pump, daemon=True).start()
    decoder, total, ended = codecs.getincrementaldecoder("utf-8")("replace"), 0, False
    while not ended:
        limit.check()
        with contextlib.suppress(queue.Empty):
            data = pieces.get(timeout=0.05)
            total, ended = total + len(data), not data
            if total > _MOST_BYTES:
                raise ModelError("failed", f"it printed more than {_MOST_BYTES >> 20} MB")
            heard(decoder.decode(data, ended))
    while child.poll() is None:
        limit.check()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
