"""A review is what a session changed, and what of that is new since the user last looked."""

import contextlib
import hashlib
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import diffs
from cockpit.base.workspace.branches import files_between
from cockpit.base.workspace.diffs import DiffLine, FileCounts
from cockpit.core.review.changes import Changes, read_changes
from cockpit.core.review.reviewed import Reviewed, fingerprint, read_reviewed, reviewed_copy, save_reviewed
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.shell_edits import is_bookkeeping
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter

_WEEK = 7 * DAY


class Review(Struct, frozen=True):
    everything: Changes
    new: Changes
    """Before the first review, this is everything."""
    fingerprints: dict[str, str]

    @property
    def seen(self) -> str:
        """This token stands for the files as they were read. `mark_reviewed` asks for it."""
        return hashlib.sha256(ascii(sorted(self.fingerprints.items())).encode()).hexdigest()[:16]


def _in_main_checkout(survey: Survey, session: Session, since: float) -> Changes:
    changes = read_changes(survey, session, counter=UnbankedCounter(survey, since))
    files = [
        f for f in changes.files if not is_bookkeeping(survey.workspace, (changes.top / f.path).as_posix())
    ]
    return replace(changes, files=files, scope="in its latest week of work")


def _new_files(survey: Survey, session: Session, changes: Changes, last: Reviewed) -> list[FileCounts]:
    files = {file.path: file for file in changes.files}
    if changes.on_branch:
        # A file that went back to what it was is no change to the branch, but it is news to the reviewer.
        with contextlib.suppress(CockpitError):
            brought = files_between(changes.top, last["base"], changes.base)
            files = {name: FileCounts(name, None, None) for name in last["files"].keys() - brought} | files
    new = []
    for name, file in sorted(files.items()):
        before = last["files"].get(name, "")
        if before != fingerprint(changes.top / name):
            copy = reviewed_copy(survey.workspace, session.id, before)
            new.append(diffs.count_since_copy(changes.top, name, copy) if copy else file)
    return new


def read_review(survey: Survey, session: Session) -> Review:
    """In the main checkout there is no branch to go by, so everything means the latest week of work."""
    last = read_reviewed(survey.workspace).get(session.id)
    if Places(survey).of(session).is_worktree:
        everything = recent = read_changes(survey, session)
    else:
        active = survey.threads.last_active(survey.current(session) or "")
        everything = _in_main_checkout(survey, session, active - _WEEK)
        recent = _in_main_checkout(survey, session, last["at"]) if last else everything
    new = everything
    if last:
        new = replace(recent, files=_new_files(survey, session, recent, last), scope="since your last review")
    names = {file.path for file in (*everything.files, *new.files)}
    return Review(everything, new, {name: fingerprint(everything.top / name) for name in names})


def mark_reviewed(survey: Survey, session: Session, seen: str) -> None:
    """`seen` is the token of the review that was shown, so nothing is marked that the user could not see."""
    if variable := agent_variable():
        raise CockpitError(f"Only a person may review, and {variable} says that an agent is calling.")
    review = read_review(survey, session)
    if review.seen != seen:
        raise CockpitError(f"{session.label} changed more while you were reading. Look at it again.")
    changes = review.everything
    save_reviewed(survey.workspace, session.id, changes.base, changes.top, review.fingerprints, survey.now)


def comments_as_reply(comments: Sequence[tuple[DiffLine, str]]) -> str:
    """This gives the reply that carries the comments. A face shows it, and then sends it as any other."""
    parts = [f"{phrases.count(len(comments), 'comment')} on your changes:"]
    for line, comment in comments:
        where = f"{line.path}:{line.number}" if line.number else line.path
        quoted = f"\n> {phrases.shorten(line.text, 200)}" if line.mark in ("+", "-", " ") else ""
        removed = " (a removed line)" if line.mark == "-" else ""
        parts.append(f"{phrases.clean(where + removed + quoted)}\n{comment}")
    return "\n\n".join(parts)
