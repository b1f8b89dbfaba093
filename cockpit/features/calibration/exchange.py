"""This module exports the store as JSON, and merges such a file, or another tool's database, into it."""

import json
import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from cockpit.base.files.errors import FileError
from cockpit.base.files.text import Document
from cockpit.features.calibration import edits, phrasings, rows
from cockpit.features.calibration.records import (
    SOURCES,
    Delivery,
    DoubtfulCase,
    Metric,
    Preference,
    ProfileChange,
    Progress,
)
from cockpit.features.calibration.store import Store


class Phrasing(msgspec.Struct, frozen=True):
    row: int
    text: str
    kind: Literal["given", "learned"] = "given"


class Switch(msgspec.Struct, frozen=True):
    thread: str
    key: str
    value: str


class Archive(msgspec.Struct):
    """Embeddings are left out: they belong to one model, and are made again after an import."""

    rows: list[Preference]
    format: Literal["cockpit-calibration"] = "cockpit-calibration"
    version: Literal[1] = 1
    phrasings: list[Phrasing] = []
    deliveries: list[Delivery] = []
    reviews: list[DoubtfulCase] = []
    history: list[ProfileChange] = []
    metrics: list[Metric] = []
    progress: list[Progress] = []
    switches: list[Switch] = []


def export(store: Store) -> bytes:
    archive = Archive(
        store.all(Preference),
        phrasings=[Phrasing(*one) for one in store.run("SELECT row, text, kind FROM phrasings ORDER BY id")],
        deliveries=store.all(Delivery),
        reviews=store.all(DoubtfulCase),
        history=store.all(ProfileChange),
        metrics=store.all(Metric),
        progress=store.all(Progress),
        switches=[Switch(*one) for one in store.run("SELECT thread, key, value FROM switches")],
    )
    return msgspec.json.format(msgspec.json.encode(archive), indent=2) + b"\n"


def read_archive(path: Path) -> Archive:
    try:
        text = Document.from_bytes(path, path.read_bytes()).raw
        archive = msgspec.json.decode(text.encode(errors="replace"), type=Archive)
        for entry in archive.history:
            for changed in (entry.before, entry.after):
                values = msgspec.json.decode(changed, type=dict[str, str | float | bool | None])
                msgspec.convert(
                    {"content": "", "source": "", "confidence": 0} | values, Preference, strict=False
                )
    except OSError as error:
        raise FileError(path, error) from error
    except (msgspec.MsgspecError, RecursionError) as error:
        raise FileError(path, f"it is not an export that this Cockpit can read: {error}") from None
    return checked(path, archive)


def checked(path: Path, archive: Archive) -> Archive:
    """Check the archive. Rows that were written by hand need no ids."""
    spare = max((row.id for row in archive.rows), default=0)
    archive.rows = [row if row.id else replace(row, id=spare + n) for n, row in enumerate(archive.rows, 1)]
    if len({row.id for row in archive.rows}) < len(archive.rows):
        raise FileError(path, "two preferences have the same id")
    records: list[Any] = [*archive.rows, *archive.deliveries, *archive.reviews, *archive.progress]
    values = (getattr(one, name) for one in records for name in one.__slots__)
    if not all(0 <= value < 2**53 for value in values if isinstance(value, int)):
        raise FileError(path, "it holds a number that is negative or too large")
    times = [one.at for one in archive.deliveries] + [one.at for one in archive.history]
    times += [one.surfaced for one in archive.reviews]
    times += [time for row in archive.rows for time in (row.created, row.fresh_at)]
    if not all(0 <= time < 4e9 for time in times):
        raise FileError(path, "it holds a time that is not in epoch seconds")
    for row in archive.rows:
        if row.source not in SOURCES:
            raise FileError(path, f"preference {row.id}: {row.source!r} is not one of {', '.join(SOURCES)}")
        if not (row.content.strip() and 0 <= row.confidence <= 1 and math.isfinite(row.fresh_confidence)):
            raise FileError(path, f"preference {row.id} needs some text, and a confidence from 0 to 1")
    return archive


