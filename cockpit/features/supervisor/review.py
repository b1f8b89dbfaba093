"""One round of supervision, less what the user has dismissed."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import day_start, local_day, short
from cockpit.base.files.problems import Problem
from cockpit.base.files.recent_records import recent
from cockpit.base.files.state_records import Number
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import FanoutCall, fanout_log
from cockpit.core.sessions.status_log import status_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.core.triage.records import AgedItem
from cockpit.features.supervisor.budget import allowance
from cockpit.features.supervisor.caps import cap_findings
from cockpit.features.supervisor.collisions import LOOKS_BACK, collisions
from cockpit.features.supervisor.merge_conflicts import merge_conflicts
from cockpit.features.supervisor.records import KIND_WORDS, Finding
from cockpit.features.supervisor.routing import drift, suggested_domains


def _absorptions(survey: Survey) -> Iterator[Finding]:
    by_id = {session.id: session for session in survey.sessions}
    pairs = {(number, session.id) for session in survey.sessions for number in session.absorbed}
    pairs |= {(session.id, session.absorbed_into) for session in survey.sessions if session.absorbed_into}
    for number, into in sorted(pair for pair in pairs if set(pair) <= by_id.keys() and pair[0] != pair[1]):
        gone, heir = by_id[number], by_id[into]
        if gone.absorbed_into != into or number not in heir.absorbed:
            evidence = (
                f"{heir.path.name} has absorbed_sessions: {', '.join(heir.absorbed) or 'none'}.",
                f"{gone.path.name} has absorbed_into: {gone.absorbed_into or 'none'}.",
            )
            message = f"Only one of the two files says that {heir.label} absorbed {gone.label}."
            yield Finding(
                "absorption", (number, into), message, evidence, f"cockpit absorb {number} --into {into}"
            )


def _blocked(workspace: Workspace, pending: Sequence[AgedItem]) -> Iterator[Finding]:
    for entry in (entry for entry in pending if "escalate" in entry.flags):
        item = entry.item
        yield Finding(
            "blocked",
            (item.session,) if item.session else (),
            f"“{item.title}” has waited on you for {phrases.count(entry.waited_days, 'day')}.",
            (f"{workspace.relative(item.path)}:{item.line}", f"Its age is from: {entry.source}."),
            "Answer its decision card in Triage, or close it.",
            subject=item.id,
        )


def _over_budget(survey: Survey) -> Iterator[Finding]:
    workspace, today = survey.workspace, local_day(survey.now)
    logged = recent(fanout_log(workspace), day_start(today), survey.now)
    calls: dict[str, list[FanoutCall]] = {}
    for call in calls_since(survey, logged, day_start(today)):
        if call.is_dispatch:
            calls.setdefault(call.owner, []).append(call)
    for session in (session for session in survey.sessions if session.id in calls):
        own, limit = calls[session.id], allowance(workspace, session.id, survey.now)
        if limit and len(own) >= limit + (workspace.config.fanout_mode == "soft"):
            yield Finding(
                "fanout",
                (session.id,),
                f"{session.label} started {len(own)} subagents today, against a budget of {limit}.",
                tuple(f"{short(call.ts, survey.now)} {call.subject}" for call in own[-8:]),
                "Bank it and look at what they were for, or allow it more for today.",
                subject=f"{today} {limit}",
            )


_Dismissed = dict[str, Number]
"""Until when each finding stays away, by its id."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "dismissed.json"


def undismissed(workspace: Workspace, findings: Iterable[Finding], now: float) -> list[Finding]:
    dismissed = state_file.load(_path(workspace), _Dismissed)
    return [finding for finding in findings if dismissed.get(finding.id, 0) < now]


def _risks(survey: Survey) -> list[Finding]:
    logged = recent(status_log(survey.workspace), survey.now - LOOKS_BACK, survey.now)
    counter = UnbankedCounter(survey)
    return [
        *collisions(survey, logged, counter),
        *merge_conflicts(survey, counter),
        *cap_findings(survey, survey.sessions),
        *_over_budget(survey),
        *drift(survey),
        *_absorptions(survey),
    ]


def unread_lines(survey: Survey) -> list[Problem]:
    """What was skipped in the two logs, where a finding could hide."""
    statuses, calls = status_log(survey.workspace), fanout_log(survey.workspace)
    recent(statuses, survey.now - LOOKS_BACK, survey.now)
    recent(calls, day_start(local_day(survey.now)), survey.now)
    return [*statuses.problems, *calls.problems]


def risky_findings(survey: Survey) -> list[Finding]:
    """All but the overdue items, which triage lists, and the suggested domains, which put nothing at risk."""
    return undismissed(survey.workspace, _risks(survey), survey.now)


def review(survey: Survey, pending: Sequence[AgedItem], *, dismissed_too: bool = False) -> list[Finding]:
    findings = [*_risks(survey), *_blocked(survey.workspace, pending), *suggested_domains(survey.sessions)]
    findings.sort(key=lambda finding: list(KIND_WORDS).index(finding.kind))
    return findings if dismissed_too else undismissed(survey.workspace, findings, survey.now)


def dismiss(workspace: Workspace, finding: Finding, now: float) -> None:
    """For good, except that the same file can collide again another week."""
    until = now + (7 if finding.kind == "collision" else 36_500) * 86_400
    with state_file.edit(_path(workspace), _Dismissed) as dismissed:
        dismissed[finding.id] = until


def suggestions(survey: Survey) -> list[Finding]:
    return undismissed(survey.workspace, suggested_domains(survey.sessions), survey.now)
