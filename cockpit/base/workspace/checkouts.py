"""A repository's checkouts, read from its own files. Every hook imports this, so it uses only `os`."""

import os


def _named_in(folder: str, name: str) -> str:
    """The path that one of git's small files holds; empty if it holds none."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            text = os.fsdecode(file.read(4096)).removeprefix("gitdir:").strip()
        return os.path.realpath(os.path.join(folder, text)) if text else ""
    except (OSError, ValueError):
        return ""


def top_of(path: str) -> str:
    """The top of the checkout that holds `path`; empty outside git."""
    while not os.path.exists(os.path.join(path, ".git")):
        path, below = os.path.dirname(path), path
        if path == below:
            return ""
    return path


def git_folder(top: str) -> str:
    return _named_in(top, ".git") or os.path.join(top, ".git")


def shared_folder(top: str) -> str:
    """The git folder that all of the repository's checkouts share."""
    own = git_folder(top)
    return _named_in(own, "commondir") or os.path.realpath(own)


def linked_worktrees(top: str) -> list[str]:
    """Those that git lists, whether or not they are still there."""
    folder = os.path.join(shared_folder(top), "worktrees")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [
        os.path.dirname(link) for name in names if (link := _named_in(os.path.join(folder, name), "gitdir"))
    ]


def branch_of(folder: str) -> str:
    """What the HEAD of that git folder names; empty if it is detached, or kept in another form."""
    try:
        with open(os.path.join(folder, "HEAD"), "rb") as file:
            head = file.read(4096).decode(errors="replace").strip()
    except OSError:
        return ""
    name = head.removeprefix("ref: refs/heads/")
    return "" if name in (head, ".invalid") else name


def main_checkout(top: str) -> str:
    """For a bare repository, the worktree that has its default branch, or else the first."""
    own = git_folder(top)
    shared = _named_in(own, "commondir")
    # A `.git` file can claim any repository, so that repository must name this folder in turn.
    if not shared or os.path.dirname(_named_in(own, "gitdir")) != top:
        return top
    try:
        with open(os.path.join(shared, "config"), "rb") as file:
            is_bare = b"bare=true" in b"".join(file.read().split())
    except OSError:
        return top
    if not is_bare:
        return os.path.dirname(shared) if os.path.basename(shared) == ".git" else top
    there = list(filter(os.path.isdir, linked_worktrees(top)))
    return min(there, key=lambda one: branch_of(git_folder(one)) != branch_of(shared), default=top)


def in_main_checkout(path: str) -> str:
    """The same place in the main checkout, for a real path that may lie in a worktree."""
    top = top_of(path)
    return main_checkout(top) + path[len(top) :] if top else path
