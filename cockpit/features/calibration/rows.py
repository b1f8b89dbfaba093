"""This module adds and changes rows. Every change goes into the history, with what it takes to reverse it."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from cockpit.base.files.atomic import remove
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.boundary import insist_on_own, may_see, own_root
from cockpit.base.workspace.checkouts import in_main_checkout
from cockpit.base.workspace.root import root_around, stands_alone
from cockpit.base.workspace.stays import root_today
from cockpit.features.calibration import phrasings
from cockpit.features.calibration.records import PINNED_CONFIDENCE, Preference, ProfileChange
from cockpit.features.calibration.store import Store, copy_path

USER, ANALYSER, RULES, IMPORT = "user", "analyser", "rules", "import"
CHANGEABLE = (
    "content",
    "keywords",
    "source",
    "confidence",
    "pinned",
    "layer",
    "state",
    "superseded_by",
    "root",
)
LONGEST = 2000
_TOLD_AS = {"archived": "calibration_row_archived", "superseded": "calibration_row_superseded"}


def get(store: Store, number: int) -> Preference:
    found = store.all(Preference, "id = ?", number) if abs(number) < 2**63 else []
    if not found:
        raise CockpitError(
            f"There is no preference {number}. `cockpit calibration --show-profile` lists them."
        )
    return found[0]


def named(store: Store, number: int) -> Preference:
    """This gets a preference whose number was given in a command."""
    row = get(store, number)
    if not may_show(row):
        insist_on_own()
    return row


def holds_in(root: str, created: float, here: str) -> bool:
    """This tells whether a preference that was made for `root` at that time holds in the folder `here`.

    It follows its workspace through a move, and stays out of any other workspace inside that folder.
    """
    if not root:
        return True
    today, workspace = root_today(root, created), root_around(here)
    if not (today and (is_inside(here, today) or is_inside(in_main_checkout(here), today))):
        return False
    return is_inside(today, workspace) or not stands_alone(workspace)


def applies(row: Preference, here: str, caller: str = "") -> bool:
    return row.thread in ("", caller) and holds_in(row.root, row.created, here)


def may_show(row: Preference) -> bool:
    """A thread is shown no preference of another workspace's."""
    today = root_today(row.root, row.created)
    return not (row.root and own_root()) or bool(today and may_see(root_around(today)))


def checked(content: str) -> str:
    text = " ".join(content.split())
    if not text or len(text) > LONGEST:
        raise CockpitError(f"A preference needs some text, of at most {LONGEST:,} characters.")
    return text


def same_words(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def twin_of(store: Store, draft: Preference) -> Preference | None:
    """Return a row in any state that says just the same, in the same place."""
    wanted = same_words(draft.content)
    found = store.run("SELECT id, content FROM rows WHERE thread = ?", draft.thread).fetchall()
    same = (get(store, number) for number, text in found if same_words(text) == wanted)
    places = ((row, row.root and (root_today(row.root, row.created) or None)) for row in same)
    return next((row for row, root in places if root == draft.root), None)


def add(store: Store, draft: Preference, prompts: Iterable[str], actor: str, reason: str = "") -> Preference:
    row = replace(
        draft,
        content=checked(draft.content),
        uid=os.urandom(12).hex(),
        created=store.now,
        fresh_at=store.now,
        fresh_confidence=draft.confidence,
    )
    row = replace(row, id=store.insert(row))
    phrasings.attach(store, row.id, prompts)
    phrasings.index(store, row)
    before, after = json.dumps({"state": "deleted"}), json.dumps({"state": row.state})
    store.insert(ProfileChange(store.now, actor, "add", row.id, "", before, after, reason))
    store.count("calibration_row_written", row.origin, row.id)
    return row


def change(
    store: Store, row: Preference, actor: str, action: str, reason: str = "", **wanted: Any
) -> Preference:
    """Nothing is recorded if the row is like that already."""
    after = {name: wanted[name] for name in CHANGEABLE if wanted.get(name, old := getattr(row, name)) != old}
    if not after:
        return row
    before = {name: getattr(row, name) for name in after}
    store.insert(
        ProfileChange(store.now, actor, action, row.id, "", json.dumps(before), json.dumps(after), reason)
    )
    if event := "calibration_row_promoted" if action == "promote" else _TOLD_AS.get(after.get("state", "")):
        store.count(event, detail=row.id)
    if actor == USER:
        after |= {"fresh_at": store.now, "fresh_confidence": after.get("confidence", row.confidence)}
        after |= {"fresh_judged": row.judged, "fresh_followed": row.followed}
    columns = ", ".join(f"{name} = ?" for name in after)
    store.run(f"UPDATE rows SET {columns} WHERE id = ?", *after.values(), row.id)
    changed = replace(row, **after)
    if after.keys() & {"content", "keywords"}:
        phrasings.index(store, changed)
    if changed.state != "live" or actor == USER:
        sql = "UPDATE reviews SET resolved = ?, resolution = ? WHERE ? IN (row, other) AND resolved IS NULL"
        store.run(sql, store.now, action, row.id)
    return changed


def pin(
    store: Store, row: Preference, actor: str = USER, action: str = "pin", reason: str = ""
) -> Preference:
    confidence = row.confidence if row.pinned else PINNED_CONFIDENCE
    return change(store, row, actor, action, reason, pinned=True, confidence=confidence)


def unpin(store: Store, row: Preference) -> Preference:
    return change(store, row, USER, "unpin", pinned=False)


def delete(store: Store, row: Preference) -> Preference:
    return change(store, row, USER, "delete", state="deleted")


def make_global(store: Store, row: Preference) -> Preference:
    """Only the user can send a preference from one workspace to all the others."""
    insist_on_own()
    return change(store, row, USER, "make global", root="")


def reword(store: Store, row: Preference, content: str | None, keywords: str | None = None) -> Preference:
    wanted = {} if content is None else {"content": checked(content)}
    if keywords is not None:
        has_subject = keywords.strip() or phrasings.of_row(store, row.id)
        wanted |= {"keywords": keywords.strip(), "layer": "subject" if has_subject else "general"}
        return change(store, row, USER, "edit", pinned=row.pinned and not keywords.strip(), **wanted)
    return change(store, row, USER, "edit", **wanted)


def supersede(store: Store, old: Preference, new: Preference, actor: str) -> Preference:
    """A row for one project displaces a wider one in that project alone."""
    if new.root and not (old.root and is_inside(old.root, new.root)):
        reason = f"preference {new.id} takes its place in {new.root}"
        return change(store, old, actor, "override", reason, superseded_by=new.id)
    reason = f"preference {new.id} takes its place"
    return change(store, old, actor, "supersede", reason, state="superseded", superseded_by=new.id)


def purge(store: Store, row: Preference) -> None:
    """Remove every trace of the row. This alone cannot be reversed."""
    for table in ("phrasings", "vectors", "deliveries", "reviews", "history"):
        store.run(f"DELETE FROM {table} WHERE row = ?", row.id)
    store.run("DELETE FROM reviews WHERE other = ?", row.id)
    store.run("DELETE FROM words WHERE rowid = ?", row.id)
    store.run("INSERT INTO words(words) VALUES ('optimize')")
    store.run("DELETE FROM rows WHERE id = ?", row.id)
    remove(copy_path())
