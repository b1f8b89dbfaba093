"""The audit: the habits of the last 30 days, against the 30 before, less what the user has dismissed."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import DAY, short
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit import lapses, repeats
from cockpit.features.audit.steps import Habit, Thread, read_steps

_PERIOD, _SHOWN = 30 * DAY, 8
_FINDERS = (
    *(repeats.repeated_prompts, repeats.repeated_commands, lapses.retry_loops, lapses.bypasses),
    *(lapses.churn, lapses.big_reads, lapses.untested_fixes, lapses.swept_commits),
)
FIXES = {
    "repeated-prompt": "Make it a skill: cockpit audit skill {id}",
    "repeated-command": "Make it a script: cockpit audit wrapper {id}",
    "retry-loop": "Keep what was learned: cockpit audit pitfall {id}",
    "bypass": "Mend the check that gets in the way, or deny the command in Claude Code's permissions.",
    "churn": "Decide it once, and measure the next change with `cockpit evals compare`.",
    "big-read": "Add a rule that hands large reads to a subagent.",
    "fix-without-test": "Add a test that fails without the fix.",
    "swept-commit": "Look at what those commits hold. Cockpit's wrap-up commits only the session's files.",
}


class _Remembered(TypedDict, total=False):
    dismissed: dict[str, list[int]]
    """Checksums stand for a habit's words, so that none outlives a forgotten thread."""
    wrappers: dict[str, Time]


def _path(workspace: Workspace) -> Path:
    return workspace.state / "audit.json"


def _marks(habit: Habit) -> frozenset[int]:
    return frozenset(zlib.crc32(f"{habit.kind} {word}".encode(errors="replace")) for word in habit.subject)


def _is_same(habit: Habit, marks: Iterable[int]) -> bool:
    return repeats.likeness(_marks(habit), frozenset(marks)) >= 0.6


@dataclass(frozen=True)
class AuditFinding:
    habit: Habit
    before: int
    sessions: list[str]
    evidence: list[str]

    @property
    def id(self) -> str:
        return f"{zlib.crc32(repr(sorted(_marks(self.habit))).encode()):08x}"

    @property
    def fix(self) -> str:
        return FIXES[self.habit.kind].format(id=self.id)

    @property
    def trend(self) -> str:
        return f"{phrases.count(len(self.habit.steps), 'time')}, against {self.before} in the 30 days before"

    def as_json(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("before", "sessions", "evidence", "fix")}
        kind, _, message, steps = self.habit
        return {"id": self.id, "kind": kind, "message": message, "count": len(steps), **named}

    def text(self) -> str:
        opening = f"{self.id}  {self.habit.kind}: {self.habit.message} ({self.trend})"
        return "\n    ".join([opening, *self.evidence, f"→ {self.fix}"])


@dataclass(frozen=True)
class Audit:
    findings: list[AuditFinding]
    trend: list[dict[str, Any]]
    wrappers: dict[str, int]
    """How often each script that the audit wrote was run in the period."""

    def find(self, key: str) -> AuditFinding:
        for finding in (finding for finding in self.findings if finding.id == key):
            return finding
        raise CockpitError(f"No finding has the id {key}. `cockpit audit` lists them.")

    def as_json(self) -> dict[str, Any]:
        wrappers = [{"path": path, "uses": uses} for path, uses in self.wrappers.items()]
        return {
            "findings": [one.as_json() for one in self.findings],
            "trend": self.trend,
            "wrappers": wrappers,
        }

    def text(self, *, quiet: bool = False) -> str:
        lines = phrases.at_most([finding.text() for finding in self.findings], _SHOWN)
        lines += [
            f"{path} was used {phrases.count(n, 'time')}." for path, n in self.wrappers.items() if not quiet
        ]
        return "\n".join(lines) or ("" if quiet else "The last 30 days show no habit worth changing.")


def habits_in(threads: list[Thread], start: float, end: float) -> list[Habit]:
    within = [[step for step in thread if start <= step.ts < end] for thread in threads]
    return [habit for find in _FINDERS for habit in find(within)]


def audit(survey: Survey, *, dismissed_too: bool = False) -> Audit:
    start, remembered = survey.now - _PERIOD, state_file.load(_path(survey.workspace), _Remembered)
    threads, findings = read_steps(survey, start - _PERIOD), []
    habits, earlier = habits_in(threads, start, survey.now + DAY), habits_in(threads, 0, start)
    for habit in sorted(habits, key=lambda habit: -len(habit.steps)):
        if dismissed_too or not any(_is_same(habit, one) for one in remembered.get("dismissed", {}).values()):
            before = sum(len(old.steps) for old in earlier if _is_same(habit, _marks(old)))
            sessions = sorted(filter(None, set(map(survey.owner_of, {step.thread for step in habit.steps}))))
            evidence = [
                f"{short(step.ts, survey.now)}, thread {step.thread[:8]}: "
                + phrases.shorten(mask(step.text), 160)
                for step in sorted(habit.steps)[-5:]
            ]
            findings.append(
                AuditFinding(habit._replace(message=mask(habit.message)), before, sessions, evidence)
            )
    trend = []
    for kind in FIXES:
        now, then = (sum(len(h.steps) for h in side if h.kind == kind) for side in (habits, earlier))
        trend += [{"kind": kind, "count": now, "before": then}] * bool(now or then)
    run = [step for thread in threads for step in thread if step.kind == "shell" and step.ts >= start]
    wrappers = {
        path: sum(step.ts >= since and Path(path).name in step.text for step in run)
        for path, since in remembered.get("wrappers", {}).items()
    }
    return Audit(findings, trend, wrappers)


def dismiss_habit(
    workspace: Workspace, finding: AuditFinding, wrapper: tuple[str, float] | None = None
) -> None:
    with state_file.edit(_path(workspace), _Remembered) as remembered:
        remembered.setdefault("dismissed", {})[finding.id] = sorted(_marks(finding.habit))
        remembered.setdefault("wrappers", {}).update([wrapper] if wrapper else [])
