"""A command that a thread runs may show only that thread's workspace. This module holds the rule.

`open_workspace` and the list of workspaces obey it, so each command and MCP tool does without asking.
"""

from __future__ import annotations

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.identity import key_of

_own_roots = [""]


class Confinement:
    """While this is entered, no workspace but the one at `root` can be opened. With "", any can."""

    def __init__(self, root: str) -> None:
        self._root = root

    def __enter__(self) -> None:
        _own_roots.append(self._root)

    def __exit__(self, *_: object) -> None:
        _own_roots.pop()


def own_root() -> str:
    """This gives the root of the calling thread's workspace, or "" when a person is calling."""
    return _own_roots[-1]


def may_see(root: str) -> bool:
    """A `root` of "" stands for something that is no one workspace's, which only a person may see."""
    return not own_root() or bool(root and key_of(root) == key_of(own_root()))


def insist_on_own(root: str = "") -> None:
    if not may_see(root):
        raise CockpitError(
            f"A thread may see only its own workspace, {own_root()}. The user can run this in a terminal."
        )
