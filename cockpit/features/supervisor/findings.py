"""This module gathers what the supervisor finds. It changes nothing until a remedy is followed."""

from collections.abc import Iterator

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, local_day, short
from cockpit.base.files.problems import Problem
from cockpit.base.files.recent_records import recent
from cockpit.core.actions.findings import Finding
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import FanoutCall, fanout_log
from cockpit.core.sessions.status_log import status_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.core.triage.backlog import Backlog
from cockpit.features.supervisor import remedies
from cockpit.features.supervisor.budget import allowance
from cockpit.features.supervisor.caps import cap_findings
from cockpit.features.supervisor.collisions import LOOKS_BACK, collisions, merge_conflicts
from cockpit.features.supervisor.routing import drift, suggested_domains

_KINDS = ("collision", "stop-loss", "fanout", "budget", "no-cost", "blocked", "drift", "absorption", "domain")
"""The most urgent kind comes first."""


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
            yield Finding(
                "absorption",
                f"Only one of the two files says that {heir.label} absorbed {gone.label}.",
                f"cockpit absorb {number} --into {into}",
                evidence=evidence,
                remedies=(remedies.absorbing(gone, heir),),
                headline=f"{number} and {into} disagree on an absorption",
                sessions=(number, into),
            )


def _overdue(survey: Survey) -> Iterator[Finding]:
    for pending in Backlog(survey.workspace).pending(survey.sessions, survey.now):
        if "escalate" in pending.flags:
            item = pending.item
            place = f"{survey.workspace.relative(item.path)}:{item.line}"
            yield Finding(
                "blocked",
                f"“{item.title}” has waited on you for {phrases.count(pending.waited_days, 'day')}.",
                "Answer its decision card in Triage, or close it.",
                evidence=(place, f"Its age is from: {pending.source}."),
                sessions=(item.session,) if item.session else (),
                path=item.path,
                line=item.line,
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
        # A hard budget stops at the limit, so reaching it is all that can happen.
        is_over = len(own) > limit if workspace.config.fanout_mode == "soft" else len(own) >= limit
        if limit and is_over:
            yield Finding(
                "fanout",
                f"{session.label} started {len(own)} subagents today, against a budget of {limit}.",
                "Bank it and look at what they were for, or allow it more for today.",
                evidence=tuple(f"{short(call.ts, survey.now)} {call.subject}" for call in own[-8:]),
                remedies=(remedies.allowing(session),),
                headline=f"{session.id} is over its fan-out budget",
                sessions=(session.id,),
                subject=f"{today} {limit}",
            )


def unread_lines(survey: Survey) -> list[Problem]:
    """Return what was skipped in the two logs, where a finding could hide."""
    statuses, calls = status_log(survey.workspace), fanout_log(survey.workspace)
    recent(statuses, survey.now - LOOKS_BACK, survey.now)
    recent(calls, day_start(local_day(survey.now)), survey.now)
    return [*statuses.problems, *calls.problems]


def suggestions(survey: Survey) -> list[Finding]:
    """The findings that can wait: overdue items, which triage lists, and suggested domains."""
    return [*_overdue(survey), *suggested_domains(survey.sessions)]


def findings(survey: Survey, everything: bool) -> list[Finding]:
    logged = recent(status_log(survey.workspace), survey.now - LOOKS_BACK, survey.now)
    counter = UnbankedCounter(survey)
    found = [
        *collisions(survey, logged, counter),
        *merge_conflicts(survey, counter),
        *cap_findings(survey, survey.sessions),
        *_over_budget(survey),
        *drift(survey),
        *_absorptions(survey),
    ]
    if everything:
        found += suggestions(survey)
    return sorted(found, key=lambda finding: _KINDS.index(finding.kind))
