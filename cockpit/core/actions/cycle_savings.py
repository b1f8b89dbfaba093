"""What each cycle saved, as measured: the old thread's context against the first reply after it."""

import contextlib
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.state_records import Count, Time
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


class _StoredCycle(TypedDict):
    ts: Time
    session: str
    thread: str
    compacted: bool
    before: Count | None
    after: NotRequired[Count | None]


class _Stored(TypedDict, total=False):
    cycles: list[_StoredCycle]


def _edit(survey: Survey) -> contextlib.AbstractContextManager[_Stored]:
    return state_file.edit(survey.workspace.state / "cycles.json", _Stored)


def _cycle(one: _StoredCycle) -> Cycle:
    return Cycle(one["ts"], one["session"], one["thread"], one["compacted"], one["before"], one.get("after"))


def record_cycle(survey: Survey, session: str, old: str | None, new: str | None) -> None:
    """Record a cycle, which never fails for want of this.

    With no `new`, the user is about to compact `old`.
    """
    context = survey.context(old) if old else None
    thread, before = new or old or "", context.tokens if context else None
    entry = _StoredCycle(ts=survey.now, session=session, thread=thread, compacted=not new, before=before)
    with contextlib.suppress(FileError), _edit(survey) as stored:
        stored.setdefault("cycles", []).append(entry)


def _after(survey: Survey, cycle: Cycle) -> int | None:
    contexts = survey.threads.contexts([cycle.thread])
    sizes = [size for ts, size in contexts if ts > cycle.ts or not cycle.compacted]
    if cycle.compacted:
        # Only the very next reply: a later, automatic compaction is not the cycle's doing.
        return sizes[0] if sizes and sizes[0] < (cycle.before or 0) else None
    return sizes[0] if sizes else None


def cycles_since(survey: Survey, since: float) -> list[Cycle]:
    """A figure is stored once it is known, since its transcript will expire."""
    with _edit(survey) as stored:
        entries = [entry for entry in stored.get("cycles", ()) if entry["ts"] >= since]
        for entry in entries:
            if entry.get("after") is None:
                entry["after"] = _after(survey, _cycle(entry))
    return list(map(_cycle, entries))
