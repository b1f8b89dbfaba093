"""Removing a worktree without destroying the only copy of anything."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple, NoReturn

from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.phrases import count
from cockpit.base.system.process import Deadline
from cockpit.base.workspace import checkouts, git, merging
from cockpit.base.workspace.branches import was_squashed
from cockpit.base.workspace.filtered import verdicts
from cockpit.base.workspace.worktrees import BRANCH


class Removed(NamedTuple):
    ignored: list[str]
    """These files were in the worktree and not in git."""
    folder: Path | None = None
    """This folder now holds them."""
    is_in_trash: bool = False


def _inner_checkout(tree: Path) -> str:
    def fail(error: OSError) -> NoReturn:
        raise FileError(error.filename, error)

    for folder, folders, files in os.walk(tree, onerror=fail):
        if folder != str(tree) and ".git" in (*folders, *files):
            return Path(folder).relative_to(tree).as_posix()
    return ""


def _unmerged_commits(tree: Path) -> int:
    """Git names the main checkout's HEAD itself, wherever the repository keeps its git folder."""
    merged = [git.read(tree, "rev-parse", "--verify", "main-worktree/HEAD").strip()]
    merged += git.read(tree, "for-each-ref", "--format=%(objectname)", "refs/remotes/origin/HEAD").split()
    ahead = int(git.read(tree, "rev-list", "--count", "HEAD", "--not", *merged))
    if ahead and git.current_branch(tree) and any(was_squashed(tree, one) for one in merged):
        return 0
    return ahead


def _commit_left_behind(tree: Path) -> str:
    """A commit that was made on no branch is held only by the worktree's reflog, which goes with it."""
    steps = git.read(tree, "log", "-g", "--format=%H %gs", "HEAD", "--")
    left = re.findall(r"checkout: moving from (\w+) to .*\n\1 commit", steps)
    held = ("HEAD", "--branches", "--tags", "--remotes")
    return git.read(tree, "rev-list", "-1", "--abbrev-commit", *left, "--not", *held).strip() if left else ""


def _uncommitted(tree: Path) -> list[str]:
    """Only git with its filters on can tell whether a filtered file has changed."""
    rows = git.read(tree, "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
    names = [row[3:] for row in rows.split("\0") if row]
    return merging.uncommitted(tree) if verdicts(tree, names) else names


def work_only_in(tree: Path) -> str:
    """This says what removing the worktree would lose, or is empty. A failure of git is raised."""
    if inner := _inner_checkout(tree):
        return f"another checkout in {inner}"
    if changed := _uncommitted(tree):
        return count(len(changed), "uncommitted change")
    marked = git.read(tree, "ls-files", "-vz").split("\0")
    if unchecked := [one for one in marked if one[:1] not in "H" and os.path.lexists(tree / one[2:])]:
        return f"{count(len(unchecked), 'file')} whose changes git was told to overlook"
    if merging.has_unfinished_operation(tree):
        return "a merge or a rebase that is not finished"
    if ahead := _unmerged_commits(tree):
        return count(ahead, "unmerged commit")
    if commit := _commit_left_behind(tree):
        return f"the commit {commit}, which is on no branch"
    return ""


def ignored_in(tree: Path) -> list[str]:
    """This lists what git ignores. A folder that holds nothing else stands for all that is in it."""
    listed = git.read(tree, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names: list[str] = []
    for name in sorted(filter(None, listed.split("\0"))):
        if not (names and names[-1].endswith("/") and name.startswith(names[-1])):
            names.append(name)
    return names


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        if os.path.lexists(source / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            os.rename(source / name, target / name)


def _remove_checkout(tree: Path) -> None:
    """Remove a checkout, never by force, so that git too refuses one that is locked or has changes."""
    if left := ignored_in(tree):
        raise CockpitError(f"{left[0]} could not be moved out of {tree}.")
    shared, branch = Path(checkouts.shared_folder(str(tree))), git.current_branch(tree)
    git.demand(shared, Deadline(600), "worktree", "remove", str(tree))
    if branch.startswith(BRANCH):
        git.delete_if_merged(shared, branch)


def _to_trash(folder: Path) -> bool:
    """Windows deletes for good whatever its Recycle Bin cannot hold, so there the folder stays."""
    if os.name == "nt":
        return False
    from send2trash import send2trash

    try:
        send2trash(folder)
    except OSError:
        return False
    return True


def remove_worktree(tree: Path) -> Removed:
    """Remove a worktree. Its ignored files first move to a folder beside it, which goes to the trash if there
    is one.
    """
    if work := work_only_in(tree):
        raise CockpitError(f"{tree} stays, since it has {work}.")
    if not (ignored := ignored_in(tree)):
        _remove_checkout(tree)
        return Removed([])
    try:
        folder = Path(tempfile.mkdtemp(prefix=f"{tree.name}-ignored-", dir=tree.parent))
        # The folder may lie inside another checkout, which must not pick its files up.
        (folder / ".gitignore").write_text("*\n")
        try:
            _move(ignored, tree, folder / tree.name)
            _remove_checkout(tree)
        except (CockpitError, OSError):
            _move(ignored, folder / tree.name, tree)
            (folder / ".gitignore").unlink()
            for empty, _, _ in os.walk(folder, topdown=False):
                os.rmdir(empty)
            raise
    except OSError as error:
        raise FileError(error.filename or tree, error) from error
    return Removed(ignored, folder, _to_trash(folder))