def _add_rows(store: Store, archive: Archive) -> tuple[dict[int, int], set[int]]:
    """Return each row's id here by its id there, and which of those ids are new here."""
    ids: dict[int, int] = {}
    new: set[int] = set()
    held = store.all(Preference)
    known = {row.uid: row.id for row in held} | {_sense(row): row.id for row in held}
    for row in archive.rows:
        if same := known.get(row.uid) or known.get(_sense(row)):
            ids[row.id] = same
            continue
        row = replace(row, uid=row.uid or os.urandom(12).hex(), created=row.created or store.now)
        row = row if row.fresh_at else replace(row, fresh_at=store.now, fresh_confidence=row.confidence)
        # An empty store keeps the numbers that the user knows.
        known[row.uid] = ids[row.id] = store.insert(replace(row, id=0 if held else row.id))
        new.add(row.id)
    return ids, new


def _sense(row: Preference) -> str:
    return json.dumps([rows.same_words(row.content), row.root, row.thread])


def _renumbered(changed: str, ids: dict[int, int]) -> str:
    values = json.loads(changed)
    return json.dumps({k: ids.get(v) if k == "superseded_by" else v for k, v in values.items()})


def merge(store: Store, archive: Archive, source: str) -> tuple[int, int]:
    """Add the rows that are not here yet, with their past. Returns how many were added and how many known."""
    is_empty = not store.run("SELECT 1 FROM rows UNION ALL SELECT 1 FROM history LIMIT 1").fetchone()
    ids, new = _add_rows(store, archive)
    for phrasing in (one for one in archive.phrasings if one.row in new):
        phrasings.attach(store, ids[phrasing.row], [phrasing.text], phrasing.kind)
    for delivery in (one for one in archive.deliveries if one.row in new):
        is_free = delivery.uid and not store.all(Delivery, "uid = ?", delivery.uid)
        uid = delivery.uid if is_free else os.urandom(12).hex()
        store.insert(replace(delivery, id=0, row=ids[delivery.row], uid=uid))
    for review in (one for one in archive.reviews if one.row in new and one.other in (None, *ids)):
        store.insert(replace(review, id=0, row=ids[review.row], other=ids.get(review.other or 0)))
    for entry in (one for one in archive.history if one.row in new or (is_empty and one.row is None)):
        before, after = _renumbered(entry.before, ids), _renumbered(entry.after, ids)
        store.insert(replace(entry, id=0, row=ids.get(entry.row or 0), before=before, after=after))
    told = {entry.row for entry in archive.history}
    for row in (row for row in archive.rows if row.id in new):
        store.run(
            "UPDATE rows SET superseded_by = ? WHERE id = ?", ids.get(row.superseded_by or 0), ids[row.id]
        )
        phrasings.index(store, replace(row, id=ids[row.id]))
        if row.id not in told:
            before, after = json.dumps({"state": "deleted"}), json.dumps({"state": row.state})
            store.insert(
                ProfileChange(store.now, rows.IMPORT, "add", ids[row.id], "", before, after, f"from {source}")
            )
    if is_empty and new:
        for metric in archive.metrics:
            store.insert(replace(metric, id=0))
    for progress in archive.progress:
        if not store.all(Progress, "thread = ?", progress.thread):
            store.insert(progress)
    keys = {edits.mute_key(there): edits.mute_key(here) for there, here in ids.items()}
    # A second import must not bring back a switch that the user has since cleared.
    if new or is_empty:
        for switch in archive.switches:
            key = switch.key if switch.key in ("mode", "disabled") else keys.get(switch.key)
            # Nor may it switch off, or change the mode of, a profile that is in use.
            if key and (switch.thread or is_empty):
                store.run("INSERT OR IGNORE INTO switches VALUES (?, ?, ?)", switch.thread, key, switch.value)
    return len(new), len(archive.rows) - len(new)
