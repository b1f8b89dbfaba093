"""Banks that went into a worktree's own copy of the notes, which was once a workspace apart."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypedDict

from cockpit.agents.belonging import known_worktrees, stays_of
from cockpit.agents.transcript import digest
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import listing
from cockpit.base.files.phrases import count
from cockpit.base.files.problems import Problem
from cockpit.base.workspace.identity_file import identities, state_under
from cockpit.base.workspace.migrations import DONE
from cockpit.base.workspace.root import is_session_file
from cockpit.core.sessions.records import BankEntry, Session
from cockpit.core.sessions.survey import Survey

_OFFER = "`cockpit workspaces gather` brings"


class Leftover(NamedTuple):
    copy: Session
    original: Session | None
    """The workspace's own copy of the session, or None if the session was made in the worktree."""
    entries: list[BankEntry]


class _Settled(TypedDict, total=False):
    settled: list[int]


def _path(survey: Survey) -> Path:
    return survey.workspace.state / "gathered.json"


def _key(entry: BankEntry) -> int:
    return digest(f"{entry.heading}\n{entry.body}")


def _keys(copy: Session, entries: list[BankEntry]) -> list[int]:
    return [digest(copy.path.name), *map(_key, entries)]


def leftovers(survey: Survey) -> Iterator[Leftover]:
    workspace = survey.workspace
    folders = {tree / name for tree in workspace.checkouts[1:] for name in workspace.config.session_folders}
    folders -= set(map(workspace.path, workspace.config.session_folders))
    paths = [folder / name for folder in sorted(folders) for name in listing(folder) if is_session_file(name)]
    if not paths:
        return
    settled = set(state_file.load(_path(survey), _Settled).get("settled", ()))
    originals = {session.path.name: session for session in (*survey.files.archived(), *survey.sessions)}
    for copy in survey.files.others(paths):
        original = originals.get(copy.path.name)
        known = {(one.heading, one.summary) for one in original.banks} if original else set()
        entries = [
            one for one in copy.banks if (one.heading, one.summary) not in known and _key(one) not in settled
        ]
        if entries or not (original or digest(copy.path.name) in settled):
            settled.update(_keys(copy, entries))
            yield Leftover(copy, original, entries)


def leftover_state(survey: Survey) -> list[str]:
    """This lists the state that earlier releases kept under the path of a worktree, or of a former root."""
    folders = [*known_worktrees(survey.workspace), *(stay["folder"] for stay in stays_of(survey.workspace))]
    keys = sorted(set(map(key_for, folders)) - {survey.workspace.key, *identities()})
    return [state_under(key) for key in keys if listing(state_under(key))]


def leftover_problems(survey: Survey) -> list[Problem]:
    found = []
    for copy, original, entries in leftovers(survey):
        what = (
            f"{count(len(entries), 'bank entry', 'bank entries')} of session {copy.id}"
            if original
            else "this session"
        )
        found.append(Problem(copy.path, None, f"only this worktree has {what}; {_OFFER} that over"))
    message = f"Cockpit once kept this apart for another of this workspace's folders; {_OFFER} it over"
    return found + [Problem(Path(folder), None, message) for folder in leftover_state(survey)]


def settle(survey: Survey, leftover: Leftover) -> None:
    with state_file.edit(_path(survey), _Settled) as stored:
        stored["settled"] = [*stored.get("settled", ()), *_keys(leftover.copy, leftover.entries)]


def gather_state(survey: Survey, folder: str, *, copy: bool) -> str:
    """Copy the files that the workspace's state lacks, set the whole aside, and return where it is."""
    aside = f"{folder}.gathered-{int(survey.now)}"
    try:
        if copy:
            for place, _, names in os.walk(folder):
                target = survey.workspace.state / os.path.relpath(place, folder)
                target.mkdir(parents=True, exist_ok=True)
                for name in set(names) - set(listing(target)):
                    # Trust is given to one folder's settings, and an undo step names that folder's files.
                    if name.partition(".")[0] not in ("trust", "undo"):
                        shutil.copy2(os.path.join(place, name), target / name)
        os.rename(folder, aside)
        # What was copied may be in an old format.
        (survey.workspace.state / DONE).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(folder, error) from error
    return aside
