"""These changes to the store take several steps: adding, muting, switching and undoing."""

import json
from collections.abc import Sequence
from typing import Any

from cockpit.base.files.errors import CockpitError
from cockpit.features.calibration import phrasings, rows
from cockpit.features.calibration.records import EVERYWHERE, SOURCES, Preference, ProfileChange
from cockpit.features.calibration.rows import USER
from cockpit.features.calibration.store import Store

MODES = {
    "expert": "The user is an expert: leave out the basics and keep explanations short.",
    "novice": "The user is new to this: give context, explain terms, and say why each step is needed.",
}


def _given(store: Store, row: Preference) -> str:
    return "\n".join(phrasings.of_row(store, row.id, phrasings.GIVEN))


def rephrase(store: Store, row: Preference, prompts: Sequence[str], action: str) -> None:
    before = _given(store, row)
    store.run("DELETE FROM phrasings WHERE row = ? AND kind = ?", row.id, phrasings.GIVEN)
    phrasings.attach(store, row.id, prompts)
    if (after := _given(store, row)) != before:
        phrasings.index(store, row)
        old, new = json.dumps({"phrasings": before}), json.dumps({"phrasings": after})
        store.insert(ProfileChange(store.now, USER, action, row.id, "", old, new))


def add(store: Store, draft: Preference, prompts: Sequence[str]) -> Preference:
    """Saying the same again adds no second row, but it does bring back one that was put away."""
    twin = rows.twin_of(store, draft)
    if twin is None:
        return rows.add(store, draft, prompts, USER)
    rephrase(store, twin, [*phrasings.of_row(store, twin.id, phrasings.GIVEN), *prompts], "add again")
    wanted: dict[str, Any] = {"keywords": draft.keywords or twin.keywords, "layer": draft.layer}
    if SOURCES[draft.source].confidence > twin.confidence:
        wanted |= {"source": draft.source, "confidence": SOURCES[draft.source].confidence}
    again = rows.change(store, twin, USER, "add again", state="live", superseded_by=None, **wanted)
    return rows.pin(store, again) if draft.pinned else again


def set_switch(store: Store, key: str, value: str | None, thread: str, action: str) -> bool:
    """Set a switch, or clear it with None. Return False if it was like that already."""
    before = _switch(store, key, thread)
    if before == value:
        return False
    store.run("DELETE FROM switches WHERE thread = ? AND key = ?", thread, key)
    if value is not None:
        store.run("INSERT INTO switches VALUES (?, ?, ?)", thread, key, value)
    old, new = json.dumps({key: before}), json.dumps({key: value})
    store.insert(ProfileChange(store.now, USER, action, None, thread, old, new))
    return True


def _switch(store: Store, key: str, thread: str) -> str | None:
    found = store.run("SELECT value FROM switches WHERE thread = ? AND key = ?", thread, key).fetchone()
    return str(found[0]) if found else None


def mute_key(row: int) -> str:
    return f"mute {row}"


def mute(store: Store, row: Preference, thread: str = EVERYWHERE) -> Preference:
    if row.state not in ("live", "muted"):
        raise CockpitError(f"Preference {row.id} is {row.state} already.")
    if thread:
        set_switch(store, mute_key(row.id), "1", thread, f"mute row {row.id}")
        return row
    return rows.change(store, row, USER, "mute", state="muted")


def unmute(store: Store, row: Preference, caller: str | None, *, only_there: bool = False) -> Preference:
    """Unmute a preference. This also brings back one that the rules archived."""
    if row.state in ("deleted", "superseded"):
        hint = f"`cockpit calibration --history {row.id}` shows the change to undo."
        raise CockpitError(f"Preference {row.id} is {row.state}, not muted. {hint}")
    if only_there and row.state != "live":
        raise CockpitError(f"Preference {row.id} is {row.state} everywhere; leave out --session-only.")
    if caller:
        set_switch(store, mute_key(row.id), None, caller, f"unmute row {row.id}")
    return rows.change(store, row, USER, "unmute", state="live")


def _reverse(store: Store, entry: ProfileChange) -> None:
    before, after, action = json.loads(entry.before), json.loads(entry.after), f"undo {entry.id}"
    row = None if entry.row is None else rows.named(store, entry.row)
    if row is None:
        now = {key: _switch(store, key, entry.thread) for key in after}
    else:
        now = {key: _given(store, row) if key == "phrasings" else getattr(row, key, None) for key in after}
    if now != after:
        raise CockpitError(f"That has changed again since change {entry.id}. Undo the later change first.")
    if row is None:
        for key, value in before.items():
            set_switch(store, key, value, entry.thread, action)
    elif "phrasings" in before:
        rephrase(store, row, str(before["phrasings"]).split("\n"), action)
    else:
        rows.change(
            store, row, USER, action, entry.action, **{k: before[k] for k in before.keys() & rows.CHANGEABLE}
        )
    store.run("UPDATE history SET undone = 1 WHERE id = ?", entry.id)


def undo(store: Store, number: int | None) -> list[ProfileChange]:
    """Reverse one entry of the history, or else all that the user's latest command did.

    A reversal is an entry too. Cases that the change had closed wait again.
    """
    if number is None:
        theirs = "actor IN (?, ?) AND NOT undone AND action NOT LIKE 'undo %'"
        latest = f"(SELECT at FROM history WHERE {theirs} ORDER BY id DESC LIMIT 1)"
        found = store.all(
            ProfileChange, f"{theirs} AND at = {latest} ORDER BY id DESC", *(USER, rows.IMPORT) * 2
        )
    else:
        found = store.all(ProfileChange, "id = ?", min(number, 2**62))
    if not found:
        raise CockpitError("There is nothing to undo." if number is None else f"There is no change {number}.")
    if found[0].undone:
        raise CockpitError(f"Change {found[0].id} is undone already.")
    for entry in found:
        _reverse(store, entry)
    for entry in (entry for entry in found if entry.actor == USER):
        sql = "UPDATE reviews SET resolved = NULL, resolution = '' WHERE resolved = ? AND ? IN (row, other)"
        store.run(sql, entry.at, entry.row)
    return found
