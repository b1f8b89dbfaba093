"""What a session changed: on its branch if it has a worktree, and otherwise since its last bank."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.path_names import anchored, comparable
from cockpit.base.files.paths import is_inside, relative
from cockpit.base.workspace import diffs, git
from cockpit.base.workspace.diffs import DiffLine, FileCounts
from cockpit.core.sessions.places import Place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter

_FILES_SHOWN = 300


class Changes(Struct, frozen=True):
    place: Place
    top: Path
    base: str
    """The tree that the files are compared with."""
    on_branch: bool
    files: list[FileCounts]
    guessed: frozenset[str] = frozenset()
    """The files that a shell command seems to have changed, in a checkout where others may work too."""

    @property
    def scope(self) -> str:
        return f"on {self.place.branch or 'its branch'}" if self.on_branch else "since its last bank"

    def lines(self) -> Iterator[DiffLine]:
        for file in self.files[:_FILES_SHOWN]:
            yield from diffs.diff_lines(self.top, self.base, file)
        yield from (DiffLine(file.path, "", 0, file.path) for file in self.files[_FILES_SHOWN:])

    def as_json(self) -> dict[str, Any]:
        files = [
            {
                "path": file.path,
                "added": file.added,
                "removed": file.removed,
                "guess": file.path in self.guessed,
            }
            for file in self.files
        ]
        scope = "branch" if self.on_branch else "bank"
        return {
            "cwd": str(self.place.cwd),
            "branch": self.place.branch or None,
            "scope": scope,
            "files": files,
        }


def read_changes(
    survey: Survey, session: Session, *, since_bank: bool = False, counter: UnbankedCounter | None = None
) -> Changes:
    counter = counter or UnbankedCounter(survey)
    place = counter.shell.places.of(session)
    if place.is_gone:
        raise CockpitError(f"Session {session.label} worked in {place.cwd}, which is gone.")
    top = git.top_folder(place.cwd)
    if top is None:
        raise CockpitError(f"{place.cwd} is not in a git repository, so Cockpit cannot show what changed.")
    if place.is_worktree and not since_bank:
        base = diffs.existing(top, diffs.branch_point(top))
        return Changes(place, top, base, True, diffs.count_changes(top, base))
    commits = counter.shell.own_commits(session, top)
    base = diffs.existing(top, f"{commits[-1].id}^" if commits else "HEAD")
    paths = (anchored(name, survey.workspace.root) for name in counter.of_session(session).files)
    names = [relative(path, top) for path in paths if is_inside(path, top)]
    edited = counter.edited(session)
    inferred = (edit.path for edit in counter.shell.of(session) if comparable(edit.path) not in edited)
    guessed = frozenset(() if place.is_worktree else (relative(path, top) for path in inferred))
    return Changes(place, top, base, False, diffs.count_changes(top, base, names), guessed)


def comments_as_reply(comments: Sequence[tuple[DiffLine, str]]) -> str:
    parts = [f"{phrases.count(len(comments), 'comment')} on your changes:"]
    for line, comment in comments:
        where = f"{line.path}:{line.number}" if line.number else line.path
        quoted = f"\n> {phrases.shorten(line.text, 200)}" if line.mark in ("+", "-", " ") else ""
        removed = " (a removed line)" if line.mark == "-" else ""
        parts.append(f"{phrases.clean(where + removed + quoted)}\n{comment}")
    return "\n\n".join(parts)
