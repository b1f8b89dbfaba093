"""A repository's checkouts, read from its own files. Every hook imports this, so it uses only `os`."""

import os

WORKTREES = ".claude/worktrees"
"""The folder in which Cockpit and Claude Code make a repository's worktrees."""
_HOME_FILE = "cockpit-home"


def small_file(folder: str, name: str, most: int = 4096) -> str:
    """This gives the text of one of the small files in a git folder, or "" if it cannot be read."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read(most)).strip()
    except (OSError, ValueError):
        return ""


def named_in(folder: str, name: str) -> str:
    """This gives the path that one of git's small files holds, or "" if it holds none."""
    text = small_file(folder, name).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(folder, text)) if text and "\0" not in text else ""


def _setting(shared: str, section: str, name: str) -> str:
    """This reads one plain value from a repository's own config, as git itself writes it."""
    current = ""
    for line in small_file(shared, "config", 1 << 20).splitlines():
        key, _, value = line.strip().partition("=")
        if key.startswith("["):
            current = key
        elif current == f"[{section}]" and key.strip().lower() == name:
            return value.strip().strip('"').replace("\\\\", "\\")
    return ""


def origin_of(shared: str) -> str:
    """This names the repository that was cloned: by its path, or by its address less any user or password."""
    url = _setting(shared, 'remote "origin"', "url").rstrip("/")
    if os.path.isabs(url):
        return os.path.realpath(url.removesuffix("/.git"))
    address = url.rpartition("://")[2].rpartition("@")[2]
    return address.replace(":", "/").removesuffix(".git").lower()


def top_of(path: str) -> str:
    """The top of the checkout that holds `path`; empty outside git."""
    while not os.path.exists(os.path.join(path, ".git")):
        path, below = os.path.dirname(path), path
        if path == below:
            return ""
    return path


def git_folder(top: str) -> str:
    return named_in(top, ".git") or os.path.join(top, ".git")


def shared_folder(top: str) -> str:
    """The git folder that all of the repository's checkouts share."""
    own = git_folder(top)
    return named_in(own, "commondir") or os.path.realpath(own)


def worktree_records(shared: str) -> dict[str, str]:
    """For each folder in which git describes a worktree, this gives the path at which git expects it."""
    folder = os.path.join(shared, "worktrees")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    links = {record: named_in(record, "gitdir") for record in (os.path.join(folder, name) for name in names)}
    return {record: os.path.dirname(link) for record, link in links.items() if link}


def linked_worktrees(top: str) -> list[str]:
    """This lists the worktrees, missing ones too. A copy lists its original's, and those are left out."""
    return [
        tree
        for record, tree in worktree_records(shared_folder(top)).items()
        if named_in(tree, ".git") == record or not os.path.exists(os.path.join(tree, ".git"))
    ]


def other_checkouts(root: str) -> list[str]:
    """This gives the root's place in each other worktree, and the folder that holds a bare repository."""
    top = top_of(root)
    if not top:
        return []
    others = [tree + root[len(top) :] for tree in linked_worktrees(top) if tree != top]
    holder = os.path.dirname(shared := shared_folder(top))
    if root == top != holder and named_in(holder, ".git") == shared:
        others.append(holder)
    return others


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
    """This gives the checkout that is the repository's home, which `pin_home` keeps from changing."""
    own, shared = git_folder(top), shared_folder(top)
    if own == os.path.join(top, ".git"):
        return top
    is_linked = own != shared
    # A `.git` file can claim any repository, so that repository must name or lie in this folder.
    if top != os.path.dirname(named_in(own, "gitdir") if is_linked else shared):
        return top
    if _setting(shared, "core", "bare") == "true":
        there = list(filter(os.path.isdir, linked_worktrees(top)))
        pinned = named_in(shared, _HOME_FILE)
        return min(
            there,
            key=lambda one: (one != pinned, branch_of(git_folder(one)) != branch_of(shared)),
            default=top,
        )
    # A submodule's config names its checkout. Nothing of git's names that of a separate git folder.
    named = os.path.realpath(os.path.join(shared, _setting(shared, "core", "worktree")))
    for home in (named, named_in(shared, _HOME_FILE), os.path.dirname(shared)):
        if home and os.path.realpath(git_folder(home)) == shared:
            return home
    return top


def pin_home(top: str) -> None:
    """This notes which checkout is the home of a repository whose git folder lies outside it."""
    shared = shared_folder(top)
    is_bare = _setting(shared, "core", "bare") == "true"
    is_separate = named_in(top, ".git") == shared
    if is_bare != is_separate and top == main_checkout(top) != named_in(shared, _HOME_FILE):
        is_near = os.path.splitdrive(top)[0] == os.path.splitdrive(shared)[0]
        with open(os.path.join(shared, _HOME_FILE), "wb") as file:
            file.write(os.fsencode(os.path.relpath(top, shared) if is_near else top))


def in_main_checkout(path: str) -> str:
    """The same place in the main checkout, for a real path that may lie in a worktree."""
    top = top_of(path)
    return main_checkout(top) + path[len(top) :] if top else path
