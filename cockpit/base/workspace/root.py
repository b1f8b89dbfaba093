"""Finding the workspace and its private state. Hooks import this on every call, so it uses only `os`."""

import os

from cockpit.base.workspace.checkouts import in_main_checkout, top_of
from cockpit.base.workspace.identity import key_of
from cockpit.base.workspace.identity_file import state_under

SESSION_FOLDERS = ("memory/working-context", "context/sessions")
CONFIG_FILE = ".claude/cockpit.toml"


def is_session_file(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and name[:8] in ("session-", "session_", "session ") and name[8].isdigit()


def has_sessions(folder: str) -> bool:
    for sessions in SESSION_FOLDERS:
        try:
            if any(map(is_session_file, os.listdir(os.path.join(folder, sessions)))):
                return True
        except OSError:
            continue
    return False


def is_workspace(folder: str) -> bool:
    return (
        has_sessions(folder)
        or os.path.isfile(os.path.join(folder, CONFIG_FILE))
        or os.path.isdir(private_notes(folder))
    )


def find_root(start: str) -> str:
    """COCKPIT_ROOT, else the root around `start`."""
    chosen = os.environ.get("COCKPIT_ROOT")
    return root_named(chosen) if chosen else root_around(start)


def root_named(folder: str | os.PathLike[str]) -> str:
    """A repository and its worktrees are one workspace, whose files are in the main checkout."""
    real = os.path.realpath(folder)
    return main if os.path.isdir(real) and os.path.isdir(main := in_main_checkout(real)) else real


def root_around(start: str) -> str:
    """This gives the nearest workspace from `start` upward, else the top of its repository, else `start`.

    A repository inside another is never part of it. A plain folder with sessions may hold several.
    """
    folder = start = in_main_checkout(os.path.realpath(start))
    top = top_of(start)
    while not is_workspace(folder):
        folder, below = os.path.dirname(folder), folder
        if folder == below or (below == top and top_of(folder)):
            return top or start
    return folder


def stands_alone(root: str) -> bool:
    """This tells whether the folder is a workspace in its own right, and not only a folder in or of some."""
    return root_around(root) == root and (top_of(root) == root or is_workspace(root))


def state_of(root: str | os.PathLike[str]) -> str:
    return state_under(key_of(root))


def private_notes(root: str | os.PathLike[str]) -> str:
    """Where a workspace's notes are, if they are kept outside it."""
    return os.path.join(state_of(root), "notes")


def is_thread_id(text: object) -> bool:
    """Whether `text` is shaped like a UUID, which also makes it safe in a file name or a command line."""
    return (
        isinstance(text, str)
        and [len(part) for part in text.split("-")] == [8, 4, 4, 4, 12]
        and not text.strip("0123456789abcdefABCDEF-")
    )
