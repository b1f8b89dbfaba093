"""A collision is a file that two sessions changed within a day, or that two checkouts both change."""

import filecmp
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cockpit.base.files.dates import DAY, short
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.diffs import count_changes
from cockpit.core.actions.findings import WEEK, Finding
from cockpit.core.review.changes import Changes, read_changes
from cockpit.core.sessions.status_log import StatusLine
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.features.supervisor.shared_files import is_shared
from cockpit.features.supervisor.touches import touches

LOOKS_BACK = 2 * DAY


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
