"""Which Codex threads are open. A thread's writer holds a lock file open, which outlasts a kill.

The lock is never tried, since Codex would then refuse the thread. The process that has the file open is
looked for instead, and only when something has changed.
"""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.codex.markers import codex_home
from cockpit.agents.records import Activity, Process
from cockpit.agents.transcript import CODEX, Tail
from cockpit.base.files.paths import listing, stamp
from cockpit.base.workspace.root import is_thread_id

if TYPE_CHECKING:
    import psutil


def _programs() -> "list[psutil.Process]":
    import psutil

    found = []
    for program in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if program.name().lower().startswith("codex"):
                found.append(program)
    return found


class Writers:
    def __init__(self) -> None:
        self.folder = Path(codex_home(), "thread-writer-locks")
        self.folders = [self.folder]
        self.dead: list[Process] = []
        self._basis: object = None
        self._found: dict[str, tuple[psutil.Process, Process]] = {}

    def _look(self, tails: dict[str, Tail]) -> None:
        import psutil

        self._found, folder = {}, os.path.realpath(self.folder)
        holders: dict[str, tuple[psutil.Process, list[str]]] = {}
        terminals = {}
        for program in _programs():
            with contextlib.suppress(psutil.Error, OSError):
                words = program.cmdline()
                held = [Path(file.path) for file in program.open_files()]
                mine = {path.stem: (program, words) for path in held if str(path.parent) == folder}
                holders |= mine
                if not (mine or {"app-server", "exec"} & set(words)):
                    terminals[program.cwd()] = program
        for thread in holders.keys() & tails.keys():
            with contextlib.suppress(psutil.Error, OSError):
                (program, words), tail = holders[thread], tails[thread]
                is_server, host = "app-server" in words, "a terminal"
                evidence = f"Codex (pid {program.pid}) holds the thread."
                if is_server and tail.cwd in terminals:
                    program = terminals[tail.cwd]
                    evidence = f"Codex's server holds it, and a Codex (pid {program.pid}) runs in its folder."
                elif is_server and "--listen" in words and tail.turn != "open":
                    # The shared server keeps a thread for a while after its terminal has closed.
                    continue
                elif is_server:
                    host = "Codex's server"
                self._found[thread] = (
                    program,
                    Process(
                        program.pid,
                        thread,
                        evidence=evidence,
                        cwd=tail.cwd or program.cwd(),
                        host=host,
                        scripted="exec" in words[:4],
                        agent=CODEX,
                        is_shared=is_server,
                    ),
                )

    def may_miss(self, thread: str, tail: Tail) -> bool:
        return not self.folder.is_dir()

    def is_reported(self, transcript: Path) -> bool:
        return self.folder.is_dir()

    def _has_one_ended(self) -> bool:
        from cockpit.base.system.process_tree import still_runs

        return not all(still_runs(program) for program, _ in self._found.values())

    def running(self, tail_of: Callable[[str], Tail]) -> list[Process]:
        """A turn that is open may be waiting for approval, which Codex writes nowhere."""
        names = [name[:-5] for name in listing(self.folder) if name.endswith(".lock")]
        tails = {thread: tail_of(thread) for thread in filter(is_thread_id, names)}
        basis = [(t, stamp(self.folder / f"{t}.lock"), tail.turn, tail.turn_at) for t, tail in tails.items()]
        if not tails:
            self._found = {}
        elif basis != self._basis or self._has_one_ended():
            self._look(tails)
        self._basis = basis
        return [
            process
            if tails[t].turn == "open"
            else replace(process, activity=Activity.IDLE, since=tails[t].turn_at or None)
            for t, (_, process) in self._found.items()
        ]
