"""These rules keep the preferences in order, and queue the cases that they cannot decide for the user."""

from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.features.calibration import rows
from cockpit.features.calibration.records import SOURCES, DoubtfulCase, Preference, ProfileChange
from cockpit.features.calibration.rows import RULES, USER
from cockpit.features.calibration.store import Store

REPHRASE, PROMOTION, CONFLICT = "low-follow-rephrase", "promotion-candidate", "conflict"
_ARCHIVE_FROM, _JUDGE_FROM, _THREADS = 10, 5, 3
LOW_RATE = 0.2


def surface(store: Store, row: Preference, kind: str, detail: str, other: int | None = None) -> None:
    """A case that the user has answered comes back only after five more verdicts."""
    known = store.all(DoubtfulCase, "row = ? AND kind = ? AND other IS ?", row.id, kind, other)
    if not any(one.resolved is None or row.judged < one.judged + _JUDGE_FROM for one in known):
        store.insert(DoubtfulCase(row.id, kind, detail, store.now, row.judged, other))
        store.count("calibration_review_surfaced", detail=row.id)


def _decay(store: Store, row: Preference) -> None:
    """Decay counts from the confidence that a row started with, and in whole days, so that runs do not
    compound.
    """
    days, half_life = (store.now - row.fresh_at) // DAY, SOURCES[row.source].half_life
    confidence = round(row.fresh_confidence * 0.5 ** (days / half_life), 2) if days >= half_life else 1
    if not row.delivered and confidence < row.confidence:
        rows.change(store, row, RULES, "decay", f"never delivered in {days:.0f} days", confidence=confidence)


def _judge(store: Store, row: Preference) -> None:
    """Only deliveries with a verdict count. The rest are mostly in threads too short to analyse."""
    judged, followed = row.since_fresh
    doubts = []
    rate, record = followed / max(judged, 1), f"followed {followed} of {judged} times"
    if judged >= _ARCHIVE_FROM and rate < LOW_RATE:
        rows.change(store, row, RULES, "archive", record, state="archived")
        return
    if judged >= _JUDGE_FROM:
        sql = "SELECT count(DISTINCT thread) FROM deliveries WHERE row = ? AND outcome = 'followed'"
        (threads,) = store.run(sql, row.id).fetchone()
        if not row.pinned and threads >= _THREADS and rate >= 0.8:
            rows.pin(store, row, RULES, "promote", f"{record}, in {threads} threads")
        elif not row.pinned and threads >= _THREADS and rate >= 0.5:
            doubts.append(PROMOTION)
        if 0.4 <= rate <= 0.6:
            doubts.append(REPHRASE)
    for kind in (REPHRASE, PROMOTION):
        if kind in doubts:
            surface(store, row, kind, record)
        elif judged:
            sql = "UPDATE reviews SET resolved = ?, resolution = 'outdated' WHERE row = ? AND kind = ?"
            store.run(f"{sql} AND resolved IS NULL", store.now, row.id, kind)


def apply_rules(store: Store) -> tuple[list[ProfileChange], list[DoubtfulCase]]:
    """Apply the rules, and return what changed and what was queued. A second run finds nothing more to do."""
    last_change, (last_review,) = store.last_change(), store.run("SELECT max(id) FROM reviews").fetchone()
    for row in store.all(Preference, "state = 'live'"):
        if row.judged:
            _judge(store, row)
        else:
            _decay(store, row)
    return store.all(ProfileChange, "id > ?", last_change), store.all(
        DoubtfulCase, "id > ?", last_review or 0
    )


def waiting(store: Store) -> list[DoubtfulCase]:
    return store.all(DoubtfulCase, "resolved IS NULL ORDER BY id")


def resolve(store: Store, number: int, *, accept: bool) -> DoubtfulCase:
    """Accepting pins a candidate, or lets a proposed row replace the one that it conflicts with."""
    review = next((one for one in waiting(store) if one.id == number), None)
    if review is None:
        raise CockpitError(f"No case {number} waits. `cockpit calibration --review` lists those that do.")
    row, resolution = rows.get(store, review.row), "accepted" if accept else "dismissed"
    if accept and review.kind == PROMOTION:
        rows.pin(store, row, USER, "promote", review.detail)
    elif review.other is not None:
        state = "live" if accept else "archived"
        newer = rows.change(store, rows.get(store, review.other), USER, resolution[:-2], state=state)
        if accept and row.state == "live":
            rows.supersede(store, row, newer, USER)
    elif accept:
        raise CockpitError(
            f"This one needs your wording: `cockpit calibration edit {row.id} --content TEXT`."
        )
    else:
        store.insert(ProfileChange(store.now, USER, "dismiss", row.id, reason=review.kind))
    store.run("UPDATE reviews SET resolved = ?, resolution = ? WHERE id = ?", store.now, resolution, number)
    return review
