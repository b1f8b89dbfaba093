"""This module runs a program that insists on a terminal in one that nobody sees."""

import contextlib
import sys
import threading
from collections.abc import Mapping, Sequence

from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import runnable

COLUMNS, ROWS = 200, 50


def drawn(output: str) -> list[str]:
    """This gives the lines that a terminal would show after that output."""
    import pyte

    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.Stream(screen).feed(output)
    return "\n".join(line.rstrip() for line in screen.display).strip("\n").split("\n")


class HiddenTerminal:
    """The program runs while the `with` block does. What it started is left alone."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], cwd: str | None = None) -> None:
        if sys.platform == "win32":
            from winpty import PtyProcess
        else:
            from ptyprocess import PtyProcess

        command = runnable(argv)
        if isinstance(command, str):
            raise CockpitError(f"{argv[0]} is a batch file. Name the program that it starts instead")
        env = {**env, "TERM": "xterm-256color"}
        try:
            self._child = PtyProcess.spawn(command, cwd=cwd, env=env, dimensions=(ROWS, COLUMNS))
        except OSError as error:
            raise CockpitError(f"{argv[0]} could not be started: {error}") from error
        self._output = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        """A program stalls unless its output is read."""
        with contextlib.suppress(EOFError, OSError, ValueError):
            while True:
                piece = self._child.read(1 << 16)
                self._output += piece.encode() if isinstance(piece, str) else piece

    @property
    def output(self) -> str:
        return bytes(self._output).decode(errors="replace")

    @property
    def has_ended(self) -> bool:
        return not self._reader.is_alive()

    def press(self, key: str) -> None:
        with contextlib.suppress(EOFError, OSError):
            self._child.write(key if sys.platform == "win32" else key.encode())

    def __enter__(self) -> "HiddenTerminal":
        return self

    def __exit__(self, *_: object) -> None:
        self._child.terminate(force=True)
        self._reader.join(2)
        if self.has_ended:
            self._child.close()
