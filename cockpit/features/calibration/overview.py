"""This module reports the preferences, for the commands and for the Preferences page."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from cockpit.base.files.dates import iso
from cockpit.base.search import model
from cockpit.base.search.words import all_words
from cockpit.base.workspace.boundary import own_root
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.calibration import deliveries, rows, selfmod
from cockpit.features.calibration.records import (
    ENVELOPE_EVENT,
    EVENTS,
    Delivery,
    DoubtfulCase,
    Preference,
    ProfileChange,
)
from cockpit.features.calibration.store import Store

_FLAG_FROM = 5
_SHOWN = 5000


def is_flagged(row: Preference) -> bool:
    """Whether a preference is followed so seldom that the rules will archive it unless that changes."""
    judged, followed = row.since_fresh
    return row.state == "live" and judged >= _FLAG_FROM and followed / judged < 2 * selfmod.LOW_RATE


def listed(store: Store, subject: str = "", *, everything: bool = False) -> list[Preference]:
    """List the preferences, with the live ones first and the surest on top."""
    order = "ORDER BY state != 'live', pinned DESC, confidence DESC, id"
    found = list(filter(rows.may_show, store.all(Preference, f"? OR state = 'live' {order}", everything)))
    if not subject.strip():
        return found
    query = " ".join(f'"{word}"*' for word in all_words(subject)) or '""'
    about = {number for (number,) in store.run("SELECT rowid FROM words WHERE words MATCH ?", query)}
    return [row for row in found if row.id in about or subject.casefold() in row.content.casefold()]


@dataclass(frozen=True, slots=True)
class Summary:
    rows: int
    pinned: int
    deliveries: int
    follow_rate: float | None
    to_review: int
    flagged: int
    enabled: bool
    mode: str | None

    @classmethod
    def of(cls, store: Store, thread: str = "") -> "Summary":
        every, switches = store.all(Preference), store.switches(thread)
        live, judged = [row for row in every if row.state == "live"], sum(row.judged for row in every)
        return cls(
            len(live),
            sum(row.pinned for row in live),
            sum(row.delivered for row in every),
            sum(row.followed for row in every) / judged if judged else None,
            len(selfmod.waiting(store)),
            sum(map(is_flagged, live)),
            "disabled" not in switches,
            switches.get("mode"),
        )


def metric_counts(store: Store) -> dict[str, int]:
    counted = Counter(dict(store.run("SELECT event, count(*) FROM metrics GROUP BY event").fetchall()))
    return {event: counted[event] for event in (*EVENTS, ENVELOPE_EVENT)}


def change_words(entry: ProfileChange) -> str:
    before, after = json.loads(entry.before), json.loads(entry.after)
    shown = [name for name in after if name in ("content", "keywords", "confidence", "mode")]
    parts = [
        entry.reason,
        *(f"{name}: {before.get(name) or 'none'} → {after[name] or 'none'}" for name in shown),
    ]
    if entry.thread:
        parts.append(f"only in thread {entry.thread[:8]}")
    if entry.undone:
        parts.append("undone")
    return "; ".join(filter(None, parts))


def quote_of(row: Preference) -> str:
    """A global preference may have been learned from another client's words, which no thread is shown."""
    return row.quote if row.root or not own_root() else ""


def history(store: Store, row: Preference | None) -> list[ProfileChange]:
    """This lists the changes to one preference or to all. A reason may quote another workspace's."""
    entries = store.all(ProfileChange, "? IN (0, row) ORDER BY id", row.id if row else 0)
    if not own_root():
        return entries
    shown = {None, *(one.id for one in listed(store, everything=True))}
    return [replace(entry, reason="") for entry in entries if entry.row in shown]


def cases(store: Store) -> list[tuple[DoubtfulCase, Preference]]:
    """This lists the cases that wait for the user, each with its preference."""
    shown = {row.id: row for row in listed(store, everything=True)}
    waiting = (case for case in selfmod.waiting(store) if case.row in shown)
    return [(case, shown[case.row]) for case in waiting if case.other in (None, *shown) or not own_root()]


def row_json(row: Preference) -> dict[str, Any]:
    same = ("id", "content", "source", "confidence", "pinned", "layer", "state", "superseded_by", "delivered")
    return {
        **{name: getattr(row, name) for name in (*same, "followed", "ignored", "corrected", "follow_rate")},
        **{name: getattr(row, name) or None for name in ("root", "thread", "origin", "dimension")},
        "quote": quote_of(row) or None,
        "keywords": [word.strip() for word in row.keywords.split(",") if word.strip()],
        "created": iso(row.created),
    }


def change_json(entry: ProfileChange) -> dict[str, Any]:
    return {
        **{name: getattr(entry, name) for name in ("id", "row", "actor", "action", "reason", "undone")},
        "ts": iso(entry.at),
        "thread": entry.thread or None,
        "before": json.loads(entry.before),
        "after": json.loads(entry.after),
    }


def review_json(review: DoubtfulCase, row: Preference) -> dict[str, Any]:
    same = {name: getattr(review, name) for name in ("id", "row", "kind", "detail", "other")}
    return same | {"content": row.content, "surfaced": iso(review.surfaced)}


def delivery_json(delivery: Delivery) -> dict[str, Any]:
    same = ("row", "thread", "turn", "similarity", "prompt", "outcome", "evidence")
    return {name: getattr(delivery, name) for name in same} | {"ts": iso(delivery.at)}


@dataclass(frozen=True, eq=False)
class Profile:
    """The profile is all that the Preferences page shows."""

    summary: Summary
    by_meaning: bool
    rows: dict[int, Preference]
    phrasings: dict[int, list[str]]
    reviews: list[DoubtfulCase]
    history: list[ProfileChange]
    deliveries: list[Delivery]
    """The newest delivery comes first."""

    @classmethod
    def read(cls, workspace: Workspace) -> "Profile":
        with deliveries.current() as store:
            prompts: dict[int, list[str]] = {}
            for row, text in store.run("SELECT row, text FROM phrasings ORDER BY id"):
                prompts.setdefault(row, []).append(text)
            return cls(
                Summary.of(store),
                model.has_extra() and model.model_folder(workspace) is not None,
                {row.id: row for row in listed(store, everything=True)},
                prompts,
                selfmod.waiting(store),
                store.all(ProfileChange, "1 ORDER BY id DESC LIMIT ?", _SHOWN)[::-1],
                store.all(Delivery, "1 ORDER BY at DESC, id LIMIT ?", _SHOWN),
            )
