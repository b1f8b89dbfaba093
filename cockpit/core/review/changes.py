"""What a session changed: on its branch if it has a worktree, and otherwise since its last bank."""

from collections.abc import Iterator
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
    scope: str
    """These words say how far back the changes reach: "since its last bank"."""
    unknown: list[str]
    """These files may have changed. Only the repository's filter could tell, and reading does not run it."""
    guessed: frozenset[str] = frozenset()
    """The files that a shell command seems to have changed, in a checkout where others may work too."""

    @property
    def size(self) -> str:
        """The size takes a few cells, and is empty if nothing changed."""
        added, removed = sum(f.added or 0 for f in self.files), sum(f.removed or 0 for f in self.files)
        if added or removed:
            return f"+{added} −{removed}"
        return phrases.count(len(self.files), "file") if self.files else ""

    @property
    def unknown_words(self) -> str:
        if not self.unknown:
            return ""
        return (
            f"It is unknown whether {phrases.some(self.unknown)} changed, since only a git filter could tell."
        )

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
            "unknown": self.unknown,
        }


def _known_and_unknown(files: list[FileCounts]) -> tuple[list[FileCounts], list[str]]:
    """A file in doubt is also listed as changed if its lines can be seen to differ."""
    shown = [file for file in files if file.added is not None or not file.is_unknown]
    return shown, [file.path for file in files if file.is_unknown]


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
        files, unknown = _known_and_unknown(diffs.count_changes(top, base))
        return Changes(place, top, base, True, files, f"on {place.branch or 'its branch'}", unknown)
    commits = counter.shell.own_commits(session, top)
    base = diffs.existing(top, f"{commits[-1].id}^" if commits else "HEAD")
    paths = (anchored(name, survey.workspace.root) for name in counter.of_session(session).files)
    names = [relative(path, top) for path in paths if is_inside(path, top)]
    edited = counter.edited(session)
    inferred = (edit.path for edit in counter.shell.of(session) if comparable(edit.path) not in edited)
    guessed = frozenset(() if place.is_worktree else (relative(path, top) for path in inferred))
    files, unknown = _known_and_unknown(diffs.count_changes(top, base, names))
    return Changes(place, top, base, False, files, "since its last bank", unknown, guessed)
