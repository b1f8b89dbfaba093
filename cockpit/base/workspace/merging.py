"""This module merges a branch into the main checkout, so that a kill at any moment loses nothing.

The merge commit is made in git's object store, where a conflict touches no file. The checkout then moves
to it by a fast-forward, which overwrites no uncommitted work, and is the only step that changes anything.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import checkouts, git
from cockpit.base.workspace.branches import Branch, files_between

_UNDER_WAY = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer")
_LOCK_PATIENCE = 5


def _do(top: Path, *arguments: str, stdin: str = "") -> str:
    return git.output_of(git.attempt(top, *arguments, stdin=stdin), arguments[0])


def has_unfinished_operation(top: Path) -> bool:
    return any(Path(checkouts.git_folder(str(top)), name).exists() for name in _UNDER_WAY)


def uncommitted(top: Path, *, untracked: bool = True) -> list[str]:
    """This is git's own answer, with the repository's filters on. A failure is raised."""
    options = (
        "--porcelain",
        "-z",
        "--no-renames",
        "--ignore-submodules=none",
        "-uall" if untracked else "-uno",
    )
    return sorted({row[3:] for row in _do(top, "status", *options).split("\0") if row})


def wait_for_git(top: Path) -> None:
    """The git that a killed Cockpit started goes on to its end, and may still hold the index."""
    lock, deadline = Path(checkouts.git_folder(str(top)), "index.lock"), time.monotonic() + _LOCK_PATIENCE
    while lock.exists():
        if time.monotonic() > deadline:
            raise CockpitError(f"git is busy in {top}. If no git is running there, delete {lock}.")
        time.sleep(0.05)


def _entries(top: Path, tree: str) -> dict[str, tuple[str, str]]:
    """This gives each file's mode and blob."""
    rows = (row.partition("\t") for row in _do(top, "ls-tree", "-r", "-z", tree).split("\0") if row)
    return {name: (entry.split()[0], entry.split()[2]) for entry, _, name in rows}


def _as_git_would_store(top: Path, name: str, mode: str) -> tuple[str, str] | None:
    """This gives a plain file's mode and blob. `mode` holds where git takes no notice of the file's own."""
    path = top / name
    if path.is_symlink() or not path.is_file():
        return None
    if git.ask(top, "config", "--type=bool", "core.fileMode").strip() != "false":
        mode = "100755" if path.stat().st_mode & 0o100 else "100644"
    return mode, _do(top, "hash-object", "--", name).strip()


def _folders_of(name: str) -> set[str]:
    return {str(folder) for folder in PurePosixPath(name).parents}


def clashing_files(home: Path, tree: str) -> tuple[list[str], list[str]]:
    """This gives the uncommitted files that moving to `tree` would overwrite, in two lists.

    The first holds work that is in the way. The second holds files that are already just as the merge would
    leave them, as after a merge that was cut off.
    """
    before, after = _entries(home, "HEAD"), _entries(home, tree)
    touched = files_between(home, "HEAD", tree)
    needed = touched.union(*map(_folders_of, touched))
    # An ignored file is not in the status, and can be the only copy of something.
    dirty = {name for name in needed if name not in before and os.path.isfile(home / name)}
    dirty.update(uncommitted(home))
    clashing = sorted(name for name in dirty if name in needed or _folders_of(name) & touched)

    def is_as_merged(name: str) -> bool:
        staged = tuple(git.ask(home, "ls-files", "--stage", "--", name).split()[:2]) or None
        if name not in touched or staged not in (before.get(name), after.get(name)):
            return False
        if not os.path.lexists(home / name):
            return name not in after
        return name in after and _as_git_would_store(home, name, after[name][0]) == after[name]

    alike = set(filter(is_as_merged, clashing))
    return [name for name in clashing if name not in alike], sorted(alike)


def is_fast_forward(home: Path, branch: Branch) -> bool:
    """This follows the user's `merge.ff`."""
    wanted = git.ask(home, "config", "--type=bool-or-str", "merge.ff").strip()
    if branch.behind and wanted == "only":
        raise CockpitError(f"Your git setting merge.ff allows no merge commit. Rebase {branch.name} first.")
    return not branch.behind and wanted != "false"


def merge_commit(home: Path, branch: Branch, tree: str) -> str:
    """This gives the commit to which the main checkout is to move. No branch points at a new one yet."""
    if is_fast_forward(home, branch):
        return branch.tip
    options = ["-p", branch.into_tip, "-p", branch.tip]
    if git.ask(home, "config", "--type=bool", "commit.gpgsign").strip() == "true":
        options.append("-S")
    return _do(home, "commit-tree", *options, tree, stdin=f"Merge branch '{branch.name}'\n").strip()


def _move_checkout(home: Path, commit: str, alike: list[str]) -> None:
    if alike:
        _do(home, "update-index", "--add", "--remove", "-z", "--stdin", stdin="\0".join(alike))
    _do(home, "merge", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "-q", commit)


def fast_forward(home: Path, commit: str, alike: list[str]) -> None:
    """This moves the main checkout to the commit, and sees that it got there."""
    # Git runs from a thread of its own, where Ctrl-C cannot stop it halfway.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_move_checkout, home, commit, alike).result()
    if git.attempt(home, "merge-base", "--is-ancestor", commit, "HEAD").code:
        raise CockpitError(f"git did not move {home} to the merge.")
