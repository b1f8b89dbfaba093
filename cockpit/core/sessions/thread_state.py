"""Whether a thread needs the user, and on what evidence."""

from msgspec import Struct

from cockpit.agents.records import Activity
from cockpit.core.sessions.survey import Survey

_FRESH = 120
_LIVE = {
    Activity.STARTING: "unknown",
    Activity.IDLE: "idle",
    Activity.BACKGROUND: "idle",
    Activity.WORKING: "working",
    Activity.NEEDS_USER: "needs-you",
}


class ThreadState(Struct, frozen=True):
    live: str
    """The thread's state: "needs-you", "working", "idle", "closed" or "unknown"."""
    evidence: str
    reason: str = ""
    since: float | None = None


def thread_state(survey: Survey, thread: str | None) -> ThreadState:
    if thread is None:
        return ThreadState("closed", "The session has no thread yet.")
    tail = survey.threads.tail(thread)
    mid_turn = tail.turn == "open" and survey.now - tail.last_active < _FRESH and not tail.may_wait
    if process := survey.threads.live.get(thread):
        if process.activity in _LIVE:
            return ThreadState(_LIVE[process.activity], process.evidence, process.reason, process.since)
        evidence = (
            f"Pid {process.pid} is running but reports no known status, so this is from the transcript."
        )
        if mid_turn:
            live = "working"
        elif tail.turn == "open":
            live = "unknown"
        else:
            live = "idle"
        return ThreadState(live, evidence, since=tail.last_active or None)

    path = survey.threads.path(thread)
    if path is None:
        return ThreadState("closed", "No process has the thread, and its transcript is gone.")
    if survey.threads.may_run_unseen(thread):
        if mid_turn:
            return ThreadState("working", "Its transcript is growing in mid-turn.", since=tail.last_active)
        if not survey.threads.has_registry(thread, path):
            return ThreadState("unknown", "Its agent is too old to keep a registry of running threads.")
    return ThreadState("closed", "No running process in its agent's registry has the thread.")
