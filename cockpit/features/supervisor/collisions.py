"""A collision is a file that two sessions changed within a day, or that two checkouts both change."""

import filecmp
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from cockpit.base.files.dates import DAY, short
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.path_names import anchored, comparable
from cockpit.base.workspace.diffs import count_changes
from cockpit.core.actions.findings import WEEK, Finding
from cockpit.core.review.changes import Changes, read_changes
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


def _agree(ours: Path, theirs: Path) -> bool:
    if os.path.isfile(ours) and os.path.isfile(theirs):
        return filecmp.cmp(ours, theirs, shallow=False)
    return not (os.path.lexists(ours) or os.path.lexists(theirs))


def _unmerged(side: Changes, other: Changes, names: list[str]) -> list[str]:
    """Return the files that still differ from the other side's base, which a squash may have moved."""
    if not names or side.base == other.base:
        return names
    return sorted(file.path for file in count_changes(side.top, other.base, names))


def merge_conflicts(survey: Survey, counter: UnbankedCounter) -> Iterator[Finding]:
    active = [session for session in survey.sessions if not session.ended]
    if not (survey.workspace.checkouts[1:] and any(counter.shell.places.of(s).is_worktree for s in active)):
        return
    changed: dict[str, Changes] = {}
    for session in active:
        try:
            changed[session.id] = read_changes(survey, session, counter=counter)
        except CockpitError:
            continue
    for (one, ours), (other, theirs) in itertools.combinations(changed.items(), 2):
        both = {file.path for file in ours.files} & {file.path for file in theirs.files}
        names = [
            name
            for name in sorted(both)
            if not is_shared(survey.workspace, name) and not _agree(ours.top / name, theirs.top / name)
        ]
        if ours.top == theirs.top:
            continue
        try:
            names = _unmerged(theirs, ours, _unmerged(ours, theirs, names))
        except CockpitError:
            continue
        if not names:
            continue
        files = f"{names[0]} and {len(names) - 1} more" if len(names) > 1 else names[0]
        branches = " and ".join(side.place.branch or side.top.name for side in (ours, theirs))
        yield Finding(
            "collision",
            f"A merge conflict is coming: sessions {one} and {other} both change {files}, on {branches}.",
            "Merge one branch into the other now, or let one session own the file.",
            evidence=tuple(f"{name} differs between {ours.top} and {theirs.top}." for name in names[:8]),
            level="fail",
            headline=f"{one} and {other} changed {names[0].rpartition('/')[2]} on two branches",
            sessions=(one, other),
            subject=f"merge {names[0]}",
            dismissed_for=WEEK,
        )
