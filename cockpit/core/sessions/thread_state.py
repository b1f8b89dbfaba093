"""Whether a thread needs the user, and on what evidence."""

import re
from dataclasses import dataclass

from cockpit.agents.claude.locate import claude_folder_of
from cockpit.core.sessions.survey import STARTING, Survey

# The earliest version that is known to keep a registry. An older one may be running without an entry.
_REGISTERS_SINCE = (2, 1, 358)
_FRESH = 120
_REASONS = {
    "permission prompt": "waits for permission",
    "input needed": "has a question",
    "dialog open": "has a dialog open",
}


@dataclass(frozen=True, slots=True)
class ThreadState:
    live: str
    """ "needs-you", "working", "idle", "closed" or "unknown"."""
    evidence: str
    reason: str = ""
    since: float | None = None


def thread_state(survey: Survey, thread: str | None) -> ThreadState:
    if thread is None:
        return ThreadState("closed", "The session has no thread yet.")
    tail = survey.tail(thread)
    mid_turn = tail.turn == "open" and survey.now - tail.last_active < _FRESH
    if process := survey.live.get(thread):
        if process.status == STARTING:
            evidence = "Cockpit launched it, and Claude Code has not registered it yet."
            return ThreadState("unknown", evidence, STARTING, process.since)
        evidence = f"Claude Code's registry says {process.status!r} for pid {process.pid}, which is running."
        if process.status == "waiting":
            reason = _REASONS.get(process.waiting_for, "waits for you")
            return ThreadState("needs-you", evidence, reason, process.since)
        if process.status in ("busy", "idle", "shell"):
            reason = "a background command is running" if process.status == "shell" else ""
            return ThreadState(
                "working" if process.status == "busy" else "idle", evidence, reason, process.since
            )
        evidence = (
            f"Pid {process.pid} is running but reports no known status, so this is from the transcript."
        )
        live = "working" if mid_turn else "unknown" if tail.turn == "open" else "idle"
        return ThreadState(live, evidence, since=tail.last_active or None)

    path = survey.transcripts.find(thread)
    if path is None:
        return ThreadState("closed", "No process has the thread, and its transcript is gone.")
    version = tuple(map(int, re.findall(r"\d+", tail.version)[:3]))
    if version < _REGISTERS_SINCE and not any(entry.thread == thread for entry in survey.registry.dead):
        if mid_turn:
            return ThreadState("working", "Its transcript is growing in mid-turn.", since=tail.last_active)
        if not (claude_folder_of(path) / "sessions").is_dir():
            return ThreadState("unknown", "This Claude Code keeps no registry of running threads.")
    return ThreadState("closed", "No running process in Claude Code's registry has the thread.")
