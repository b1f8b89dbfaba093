"""This is the log of what was delivered to whom, and of the verdicts on it."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove
from cockpit.base.files.paths import listing
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Count, Number, Time
from cockpit.features.calibration import phrasings, places, rows
from cockpit.features.calibration.matching import PreferenceMatch
from cockpit.features.calibration.records import OUTCOMES, Delivery, Metric, Preference
from cockpit.features.calibration.store import Store, exists, reading, writing

_PROMPT = 500


class _Spooled(TypedDict):
    thread: str
    turn: Count
    at: Time
    prompt: str
    rows: dict[str, Number | None]
    """This holds each preference's score, by its `uid`."""


def spool(thread: str, turn: int, at: float, prompt: str, matches: Sequence[PreferenceMatch]) -> None:
    """Write a file for each prompt, so that no number of threads can get in each other's way."""
    scores = {match.row.uid: match.score for match in matches}
    record = _Spooled(
        thread=thread, turn=turn, at=at, prompt=mask(prompt[: 2 * _PROMPT], quick=True)[:_PROMPT], rows=scores
    )
    state_file.create(os.path.join(places.spool_folder(), f"{at:.3f}-{os.urandom(8).hex()}.json"), record)


def _spooled() -> list[str]:
    return [name for name in listing(places.spool_folder()) if name.endswith(".json")]


def log(store: Store, delivery: Delivery) -> None:
    store.insert(delivery)
    store.run("UPDATE rows SET delivered = delivered + 1 WHERE id = ?", delivery.row)
    store.insert(Metric("calibration_row_delivered", delivery.at, delivery.thread, str(delivery.row)))


def _take(store: Store, name: str) -> bool:
    """Take one spooled file into the store. Return False if it is damaged, or names a row that is lost."""
    record = state_file.load(os.path.join(places.spool_folder(), name), _Spooled, lean=True)
    whole = bool(record)
    for uid, score in record.get("rows", {}).items():
        found, key = store.all(Preference, "uid = ?", uid), f"{name}:{uid}"
        whole = whole and bool(found)
        if found and not store.all(Delivery, "uid = ?", key):
            thread, at, turn, prompt = record["thread"], record["at"], record["turn"], record["prompt"]
            log(store, Delivery(found[0].id, thread, at, key, turn, score, prompt))
    return whole


def drain() -> None:
    """Move the spool into the store. Taking a file twice, after a kill, counts it once."""
    if not (_spooled() and exists()):
        return
    with writing() as store:
        taken = {os.path.join(places.spool_folder(), name): _take(store, name) for name in _spooled()}
    for path, whole in taken.items():
        with contextlib.suppress(OSError):
            if whole:
                remove(path)
            else:
                os.replace(path, f"{path}.damaged")


@contextlib.contextmanager
def current() -> Iterator[Store]:
    """Open the store for reading, with every delivery so far in it."""
    drain()
    with reading() as store:
        yield store


def judge(store: Store, delivery: Delivery, outcome: str, evidence: str) -> bool:
    """Record a delivery's verdict. Return False if it had one already."""
    sql = "UPDATE deliveries SET outcome = ?, evidence = ? WHERE uid = ? AND outcome IS NULL"
    if outcome not in OUTCOMES or not store.run(sql, outcome, evidence[:_PROMPT], delivery.uid).rowcount:
        return False
    store.run(f"UPDATE rows SET {outcome} = {outcome} + 1 WHERE id = ?", delivery.row)
    store.count(f"calibration_row_{outcome}", delivery.thread, delivery.row)
    if outcome == "followed":
        phrasings.learn(store, rows.get(store, delivery.row), delivery.prompt)
    return True
