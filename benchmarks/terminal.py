"""A real pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import psutil

from benchmarks.rig import Rig

_STYLES = re.compile(rb"\x1b\[[0-9;?<>=$]*[a-zA-Z]")


class Terminal:
    """A program in a 160x45 terminal. Times end when its bytes arrive, before any terminal draws them."""

    def __init__(self, rig: Rig, *command: str) -> None:
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
        self._seen, self._start = b"", time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=rig.env, cwd=rig.root
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        for process in [*psutil.Process(self.process.pid).children(), self.process]:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()
        # What the system still has to clear up must not be charged to the next run.
        time.sleep(0.5)
        os.close(self._master)

    def wait_for(self, *patterns: str) -> float:
        """Seconds from the start, or from the last `rest`, until each text has been painted."""
        reads: list[tuple[float, int]] = []

        def painted(length: int) -> bool:
            text = _STYLES.sub(b"", self._seen[:length])
            return all(re.search(pattern.encode(), text, re.DOTALL) for pattern in patterns)

        # Searching only when the program pauses keeps this process from holding up its output.
        while not painted(len(self._seen)):
            if not select.select([self._master], [], [], 120)[0]:
                raise TimeoutError(f"{patterns} never appeared in {_STYLES.sub(b'', self._seen)[-2000:]!r}")
            for _ in range(200):
                self._seen += os.read(self._master, 1 << 16)
                self._arrived = time.perf_counter()
                reads.append((self._arrived, len(self._seen)))
                if not select.select([self._master], [], [], 0.005)[0]:
                    break
        return next((at for at, length in reads if painted(length)), self._arrived) - self._start

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while select.select([self._master], [], [], max(0, end - time.perf_counter()))[0]:
            os.read(self._master, 1 << 16)
        self._seen, self._start = b"", time.perf_counter()

    def send(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def press(self, key: str, pattern: str) -> float:
        self.rest(0.15)
        self.send(key)
        return self.wait_for(pattern)

    def cpu(self) -> float:
        """The seconds of processor time that it has used, with the helpers that have ended."""
        return sum(psutil.Process(self.process.pid).cpu_times()[:4])
