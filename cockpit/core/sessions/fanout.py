"""Subagent starts and to-do items, from transcripts and the fan-out log, each counted once."""

from collections.abc import Sequence

from cockpit.base.files.markdown import words
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.fanout_log import FanoutCall
from cockpit.core.sessions.survey import Survey

# A hook on a foreground subagent logs it when it ends, long after the call.
_SECONDS_APART = 3600
_SECONDS_APART_UNNAMED = 10


def _from_transcripts(survey: Survey, since: float, unfiled: Sequence[str]) -> dict[str, FanoutCall]:
    sessions = sorted(survey.sessions, key=lambda session: session.ended)
    periods = [(session.id, *period) for session in sessions for period in survey.filing.periods(session)]
    periods += [(thread, thread, 0, float("inf")) for thread in unfiled]
    calls: dict[str, FanoutCall] = {}
    survey.threads.read(period[1] for period in periods if survey.threads.modified(period[1]) > since)
    for owner, thread, start, end in periods:
        if survey.threads.active_since(thread, since):
            for history in survey.threads.histories(thread):
                for event in history.calls:
                    if max(start, since - _SECONDS_APART) <= event.ts < end and event.id not in calls:
                        calls[event.id] = FanoutCall(
                            owner, event.ts, event.text, event.tool, event.id, event.failed
                        )
    return calls


def calls_since(
    survey: Survey, logged: Sequence[FanoutCall], since: float, unfiled: Sequence[str] = ()
) -> list[FanoutCall]:
    """The fan-out calls, oldest first. One that was denied or failed started nothing, unless the log says it
    did.
    """
    seen = _from_transcripts(survey, since, unfiled)
    lines = [line for line in logged if line.ts >= since]
    confirmed = {line.id for line in lines if line.id in seen}
    unmatched: dict[str, list[FanoutCall]] = {}
    for call in seen.values():
        if call.id not in confirmed:
            unmatched.setdefault(call.owner, []).append(call)

    extra: dict[str | int, FanoutCall] = {}
    for index, line in enumerate(lines):
        if line.id in seen:
            continue
        owners = survey.filing.owners(line.owner) if is_thread_id(line.owner) else []
        owner = owners[0].id if owners else line.owner
        candidates = unmatched.get(owner, []) if not line.id else []
        if twins := [call for call in candidates if _same(line, call)]:
            twin = min(twins, key=lambda call: abs(call.ts - line.ts))
            candidates.remove(twin)
            confirmed.add(twin.id)
        else:
            extra[line.id or index] = FanoutCall(owner, line.ts, line.subject, line.tool, line.id)
    started = [
        call for call in seen.values() if call.ts >= since and (not call.failed or call.id in confirmed)
    ]
    return sorted([*started, *extra.values()], key=lambda call: call.ts)


def _same(line: FanoutCall, call: FanoutCall) -> bool:
    """Tell whether a line of the fan-out log and a call in a transcript record the same start."""
    apart = abs(line.ts - call.ts)
    # A line that names no tool may be a subagent or a to-do item.
    if apart > _SECONDS_APART or (line.tool and line.is_todo != call.is_todo):
        return False
    logged, called = words(line.subject), words(call.subject)
    if not (logged and called):
        return apart <= _SECONDS_APART_UNNAMED
    # Loggers cut long subjects short.
    return logged == called or (min(len(logged), len(called)) >= 40 and logged[:40] == called[:40])
