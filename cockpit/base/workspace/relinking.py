"""A repository and its worktrees name each other by whole paths. This module mends those after a move.

`git worktree repair` is no use here, since in a copy it would take the worktrees away from the original.
"""

import os

from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.workspace.checkouts import named_in, shared_folder, top_of, worktree_records


def _link(record: str, tree: str) -> None:
    try:
        write_bytes(os.path.join(tree, ".git"), os.fsencode(f"gitdir: {record}\n".replace(os.sep, "/")))
        write_bytes(os.path.join(record, "gitdir"), os.fsencode(f"{tree}/.git\n".replace(os.sep, "/")))
    except FileError:
        # In a folder that cannot be written, the worktree counts as gone.
        return


def relink_inner_worktrees(start: str) -> None:
    """This mends the worktrees that were moved or copied along inside a repository around `start`."""
    top = top_of(start)
    while top:
        shared = shared_folder(top)
        for record, listed in worktree_records(shared).items():
            if tree := _moved_along(record, listed, os.path.dirname(shared)):
                _link(record, tree)
        parent = os.path.dirname(top)
        top = top_of(parent) if parent != top else ""


def _moved_along(record: str, listed: str, base: str) -> str:
    """This finds the worktree under `base` that stands to it as `listed` stood to the former repository."""
    steps = listed.split(os.sep)
    for cut in range(1, len(steps)):
        tree, former = os.path.join(base, *steps[cut:]), os.sep.join(steps[:cut])
        if former != base and named_in(tree, ".git") == former + record[len(base) :]:
            return tree
    return ""


def relink_outer_worktrees(shared: str, former: str) -> None:
    """This mends the other worktrees of a repository whose git folder is known to have moved."""
    for record, listed in worktree_records(shared).items():
        was = former + record[len(shared) :]
        trees = [listed]
        if os.path.splitdrive(listed)[0] == os.path.splitdrive(former)[0]:
            trees.append(os.path.normpath(os.path.join(shared, os.path.relpath(listed, former))))
        for tree in trees:
            # A repository that has come to the former path may have a worktree of the same name.
            if named_in(tree, ".git") == was and os.path.dirname(named_in(was, "gitdir")) != tree:
                _link(record, tree)
                break
