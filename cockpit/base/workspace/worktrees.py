"""Making a worktree, laid out as `claude --worktree` does it."""

import itertools
import os
import shutil
from pathlib import Path

from cockpit.base.files.atomic import rewrite
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.system.process import Deadline
from cockpit.base.workspace import git
from cockpit.base.workspace.checkouts import WORKTREES

BRANCH = "worktree-"
_INCLUDE = ".worktreeinclude"


def keep_out_of_git(top: Path, pattern: str) -> None:
    """Add a pattern to the list of ignored files that is never committed."""

    def add(old: bytes | None) -> bytes | None:
        lines = old or b""
        gap = b"\n" if lines and not lines.endswith(b"\n") else b""
        return None if pattern.encode() in lines.splitlines() else lines + gap + pattern.encode() + b"\n"

    if exclude := git.exclude_file(top):
        rewrite(exclude, add)


def start_for(root: Path, *, from_head: bool) -> str:
    """The commit that a new worktree starts at: the remote's default branch as last fetched, or else HEAD."""
    for ref in ("HEAD",) if from_head else ("refs/remotes/origin/HEAD", "HEAD"):
        if commit := git.ask(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").strip():
            return commit
    raise CockpitError(f"A worktree needs a git repository with a commit, and {root} is not in one.")


def _ignored(top: Path, *sources: str) -> set[str]:
    return set(git.ask(top, "ls-files", "-z", "--others", "--ignored", *sources).split("\0")) - {""}


def add_worktree(top: Path, name: str, start: str) -> Path:
    """Make a worktree, with a copy of each ignored file that `.worktreeinclude` names."""
    taken = git.ask(top, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    names = (f"{name}-{number}" if number > 1 else name for number in itertools.count(1))
    name = next(
        one for one in names if BRANCH + one not in taken and not os.path.lexists(top / WORKTREES / one)
    )
    tree = top / WORKTREES / name
    if not git.is_ignored(top, tree):
        keep_out_of_git(top, f"/{WORKTREES}/")
    git.demand(top, Deadline(600), "worktree", "add", "--no-track", "-b", BRANCH + name, str(tree), start)
    wanted = _ignored(top, f"--exclude-from={_INCLUDE}") if (top / _INCLUDE).is_file() else set()
    for file in sorted(wanted and wanted & _ignored(top, "--exclude-standard")):
        source, copy = top / file, tree / file
        try:
            if source.is_file() and not source.is_symlink() and copy.resolve().is_relative_to(tree.resolve()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, copy)
        except OSError as error:
            raise FileError(copy, error) from error
    return tree
