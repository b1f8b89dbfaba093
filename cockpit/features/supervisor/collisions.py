"""A collision is a file that two sessions changed within a day."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from cockpit.base.files.dates import DAY, short
from cockpit.base.files.path_names import anchored, comparable
from cockpit.core.actions.findings import WEEK, Finding
from cockpit.core.sessions.status_log import StatusLine
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.features.supervisor.shared_files import is_shared

LOOKS_BACK = 2 * DAY


class Touch(Struct, frozen=True):
    session: str
    path: str
    ts: float
    source: str


def touches(
    survey: Survey, logged: Sequence[StatusLine], since: float, counter: UnbankedCounter
) -> dict[str, dict[str, Touch]]:
    """Return each session's latest change to each file after `since`, by the file's comparable path."""
    root, found = survey.workspace.root, []
    for line in (line for line in logged if line.ts >= since):
        owner = next((session.id for session in survey.filing.owners(line.owner)), line.owner)
        if 0 < len(owner) < 36:
            found += [
                Touch(owner, anchored(name, root), line.ts, "the status log") for name in line.files if name
            ]
    members = (thread for session in survey.sessions for thread, _, _ in survey.filing.periods(session))
    survey.threads.read(thread for thread in members if survey.threads.modified(thread) > since)
    for session in survey.sessions:
        # A mere coincidence in time is no ground for an alarm.
        named = (edit for edit in counter.shell.of(session) if edit.is_named and edit.ts >= since)
        found += [Touch(session.id, edit.path, edit.ts, "a guess from its shell commands") for edit in named]
        for thread, start, end in survey.filing.periods(session):
            # A thread that two headers list would collide with itself.
            if survey.threads.active_since(thread, since) and (
                end < float("inf") or survey.filing.owners(thread)[0] is session
            ):
                edits = (edit for history in survey.threads.histories(thread) for edit in history.edits)
                found += [
                    Touch(session.id, anchored(edit.text, root), edit.ts, f"thread {thread[:8]}")
                    for edit in edits
                    if max(start, since) <= edit.ts < end and not edit.failed
                ]
    by_file: dict[str, dict[str, Touch]] = {}
    for touch in sorted(found, key=lambda touch: touch.ts):
        by_file.setdefault(comparable(touch.path), {})[touch.session] = touch
    return by_file


def collisions(survey: Survey, logged: Sequence[StatusLine], counter: UnbankedCounter) -> Iterator[Finding]:
    workspace = survey.workspace
    for key, by_session in touches(survey, logged, survey.now - LOOKS_BACK, counter).items():
        last = max(by_session.values(), key=lambda touch: touch.ts)
        near = sorted((t for t in by_session.values() if last.ts - t.ts <= DAY), key=lambda t: t.session)
        if len(near) > 1 and survey.now - last.ts <= DAY and not is_shared(workspace, last.path):
            sessions = tuple(touch.session for touch in near)
            names = " and ".join(sessions)
            yield Finding(
                "collision",
                f"Sessions {names} changed {workspace.relative(last.path)} within a day.",
                "Let one session own the file, or check that neither undid the other's work.",
                evidence=tuple(
                    f"Session {t.session} at {short(t.ts, survey.now)}, says {t.source}." for t in near
                ),
                level="fail",
                headline=f"{names} changed {last.path.rpartition('/')[2]}",
                sessions=sessions,
                subject=key,
                dismissed_for=WEEK,
            )
