"""This module reads how a worktree's branch stands to the main checkout's. It moves no branch or file."""

from pathlib import Path
from typing import NamedTuple

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import git

_OWN_WORK = ("commit", "cherry-pick", "revert", "am")
_MOST_COMMITS = 200
_UNKNOWN_OPTION = 129


class BranchCommit(NamedTuple):
    id: str
    ts: float
    subject: str


class Branch(NamedTuple):
    name: str
    tip: str
    into: str
    """This is the branch that the main checkout is on, or "" if it is on none."""
    into_tip: str
    commits: list[BranchCommit]
    """These are the latest of the commits that the main checkout lacks, newest first."""
    ahead: int
    behind: int
    merged: bool | None
    """It is None when the branch is not ahead, and git no longer says whether it ever was."""


class Trial(NamedTuple):
    tree: str
    conflicts: list[str]


def commit_of(top: Path, name: str) -> str:
    return git.ask(top, "rev-parse", "-q", "--verify", f"{name}^{{commit}}").strip()


def files_between(top: Path, one: str, other: str) -> set[str]:
    return set(git.read(top, "diff-tree", "-r", "-z", "--name-only", one, other).split("\0")) - {""}


def was_squashed(tree: Path, into: str) -> bool:
    """This tells whether that commit has every file that the branch changed, just as the branch has it."""
    base = git.ask(tree, "merge-base", "HEAD", into).strip()
    changed = files_between(tree, base, "HEAD") if base else set()
    return bool(changed) and not changed & files_between(tree, into, "HEAD")


def _has_had_commits(tree: Path, name: str) -> bool | None:
    """Only the reflog tells a branch that was merged from one on which nothing was ever done."""
    log = git.ask(tree, "log", "-g", "--format=%H %gs", f"refs/heads/{name}" if name else "HEAD")
    steps = [line.partition(" ") for line in log.split("\n") if line]
    if not steps:
        return None
    own = [commit for commit, _, what in steps if what.startswith(_OWN_WORK)]
    if own and steps[0][2].startswith("reset"):
        return not git.attempt(tree, "merge-base", "--is-ancestor", own[0], "HEAD", reads=True).code
    return bool(own)


def read_branch(tree: Path, home: Path) -> Branch:
    """`home` is the main checkout."""
    name, tip, into_tip = git.current_branch(tree), commit_of(tree, "HEAD"), commit_of(home, "HEAD")
    counts = git.ask(tree, "rev-list", "--left-right", "--count", f"{into_tip}...{tip}").split()
    if not (tip and into_tip and counts):
        raise CockpitError(f"git cannot compare {tree} with {home}.")
    behind, ahead = map(int, counts)
    log = git.ask(tree, "log", "-z", f"-{_MOST_COMMITS}", "--format=%H %ct %s", f"{into_tip}..{tip}")
    rows = (row.split(" ", 2) for row in log.split("\0") if row)
    commits = [BranchCommit(commit, float(ts), subject) for commit, ts, subject in rows]
    merged = was_squashed(tree, into_tip) if ahead else _has_had_commits(tree, name)
    return Branch(name, tip, git.current_branch(home), into_tip, commits, ahead, behind, merged)


def try_merge(home: Path, branch: Branch, *, scratch: str = "") -> Trial:
    """This merges in git's object store alone. With `scratch` it only reads, and writes to that folder."""
    variables = {}
    if scratch:
        objects = ((git.common_folder(home) or home) / "objects").as_posix().replace('"', '\\"')
        variables = {"GIT_OBJECT_DIRECTORY": scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{objects}"'}
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    done = git.attempt(
        home, "merge-tree", *options, branch.into_tip, branch.tip, reads=bool(scratch), variables=variables
    )
    tree, *conflicts = done.output.decode("utf-8", "surrogateescape").split("\0")
    if done.code == _UNKNOWN_OPTION:
        raise CockpitError("Merging needs git 2.38 or later.")
    if done.code not in (0, 1) or not tree:
        raise CockpitError(f"git merge-tree failed: {done.last_words}")
    names = list(filter(None, conflicts))
    if done.code and not names:
        names = ["a folder that was renamed"]
    return Trial(tree, names)


def foreseen_conflicts(home: Path, branch: Branch) -> list[str] | None:
    """This gives the files that would conflict, or None if that cannot be told without running a program."""
    if branch.merged or not (branch.ahead and branch.behind):
        return []
    try:
        import tempfile

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            conflicts = try_merge(home, branch, scratch=scratch).conflicts
    except CockpitError:
        return None
    in_doubt = git.with_attribute(home, conflicts, "merge", git.drivers(home, "merge"))
    certain = [name for name in conflicts if name not in in_doubt]
    return None if in_doubt and not certain else certain
