"""The file that holds a thread's binding. Quick hooks read it, so this imports little."""

import contextlib
import os
from collections.abc import Iterator
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.state_records import Count, Number, Time


class StoredBinding(TypedDict, total=False):
    """`bindings.Binding` says what each field means."""

    session: str | None
    how: str
    at: Time
    earlier: list[tuple[str, Time]]
    """The sessions that the thread worked for before, each with the time when it left."""
    billed: tuple[str | None, Time] | None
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
    in_background: bool
    cost: Number


def bindings_folder(state: str | os.PathLike[str]) -> str:
    return os.path.join(state, "threads")


def binding_path(state: str | os.PathLike[str], thread: str) -> str:
    return os.path.join(bindings_folder(state), f"{thread}.json")


def load_binding(path: str | os.PathLike[str]) -> StoredBinding:
    return state_file.load(path, StoredBinding, lean=True)


def ended_path(state: str | os.PathLike[str]) -> str:
    """The one file that says whose the long-ended threads were, in place of a file for each."""
    return os.path.join(state, "ended-threads.json")


def load_ended(path: str | os.PathLike[str]) -> dict[str, StoredBinding]:
    return state_file.load(path, dict[str, StoredBinding])


def edit_ended(state: str | os.PathLike[str]) -> contextlib.AbstractContextManager[dict[str, StoredBinding]]:
    return state_file.edit(ended_path(state), dict[str, StoredBinding])


@contextlib.contextmanager
def edit_binding(path: str) -> Iterator[StoredBinding]:
    """A long-ended thread that is used again starts from what was kept of its binding."""
    with state_file.edit(path, StoredBinding, lean=True) as binding:
        if not binding:
            folder, name = os.path.split(path)
            ended = load_ended(ended_path(os.path.dirname(folder)))
            binding.update(ended.get(name.removesuffix(".json"), {}))
        yield binding


def update_binding(path: str, values: StoredBinding) -> None:
    with edit_binding(path) as binding:
        binding.update(values)
