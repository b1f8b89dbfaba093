"""Claude Code's registry of running threads, checked against the system's processes."""

import contextlib
import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.agents.claude.jobs import move_of, obstacle, workers
from cockpit.agents.claude.locate import claude_folder_of
from cockpit.agents.claude.markers import SDK
from cockpit.agents.records import Activity, Process
from cockpit.agents.transcript import Tail
from cockpit.base.files.atomic import remove
from cockpit.base.files.dates import timestamp
from cockpit.base.files.paths import Memo, listing
from cockpit.base.workspace.root import is_thread_id

if TYPE_CHECKING:
    import psutil

_START_SLACK = 5
_REGISTERS_WITHIN = 2
# The earliest version that is known to keep a registry.
_REGISTERS_SINCE = (2, 1, 358)
_confirmed: "dict[tuple[int, float | None], psutil.Process]" = {}
_ACTIVITIES = {
    "waiting": Activity.NEEDS_USER,
    "busy": Activity.WORKING,
    "shell": Activity.BACKGROUND,
    "idle": Activity.IDLE,
}
_WAITS = {
    "permission prompt": "waits for permission",
    "input needed": "has a question",
    "dialog open": "has a dialog open",
}


def is_alive(pid: int, started: float | None, ticks: str = "") -> bool:
    """Whether this very process still runs, and not a later one that was given its number."""
    import psutil  # a tenth of a command's start, and not needed while nothing runs

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        if sys.platform == "linux" and ticks.isdigit():
            stat = Path(f"/proc/{pid}/stat").read_bytes()
            # The boot time cannot confirm this: it moves whenever WSL or a virtual machine has slept.
            return stat.rpartition(b")")[2].split()[19] == ticks.encode()
        # macOS shifts a process's start by the clock's drift, so a process is compared with it only once.
        if known := _confirmed.get((pid, started)):
            return known.is_running()
        if started is None or process.create_time() <= started + _START_SLACK:
            _confirmed[pid, started] = process
        return (pid, started) in _confirmed
    except psutil.AccessDenied:
        return True
    except (psutil.Error, OSError, ValueError, OverflowError):
        return False


def _parse(path: Path) -> Process | None:
    entry = json.loads(path.read_bytes())
    if not (isinstance(entry, dict) and isinstance(entry.get("pid"), int)):
        return None
    # A parked entry's conversation has moved to a job, and a spare job waits to be given one.
    if not is_thread_id(entry.get("sessionId")) or entry.get("parkedJobId") or entry.get("spare"):
        return None

    def text(key: str) -> str:
        return str(entry.get(key) or "")

    status, entrypoint = text("status"), text("entrypoint")
    reasons = {
        "waiting": _WAITS.get(text("waitingFor"), "waits for you"),
        "shell": "a background command is running",
    }
    is_job, host = text("kind") == "bg", "a terminal"
    job = text("jobId") if is_job and text("jobId").isalnum() else ""
    if is_job:
        host = "the background"
    elif any(sign in entrypoint for sign in ("vscode", "jetbrains", "ide")):
        host = "an editor"
    elif "desktop" in entrypoint:
        host = "the desktop app"
    return Process(
        pid=entry["pid"],
        thread=text("sessionId").lower(),
        activity=_ACTIVITIES.get(status, Activity.UNKNOWN),
        since=timestamp(entry.get("statusUpdatedAt")),
        reason=reasons.get(status, ""),
        evidence=f"Claude Code's registry says {status!r} for pid {entry['pid']}, which is running.",
        started=timestamp(entry.get("startedAt")),
        ticks=text("procStart"),
        cwd=text("cwd"),
        name=text("name"),
        tmux="" if is_job else text("tmux"),
        host=host,
        scripted=entrypoint.startswith(SDK),
        job=job,
        way_in=f"claude attach {job}" if job else "",
        in_own_menu=text("waitingFor") == "dialog open",
    )


