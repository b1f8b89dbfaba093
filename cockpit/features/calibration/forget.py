"""Forgetting takes a thread's words out of the store. The preferences that were learned from them stay."""

from cockpit.features.calibration import deliveries, phrasings
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.store import exists, wipe_traces, writing


def forget_quotes(thread: str) -> None:
    if not exists():
        return
    deliveries.drain()
    with writing() as store:
        delivered = store.all(Delivery, "thread = ?", thread)
        rows = {row.id for row in store.all(Preference, "origin = ?", thread)} | {
            one.row for one in delivered
        }
        for one in delivered:
            phrasings.unlearn(store, one.row, one.prompt)
        store.run("UPDATE deliveries SET prompt = '', evidence = '' WHERE thread = ?", thread)
        store.run("UPDATE rows SET quote = '' WHERE origin = ?", thread)
        for number in rows:
            for row in store.all(Preference, "id = ?", number):
                phrasings.index(store, row)
        store.run("INSERT INTO words(words) VALUES ('optimize')")
    wipe_traces()
