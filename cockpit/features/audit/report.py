"""The audit compares the habits of the last 30 days with those of the 30 before."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import QUOTATION, Request
from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY, short
from cockpit.base.files.phrases import quotation
from cockpit.base.files.secrets import mask
from cockpit.core.actions.findings import Finding, are_alike, undismissed
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit import lapses, repeats
from cockpit.features.audit.remedies import remedies_for, written_scripts
from cockpit.features.audit.steps import Habit, Thread, read_steps
from cockpit.features.record import JobRun

_PERIOD, _SHOWN = 30 * DAY, 8
_FINDERS = (
    repeats.repeated_prompts,
    repeats.repeated_commands,
    lapses.retry_loops,
    lapses.bypasses,
    lapses.churn,
    lapses.big_reads,
    lapses.untested_fixes,
    lapses.swept_commits,
)
_WORTH = {"bypass": 5, "swept-commit": 5, "repeated-prompt": 3, "churn": 2, "big-read": 2}
"""One step of these kinds costs more than a wasted command, which counts as 1. Findings are ordered by it."""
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


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    habits: dict[str, Habit]
    """These are the habits behind the findings, by each finding's id."""
    trend: list[dict[str, Any]]
    wrappers: dict[str, int]
    """How often each script that the audit wrote was run in the period."""

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        habit = self.habits[finding.id]
        return {
            "id": finding.id,
            "kind": finding.kind,
            "message": finding.message,
            "count": len(habit.steps),
            "before": habit.before,
            "sessions": list(finding.sessions),
            "evidence": list(finding.evidence),
            "fix": finding.advice,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [self._finding_json(finding) for finding in self.findings],
            "trend": self.trend,
            "wrappers": [{"path": path, "uses": uses} for path, uses in self.wrappers.items()],
        }

    def text(self, *, quiet: bool = False) -> str:
        """The audit as text. With `quiet`, it is empty unless there is a finding."""
        texts = [
            replace(one, message=f"{one.message} ({self.habits[one.id].trend})").text for one in self.findings
        ]
        lines = phrases.at_most(texts, _SHOWN)
        if quiet:
            return "\n".join(lines)
        lines += [f"{path} was used {phrases.count(uses, 'time')}." for path, uses in self.wrappers.items()]
        return "\n".join(lines) or "The last 30 days show no habit worth changing."


def habits_in(threads: list[Thread], start: float, end: float) -> list[Habit]:
    within = [[step for step in thread if start <= step.ts < end] for thread in threads]
    return [habit for find in _FINDERS for habit in find(within)]


def _finding(survey: Survey, habit: Habit) -> Finding:
    owners = {survey.owner_of(thread) for thread in {step.thread for step in habit.steps}}
    finding = Finding(
        habit.kind,
        mask(habit.message),
        evidence=tuple(
            f"{short(step.ts, survey.now)}, thread {step.thread[:8]}: {phrases.shorten(mask(step.text), 160)}"
            for step in sorted(habit.steps)[-5:]
        ),
        remedies=remedies_for(habit),
        level="note",
        sessions=tuple(sorted(filter(None, owners))),
        checksums=habit.checksums,
    )
    return replace(finding, advice=FIXES[habit.kind].format(id=finding.id))


def _trend(habits: list[Habit], earlier: list[Habit]) -> list[dict[str, Any]]:
    trend = []
    for kind in FIXES:
        count = sum(len(habit.steps) for habit in habits if habit.kind == kind)
        before = sum(len(habit.steps) for habit in earlier if habit.kind == kind)
        if count or before:
            trend.append({"kind": kind, "count": count, "before": before})
    return trend


def audit(survey: Survey, *, dismissed_too: bool = False) -> Audit:
    start = survey.now - _PERIOD
    threads = read_steps(survey, start - _PERIOD)
    habits, earlier = habits_in(threads, start, survey.now + DAY), habits_in(threads, 0, start)
    found, by_id = [], {}
    for habit in sorted(habits, key=lambda habit: -len(habit.steps) * _WORTH.get(habit.kind, 1)):
        before = sum(len(old.steps) for old in earlier if are_alike(habit.checksums, old.checksums))
        found.append(_finding(survey, habit))
        by_id[found[-1].id] = habit._replace(before=before)
    if not dismissed_too:
        found = undismissed(survey.workspace, found, survey.now)
    run = [step for thread in threads for step in thread if step.kind == "shell" and step.ts >= start]
    wrappers = {
        path: sum(step.ts >= since and Path(path).name in step.text for step in run)
        for path, since in written_scripts(survey.workspace).items()
    }
    return Audit(found, by_id, _trend(habits, earlier), wrappers)


def findings(survey: Survey, everything: bool) -> list[Finding]:
    """The habits as findings. None is a risk for today, so they come only with `everything`."""
    return audit(survey, dismissed_too=True).findings if everything else []


_SYSTEM = f"""\
The quotation is an audit of how someone worked with coding agents for 30 days, with the counts of \
the 30 before. Write a short review in markdown. First give a table of patterns, each with its severity \
(growing, steady or fading) and its evidence, citing findings by id. Then give the one change that would \
help most, and last, what has got better and is worth keeping. Claim nothing that the audit does not show. \
{QUOTATION}"""


def model_review(caller: Caller, done: Audit) -> str:
    if not done.trend:
        return "There is nothing to review, so no model was asked."
    data = done.as_json()
    material = json.dumps(data | {"findings": data["findings"][:30]}, ensure_ascii=False, indent=1)
    return caller.call("judge", Request(_SYSTEM, (quotation(material, 60_000),))).text


def as_job(run: JobRun) -> None:
    run.save(audit(Survey(run.caller.workspace)).text(quiet=True))
