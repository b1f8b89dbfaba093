"""Which Codex threads are open. A thread's writer holds a lock file open, which outlasts a kill.

The lock is never tried, since Codex would then refuse the thread. The process that has the file open is
looked for instead, and only when something has changed.
"""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.codex.activity import ServerWatch
from cockpit.agents.codex.archive import is_archived
from cockpit.agents.codex.jobs import StoredJob, edit_jobs, jobs_folder, read_jobs, running_server
from cockpit.agents.codex.markers import codex_home
from cockpit.agents.codex.server import IS_REACHABLE
from cockpit.agents.records import Process
from cockpit.agents.transcript import CODEX, Tail
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing, stamp
from cockpit.base.workspace.root import is_thread_id

if TYPE_CHECKING:
    import psutil

_SERVER = "Codex's server"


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
        self.folders = [self.folder, jobs_folder()]
        self.dead: list[Process] = []
        self._basis: object = None
        self._watch = ServerWatch()
        self._opened_by_id: set[str] = set()
        self._found: dict[str, tuple[psutil.Process, Process]] = {}

    def _look(self, tails: dict[str, Tail]) -> None:
        import psutil

        self._found, folder = {}, os.path.realpath(self.folder)
        holders: dict[str, tuple[psutil.Process, list[str]]] = {}
        terminals: dict[str, psutil.Process] = {}
        for program in _programs():
            with contextlib.suppress(psutil.Error, OSError):
                # A process that is ending has lost its arguments, but may still have its files.
                if not (words := program.cmdline()):
                    continue
                held = [Path(file.path) for file in program.open_files()]
                mine = {path.stem: (program, words) for path in held if str(path.parent) == folder}
                holders |= mine
                if not (mine or {"app-server", "exec"} & set(words)):
                    # A terminal is known by its folder, and by the thread that it was told to resume.
                    terminals |= dict.fromkeys([program.cwd(), *filter(is_thread_id, words)], program)
        self._opened_by_id = set(filter(is_thread_id, terminals))
        for thread in holders.keys() & tails.keys():
            with contextlib.suppress(psutil.Error, OSError):
                (program, words), tail = holders[thread], tails[thread]
                is_server, host = "app-server" in words, "a terminal"
                evidence = f"Codex (pid {program.pid}) holds the thread."
                if is_server and (terminal := terminals.get(thread) or terminals.get(tail.cwd)):
                    program = terminal
                    evidence = f"Codex's server holds it, and a Codex (pid {program.pid}) runs in its folder."
                elif is_server and "--listen" in words and tail.turn != "open":
                    # The shared server keeps a thread for a while after its terminal has closed.
                    continue
                elif is_server:
                    host = _SERVER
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
                        is_served=IS_REACHABLE and "--managed-daemon" in words,
                    ),
                )

    def may_miss(self, thread: str, tail: Tail) -> bool:
        return not self.folder.is_dir()

    def is_reported(self, transcript: Path) -> bool:
        return self.folder.is_dir()

    def _has_one_ended(self) -> bool:
        from cockpit.base.system.process_tree import still_runs

        return not all(still_runs(program) for program, _ in self._found.values())

    def _with_jobs(self, held: dict[str, Process], tail_of: Callable[[str], Tail]) -> dict[str, Process]:
        """Add the jobs, which are open from their start until they are closed or their server ends."""
        jobs, self.dead = read_jobs(), []
        if not jobs:
            return held
        server = running_server()
        # The server may have ended since it was seen to hold a thread.
        found = {thread: process for thread, process in held.items() if server.pid or not process.is_served}
        for thread, job in jobs.items():
            holder, is_current = found.get(thread), job["server"] == server.name
            if holder and self._has_moved_on(holder, job, tail_of(thread), is_current=is_current):
                with contextlib.suppress(FileError), edit_jobs() as stored:
                    if stored.get(thread) == job:
                        del stored[thread]
            elif "closed" in job or is_archived(thread):
                found.pop(thread, None)
            elif is_current:
                found[thread] = _job_process(server.pid, thread, job)
            else:
                self.dead.append(_job_process(0, thread, job))
        return found

    def _has_moved_on(self, holder: Process, job: StoredJob, tail: Tail, *, is_current: bool) -> bool:
        """Whether a job's thread has been taken up elsewhere since, and is a job no more."""
        if not (holder.is_served and is_current):
            return True
        if "closed" not in job:
            return False
        # Closing it may itself have stopped a turn.
        has_worked = tail.turn != "stopped" and tail.turn_at > job["closed"]
        return has_worked or holder.thread in self._opened_by_id

    def running(self, tail_of: Callable[[str], Tail]) -> list[Process]:
        names = [name[:-5] for name in listing(self.folder) if name.endswith(".lock")]
        tails = {thread: tail_of(thread) for thread in filter(is_thread_id, names)}
        basis = [(t, stamp(self.folder / f"{t}.lock"), tail.turn, tail.turn_at) for t, tail in tails.items()]
        if not tails:
            self._found = {}
        elif basis != self._basis or self._has_one_ended():
            self._look(tails)
        self._basis = basis
        found = self._with_jobs({thread: process for thread, (_, process) in self._found.items()}, tail_of)
        # A subagent has a lock of its own, and no turn that Cockpit knows of.
        subagents = [thread for thread, tail in tails.items() if not tail.turn and thread not in found]
        served = [thread for thread, process in found.items() if process.is_served]
        busy = [thread for thread in served if tail_of(thread).turn in ("open", "")]
        reported = self._watch.ask([*busy, *subagents] if served else [])
        return [reported.with_activity(process, tail_of(thread)) for thread, process in found.items()]


def _job_process(pid: int, thread: str, job: StoredJob) -> Process:
    session = job["env"].get("COCKPIT_SESSION")
    return Process(
        pid,
        thread,
        evidence="Cockpit started it in Codex's server, which still runs.",
        cwd=job["cwd"],
        host=_SERVER,
        agent=CODEX,
        job=thread[:8],
        way_in=f"cockpit resume {session}" if session else f"codex resume {thread}",
        is_shared=True,
        is_served=True,
    )
