"""The file that holds a thread's binding. Quick hooks read it, so this imports little."""

import os

from cockpit.base.files import state_file
from cockpit.base.files.state_records import Count, LeanDict, Time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager


class StoredBinding(LeanDict, total=False):
    """`bindings.Binding` says what each field means."""

    session: str | None
    how: str
    at: Time
    earlier: list[tuple[str, Time]]
    before: str | None
    """Earlier releases kept only the one session before, which had the thread until `at`."""
    role: str
    parent: str | None
    covers: Time | None
    banks_before: Count
    banked: bool
    launched: Time | None
    pid: Count | None
    pid_at: Time | None
    failure: str
    wrapped: bool
    has_plugin: bool
    window_size: Count | None
    seen_open: str
    vanished: Time | None
    boot: str
    dismissed: bool
    became: str


def bindings_folder(state: str | os.PathLike[str]) -> str:
    return os.path.join(state, "threads")


def binding_path(state: str | os.PathLike[str], thread: str) -> str:
    return os.path.join(bindings_folder(state), f"{thread}.json")


def load_binding(path: str | os.PathLike[str]) -> StoredBinding:
    return state_file.load(path, StoredBinding, lean=True)


def edit_binding(path: str) -> "AbstractContextManager[StoredBinding]":
    return state_file.edit(path, StoredBinding, lean=True)


def update_binding(path: str, values: StoredBinding) -> None:
    with edit_binding(path) as binding:
        binding.update(values)