def _blocked_job(claude_folder: Path, job: str, worker: dict[str, object]) -> Process | None:
    """A job that waits at a start-up dialog has no registry entry yet."""
    pid, thread, started = worker.get("replPid"), worker.get("sessionId"), timestamp(worker.get("startedAt"))
    detail, ticks = obstacle(claude_folder / "jobs" / job), str(worker.get("replProcStart"))
    if not (detail and isinstance(pid, int) and is_thread_id(thread) and is_alive(pid, started, ticks)):
        return None
    # A job that is waking still has the state in which it stopped.
    if time.time() - (started or 0) < _REGISTERS_WITHIN:
        return None
    # A parked or spare job has an entry, which says that it is no thread.
    if (claude_folder / "sessions" / f"{pid}.json").exists():
        return None
    return Process(
        pid,
        str(thread).lower(),
        Activity.NEEDS_USER,
        since=started,
        reason="has a dialog open",
        evidence=f"Claude Code says that job {job} is blocked: {detail}.",
        started=started,
        cwd=str(worker.get("cwd") or ""),
        host="the background",
        job=job,
        way_in=f"claude attach {job}",
    )


def shows_dialog(transcript: str, pid: str, thread: str) -> bool | None:
    """Whether the hook's own thread shows a dialog, or None if the registry does not say."""
    folder = Path(transcript).parent.parent.parent / "sessions"
    own = folder / f"{pid}.json"
    for path in (
        [own] if own.exists() else [folder / name for name in listing(folder) if name.endswith(".json")]
    ):
        with contextlib.suppress(OSError, ValueError, RecursionError):
            if (process := _parse(path)) and process.thread == thread and process.activity:
                return process.needs_user
    return None


def forget_ended(claude_folders: Sequence[Path], pid: int) -> None:
    """Remove the registry entry of a fork that has ended.

    On Windows it is killed, and cannot do that itself.
    """
    if not is_alive(pid, None):
        for folder in claude_folders:
            remove(folder / "sessions" / f"{pid}.json")


class Registry:
    def __init__(self, claude_folders: Sequence[Path]) -> None:
        self.folders = [folder / "sessions" for folder in claude_folders]
        self._entries: dict[Path, Process | None] = {}
        self._move_of = Memo(lambda state: move_of(state.parent))
        self._workers = Memo(lambda roster: workers(roster.parent.parent))
        self.dead: list[Process] = []
        """Entries left behind by a kill or a power cut."""

    def running(self, tail_of: Callable[[str], Tail]) -> list[Process]:
        entries = {}
        for path in (f / name for f in self.folders for name in listing(f) if name.endswith(".json")):
            try:
                entries[path] = _parse(path)
            except FileNotFoundError:
                continue
            except (OSError, ValueError, RecursionError):
                # Caught in the middle of a write: the thread has not closed.
                entries[path] = self._entries.get(path)
        self._entries = entries
        found = [process for process in entries.values() if process]
        alive = [p for p in found if is_alive(p.pid, p.started, p.ticks)]
        self.dead = [process for process in found if process not in alive]
        return alive + self._blocked_jobs({process.job for process in alive})

    def _blocked_jobs(self, registered: set[str]) -> list[Process]:
        found = (
            _blocked_job(folder.parent, job, worker)
            for folder in self.folders
            for job, worker in self._workers(folder.parent / "daemon" / "roster.json").items()
            if job not in registered
        )
        return [process for process in found if process]

    def moves(self) -> dict[str, str]:
        """For each job into which the user moved a foreground thread, this gives that thread."""
        folders = [folder.with_name("jobs") for folder in self.folders]
        found = (
            self._move_of(folder / name / "state.json") for folder in folders for name in listing(folder)
        )
        return {new: old for new, old in found if is_thread_id(new) and is_thread_id(old) and new != old}

    def may_miss(self, thread: str, tail: Tail) -> bool:
        version = tuple(map(int, re.findall(r"\d+", tail.version)[:3]))
        return version < _REGISTERS_SINCE and all(entry.thread != thread for entry in self.dead)

    def is_reported(self, transcript: Path) -> bool:
        return (claude_folder_of(transcript) / "sessions").is_dir()
