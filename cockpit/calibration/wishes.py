"""What the user asks of calibration, from the command line, a skill or the Profile page."""

import json
from collections.abc import Sequence

from cockpit.calibration import phrasings, rows
from cockpit.calibration.records import EVERYWHERE, Change, Row
from cockpit.calibration.rows import USER
from cockpit.calibration.store import Store
from cockpit.files.errors import CockpitError

MODES = {
    "expert": "The user is an expert: leave out the basics and keep explanations short.",
    "novice": "The user is new to this: give context, explain terms, and say why each step is needed.",
}


def add(store: Store, draft: Row, prompts: Sequence[str]) -> Row:
    """Saying the same again adds no second row, but it does bring back one that was put away."""
    twin = rows.twin_of(store, draft)
    if twin is None:
        return rows.add(store, draft, prompts, USER)
    phrasings.attach(store, twin.id, prompts)
    phrasings.index(store, twin)
    wanted = {"keywords": draft.keywords or twin.keywords, "layer": draft.layer}
    again = rows.change(store, twin, USER, "add again", state="live", superseded_by=None, **wanted)
    return rows.pin(store, again) if draft.pinned else again


def set_switch(store: Store, key: str, value: str | None, thread: str, action: str) -> bool:
    """None clears it. False if it was like that already."""
    before = _switch(store, key, thread)
    if before == value:
        return False
    store.run("DELETE FROM switches WHERE thread = ? AND key = ?", thread, key)
    if value is not None:
        store.run("INSERT INTO switches VALUES (?, ?, ?)", thread, key, value)
    old, new = json.dumps({key: before}), json.dumps({key: value})
    store.insert(Change(store.now, USER, action, None, thread, old, new))
    return True


def _switch(store: Store, key: str, thread: str) -> str | None:
    found = store.run("SELECT value FROM switches WHERE thread = ? AND key = ?", thread, key).fetchone()
    return str(found[0]) if found else None


def mute_key(row: int) -> str:
    return f"mute {row}"


def mute(store: Store, row: Row, thread: str = EVERYWHERE) -> Row:
    if row.state not in ("live", "muted"):
        raise CockpitError(f"Row {row.id} is {row.state} already.")
    if thread:
        set_switch(store, mute_key(row.id), "1", thread, f"mute row {row.id}")
        return row
    return rows.change(store, row, USER, "mute", state="muted")


def unmute(store: Store, row: Row, caller: str | None, *, only_there: bool = False) -> Row:
    """This also brings back a row that the rules archived."""
    if row.state in ("deleted", "superseded"):
        hint = f"`cockpit calibration --history {row.id}` shows the change to undo."
        raise CockpitError(f"Row {row.id} is {row.state}, not muted. {hint}")
    if only_there and row.state != "live":
        raise CockpitError(f"Row {row.id} is {row.state} everywhere; leave out --session-only.")
    if caller:
        set_switch(store, mute_key(row.id), None, caller, f"unmute row {row.id}")
    return rows.change(store, row, USER, "unmute", state="live")


def undo(store: Store, number: int | None) -> Change:
    """Reverse one entry of the history; by default the user's latest. The reversal is an entry too."""
    if number is None:
        found = store.all(
            Change, "actor = ? AND NOT undone AND action NOT LIKE 'undo %' ORDER BY id DESC", USER
        )
    else:
        found = store.all(Change, "id = ?", min(number, 2**62))
    if not found:
        raise CockpitError("There is nothing to undo." if number is None else f"There is no change {number}.")
    entry = found[0]
    before, after, action = json.loads(entry.before), json.loads(entry.after), f"undo {entry.id}"
    if entry.undone or not before:
        raise CockpitError(f"Change {entry.id} {'is undone already' if before else 'changed nothing'}.")
    row = None if entry.row is None else rows.get(store, entry.row)
    now = {key: getattr(row, key, None) if row else _switch(store, key, entry.thread) for key in after}
    if now != after:
        raise CockpitError(f"That has changed again since change {entry.id}. Undo the later change first.")
    if row:
        rows.change(store, row, USER, action, entry.action, **before)
    else:
        for key, value in before.items():
            set_switch(store, key, value, entry.thread, action)
    store.run("UPDATE history SET undone = 1 WHERE id = ?", entry.id)
    return entry
