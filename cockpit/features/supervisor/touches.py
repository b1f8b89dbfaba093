"""Which session changed which file, by its transcripts, its shell commands and the status log."""

from collections.abc import Sequence

from msgspec import Struct

from cockpit.base.files.path_names import anchored, comparable
from cockpit.core.sessions.status_log import StatusLine
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter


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
