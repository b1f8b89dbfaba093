"""These are the changes that a user can ask for, from the command line, the app or the web page.

Each opens the store, makes its change in one transaction, and returns what it changed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import own_root
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.caller import calling_thread
from cockpit.features.calibration import deliveries, edits, embedder, rows, selfmod
from cockpit.features.calibration.records import (
    EVERYWHERE,
    PINNED_CONFIDENCE,
    SOURCES,
    Preference,
    ProfileChange,
)
from cockpit.features.calibration.store import writing

_EMBEDDING_SECONDS = 3


class Switches(NamedTuple):
    is_enabled: bool
    mode: str | None
    thread: str


def thread_meant(only_this_thread: bool) -> str:
    """Return the calling thread if a change is for it alone, and otherwise `EVERYWHERE`."""
    if not only_this_thread:
        return EVERYWHERE
    if thread := calling_thread():
        return thread
    raise CockpitError("--session-only needs a thread to scope it to: run this from inside Claude Code.")


def add(
    workspace: Workspace,
    content: str,
    *,
    source: str = "explicit",
    scope: str = "",
    when: Sequence[str] = (),
    pin: bool = False,
    here: bool = False,
    only_this_thread: bool = False,
) -> Preference:
    # What a thread has only inferred stays in its workspace, like all that a model learns.
    here = here or bool(own_root() and source != "explicit")
    draft = Preference(
        rows.checked(content),
        source,
        PINNED_CONFIDENCE if pin else SOURCES[source].confidence,
        keywords=scope.strip(),
        pinned=pin,
        layer="subject" if scope.strip() or when else "general",
        root=str(workspace.root) if here else "",
        thread=thread_meant(only_this_thread),
        origin=calling_thread() or "",
    )
    with writing() as store:
        row = edits.add(store, draft, when)
    embedder.backfill(workspace, _EMBEDDING_SECONDS)
    return row


def reword(
    workspace: Workspace,
    number: int,
    content: str | None,
    scope: str | None = None,
    *,
    everywhere: bool = False,
) -> Preference:
    with writing() as store:
        row = rows.reword(store, rows.named(store, number), content, scope)
        if everywhere:
            row = rows.make_global(store, row)
    embedder.backfill(workspace, _EMBEDDING_SECONDS)
    return row


def pin(number: int) -> Preference:
    with writing() as store:
        return rows.pin(store, rows.named(store, number))


def unpin(number: int) -> Preference:
    with writing() as store:
        return rows.unpin(store, rows.named(store, number))


def mute(number: int, *, only_this_thread: bool = False) -> Preference:
    thread = thread_meant(only_this_thread)
    with writing() as store:
        return edits.mute(store, rows.named(store, number), thread)


def unmute(number: int, *, only_this_thread: bool = False) -> Preference:
    thread = thread_meant(only_this_thread) or calling_thread()
    with writing() as store:
        return edits.unmute(store, rows.named(store, number), thread, only_there=only_this_thread)


def delete(number: int, *, forever: bool = False) -> Preference:
    if forever:
        deliveries.drain()
    with writing() as store:
        row = rows.delete(store, rows.named(store, number))
        if forever:
            rows.purge(store, row)
    return row


def resolve(case: int, *, accept: bool) -> Preference:
    with writing() as store:
        return rows.named(store, selfmod.resolve(store, case, accept=accept).row)


def undo(change: int | None = None) -> list[ProfileChange]:
    with writing() as store:
        return edits.undo(store, change)


def _switch(key: str, value: str | None, action: str, thread: str, *, overrides_caller: bool) -> Switches:
    """With `overrides_caller`, a global wish holds in the calling thread too, whatever was set for it."""
    caller = calling_thread()
    with writing() as store:
        edits.set_switch(store, key, value, thread, action)
        if overrides_caller and caller and caller != thread:
            edits.set_switch(store, key, None, caller, action)
        switches = store.switches(thread)
    return Switches("disabled" not in switches, switches.get("mode"), thread)


def disable(*, only_this_thread: bool) -> Switches:
    return _switch("disabled", "1", "disable", thread_meant(only_this_thread), overrides_caller=False)


def enable(*, only_this_thread: bool) -> Switches:
    thread = thread_meant(only_this_thread)
    with deliveries.current() as store:
        if thread and "disabled" in store.switches():
            raise CockpitError("Calibration is off everywhere; leave out --session-only.")
    return _switch("disabled", None, "enable", thread, overrides_caller=True)


def set_mode(level: str, *, only_this_thread: bool) -> Switches:
    if level.lower() not in (*edits.MODES, "none"):
        raise CockpitError(f"The level is novice, expert or none, not {level}.")
    mode = None if level.lower() == "none" else level.lower()
    return _switch("mode", mode, "mode", thread_meant(only_this_thread), overrides_caller=True)
