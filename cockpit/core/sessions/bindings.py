"""What Cockpit privately knows of a thread: the session it works for, or the thread it is a fork of."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from msgspec import Struct

from cockpit.base.files.paths import Memo, listing
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.binding_file import (
    StoredBinding,
    binding_path,
    bindings_folder,
    edit_binding,
    ended_path,
    load_binding,
    load_ended,
    update_binding,
)

FORKS = ("bank", "wrap-up")
Billed = tuple[str | None, float]
"""This says who paid for a thread in the months that had closed when it was first bound, and when they ended.

The payer is a session, or "" for no session, or None where the thread was not in this workspace.
"""


class Binding(Struct, frozen=True):
    session: str | None = None
    how: str = ""
    """It was bound by "launch", "resume", "clear", "background", "edit", "bank" or "adopt"."""
    at: float = 0
    earlier: Sequence[tuple[str, float]] = ()
    """These are the sessions that it worked for before, oldest first, each with the time when it left."""
    billed: Billed | None = None
    role: str = ""
    """The job of a fork, "bank" or "wrap-up". Any other thread has none."""
    parent: str | None = None
    covers: float | None = None
    """The time of the parent's last row: a fork's bank knows nothing later."""
    banks_before: int = 0
    banked: bool = False
    launched: float | None = None
    """Set from the launch until the thread is seen to run or to fail."""
    pid: int | None = None
    pid_at: float | None = None
    failure: str = ""
    wrapped: bool = False
    has_plugin: bool = False
    window_size: int | None = None
    seen_open: str = ""
    """Who saw the thread running: "hook" or "app". Empty once it was closed on purpose."""
    vanished: float | None = None
    """When it ended without being asked to, as when its terminal closed or the system shut down."""
    boot: str = ""
    """The run of the system in which it vanished."""
    dismissed: bool = False
    became: str = ""
    """The thread that came of this launch, in an agent that chooses its own ids."""
    in_background: bool = False
    """Whether the thread last ran with no terminal. Its forks and its successor then do too."""
    cost: float | None = None
    """A long-ended thread's cost in dollars, as its status line last reported it."""

    @property
    def joined(self) -> float:
        """What the thread did after this time is its present session's."""
        return self.earlier[-1][1] if self.earlier else 0


_FIELDS = frozenset(Binding.__struct_fields__)


def _as_binding(stored: Mapping[str, Any]) -> Binding:
    return Binding(**{key: value for key, value in stored.items() if key in _FIELDS})


def _read(path: str | Path) -> Binding:
    return _as_binding(load_binding(path))


def _read_ended(path: Path) -> dict[str, Binding]:
    return {thread: _as_binding(stored) for thread, stored in load_ended(path).items()}


def read_binding(workspace: Workspace, thread: str) -> Binding:
    return _read(binding_path(workspace.state, thread))


def set_binding(workspace: Workspace, thread: str, **values: Unpack[StoredBinding]) -> None:
    update_binding(binding_path(workspace.state, thread), values)


def bind(
    workspace: Workspace,
    thread: str,
    session: str,
    how: str,
    now: float,
    before: str | None = None,
    since: float | None = None,
    billed: Billed | None = None,
) -> None:
    """The thread works for the session from now on, or `since` then. Until then it did for the one `before`.

    A thread that worked for none brings all its past along, though what was `billed` stays on its bills.
    """
    with edit_binding(binding_path(workspace.state, thread)) as binding:
        if billed and not binding.get("session"):
            binding["billed"] = billed
        if binding.get("session") != session or how == "adopt":
            earlier, before = binding.get("earlier", []), binding.get("session") or before
            if before and before != session:
                earlier.append((before, now if since is None else since))
            binding.update({"session": session, "how": how, "at": now, "earlier": earlier})


def follow_move(workspace: Workspace, old: str, new: str, was: Binding, session: str, now: float) -> None:
    """The new thread takes the old one's place, and the old one counts as closed on purpose."""
    set_binding(
        workspace,
        new,
        session=session,
        how="background",
        in_background=True,
        at=now,
        earlier=list(was.earlier),
        billed=was.billed,
        has_plugin=was.has_plugin,
    )
    if was.role:
        set_binding(workspace, new, role=was.role, parent=was.parent, covers=was.covers)
    set_binding(workspace, old, seen_open="", dismissed=True)


class Bindings:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = Path(bindings_folder(workspace.state))
        self._read, self._read_ended = Memo(_read), Memo(_read_ended)
        self._ended = Path(ended_path(workspace.state))
        self._paths: dict[str, Path] = {}

    def read(self) -> dict[str, Binding]:
        names = [name for name in listing(self.folder) if name.endswith(".json")]
        self._paths = {name: self._paths.get(name) or self.folder / name for name in names}
        recent = {name[:-5]: self._read(path) for name, path in self._paths.items()}
        return self._read_ended(self._ended) | recent
