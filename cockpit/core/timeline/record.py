"""Adding to timeline.jsonl, in rows that gstack's own tools read or pass over."""

from dataclasses import dataclass

from cockpit.base.files import jsonl
from cockpit.base.files.secrets import mask
from cockpit.core.timeline.entry import skill_name
from cockpit.core.timeline.fields import utc
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.log import NAME, OURS, TimelineLog

_LOOK_BACK = 2000
_CLOCK_SLACK = 2
"""Some of gstack's times are cut to the second."""


@dataclass(frozen=True)
class Recorder:
    folders: TimelineFolders
    session: str | None = None
    thread: str | None = None

    def _append(self, skill: str, event: str, ts: float, **more: str) -> None:
        row = {"skill": skill, "event": event, "branch": self.folders.branch or "unknown", **more}
        row |= {"session": self.thread or "", "ts": utc(ts), "source": OURS}
        jsonl.append(
            self.folders.home / NAME, row | ({"cockpit_session": self.session} if self.session else {})
        )

    def _logged_by_gstack(self, skill: str, since: float) -> bool:
        rows = (row for path in self.folders.files(NAME) for row in TimelineLog(path).last_rows(_LOOK_BACK))
        return any(
            row.source != OURS
            and skill_name(row.skill) == skill
            and row.ts.timestamp() >= since - _CLOCK_SLACK
            for row in rows
        )

    def skill_run(self, written: str, start: float, end: float, outcome: str) -> bool:
        """Log a skill's run. Both rows are written at its end, when it is known whether the skill logs
        itself.
        """
        skill = skill_name(written)
        if self._logged_by_gstack(skill, start):
            return False
        self._append(skill, "started", start)
        self._append(skill, "completed", end, outcome=outcome, duration_s=f"{max(0, end - start):.0f}")
        return True

    def bank(self, summary: str, ts: float) -> None:
        self._append("bank", "bank", ts, outcome="success", title=mask(summary)[:200])

    def answer(self, outcome: str, subject: str, origin: str, ts: float) -> None:
        self._append(
            "answer", "answer", ts, outcome=outcome, title=f"From {origin}: {mask(subject)}"[:300], via=origin
        )

    def compaction(self, ts: float) -> None:
        self._append("compact", "compaction", ts, outcome="success")

    def applied(self, key: str, ts: float) -> None:
        self._append("learn", "learning-applied", ts, outcome="success", title=key)
