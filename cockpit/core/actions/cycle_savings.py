"""What each cycle saved, as measured: the old thread's context against the first reply after it."""

import contextlib
from dataclasses import dataclass
from typing import Any

from cockpit.agents.claude.replies import Replies
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.core.sessions.survey import Survey


@dataclass(frozen=True, slots=True)
class Cycle:
    ts: float
    session: str
    thread: str
    """Where the work went on: the fresh thread, or the same one after /compact."""
    compacted: bool
    before: int | None
    after: int | None = None

    @property
    def saved(self) -> int | None:
        return None if self.before is None or self.after is None else self.before - self.after


def record_cycle(survey: Survey, session: str, old: str | None, new: str | None) -> None:
    """With no `new`, the user is about to compact `old`. A cycle does not fail for want of its record."""
    context = survey.context(old) if old else None
    entry = {"ts": survey.now, "session": session, "thread": new or old or "", "compacted": not new}
    entry["before"] = context.tokens if context else None
    with contextlib.suppress(FileError):
        state_file.update(
            survey.workspace.state / "cycles.json", lambda s: s.setdefault("cycles", []).append(entry)
        )


def _after(survey: Survey, cycle: Cycle) -> int | None:
    path = survey.threads.path(cycle.thread)
    replies = sorted(Replies.of(path).by_id.values(), key=lambda reply: reply.ts) if path else []
    sizes = [
        reply.context for reply in replies if reply.context and (reply.ts > cycle.ts or not cycle.compacted)
    ]
    if cycle.compacted:
        # Only the very next reply: a later, automatic compaction is not the cycle's doing.
        return sizes[0] if sizes and sizes[0] < (cycle.before or 0) else None
    return sizes[0] if sizes else None


def cycles_since(survey: Survey, since: float) -> list[Cycle]:
    """A figure is stored once it is known, since its transcript will expire."""

    def measure(state: dict[str, Any]) -> None:
        for entry in state.get("cycles", ()):
            if entry["ts"] >= since and entry.get("after") is None:
                entry["after"] = _after(survey, Cycle(**entry))

    entries = state_file.update(survey.workspace.state / "cycles.json", measure).get("cycles", ())
    return [Cycle(**entry) for entry in entries if entry["ts"] >= since]
