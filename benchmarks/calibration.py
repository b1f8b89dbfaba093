"""Calibration: what its prompt hook costs, and how well it finds the right row."""

import json
import os
import sqlite3
import sys
import uuid
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks import calibration_retrieval
from benchmarks.figures import Figure, Invalid
from benchmarks.rig import Rig, own_home, rigged
from cockpit.base.search.model import Model, weights_in
from cockpit.features.calibration import deliveries, meaning, places, rows
from cockpit.features.calibration.records import Delivery, Preference
from cockpit.features.calibration.store import writing

ROWS, THREADS = 2000, 15
_PROMPT = "the cart total shows NaN after removing the last item, can you debug that and fix the bug"
_BARE = """
import sys, numpy, onnxruntime, tokenizers
ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[1]).encode(sys.argv[3]).ids], dtype=numpy.int64)
given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
onnxruntime.InferenceSession(sys.argv[2], providers=["CPUExecutionProvider"]).run(None, given)[0].mean(axis=1)
"""


def _fill(folder: Path) -> None:
    """The labelled rows over and over, each with its 13 vectors. They are embedded once and then copied."""
    specs = calibration_retrieval.read("rows")
    calibration_retrieval.fill(specs)
    meaning.backfill(Model(folder))
    with writing() as store:
        for number, spec in enumerate(islice(cycle(specs), ROWS - len(specs))):
            draft = Preference(
                f"{spec['content']} ({number})", "correction", 0.6, keywords=", ".join(spec["keywords"])
            )
            row = rows.add(store, draft, [*spec["phrasings"], *spec["examples"]], rows.ANALYSER)
            sql = "INSERT INTO vectors SELECT ?, model, count, packed FROM vectors WHERE row = ?"
            store.run(sql, row.id, number % len(specs) + 1)


def _prompt(rig: Rig, *, told: bool = True) -> float:
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4()), "prompt": _PROMPT}
    seconds, said = rig.timed("cockpit-hook", "event", data=json.dumps(event).encode())
    if said.count(b"- [") != 5 * told:
        raise Invalid(f"the thread was told: {said!r}")
    return seconds


def _at_once(rig: Rig, *, told: bool) -> float:
    with ThreadPoolExecutor(THREADS) as pool:
        return max(pool.map(lambda _: _prompt(rig, told=told), range(THREADS)))


def hook(options: Namespace) -> Iterator[Figure]:
    if not options.model:
        return
    bare = [
        sys.executable,
        "-c",
        _BARE,
        str(options.model / "tokenizer.json"),
        str(weights_in(options.model)),
        _PROMPT,
    ]
    with rigged(options.corpus) as rig, mock.patch.dict(os.environ, rig.env, clear=True):
        rig.configure(f"[recall]\nmodel = {json.dumps(str(options.model))}")
        _fill(options.model)
        pairs = [(_prompt(rig), rig.timed(*bare)[0]) for _ in range(2 * options.runs)]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield Figure(
            f"The prompt hook, {ROWS:,} rows", ours, "s", theirs, "Loading the model and embedding", 1.5
        )

        with writing():
            yield Figure(
                f"The slowest of {THREADS} at once, while a writer holds the store", _at_once(rig, told=True)
            )
        with deliveries.current() as store:
            lost = 5 * (len(pairs) + THREADS) - len(store.all(Delivery))
        yield Figure("Deliveries that were not recorded", lost, "", at_most=0)
        with closing(sqlite3.connect(places.store_path(), isolation_level=None)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
            yield Figure("The same, with the store locked against readers", _at_once(rig, told=False))
        Path(places.store_path()).write_bytes(b"corrupt" * 1000)
        yield Figure("The same, with a corrupt store", _at_once(rig, told=False))


def retrieval(options: Namespace) -> Iterator[Figure]:
    if not options.model:
        return
    with own_home():
        measured = {name: rates[1] for name, rates in calibration_retrieval.measure(Model(options.model))}
        by_hand = dict(calibration_retrieval.by_hand(Model(options.model)))
    for name, (found, alarms) in measured.items():
        ours = name == "**Cockpit**"
        yield Figure(f"{name}: found", 100 * found, "%", at_least=60 if ours else None)
        yield Figure("… false alarms", 100 * alarms, "%", at_most=10 if ours else None)
    for name, (found, alarms) in by_hand.items():
        least, most = (40, 14) if name == "As typed" else (80, 10)
        yield Figure(f"Added by hand. {name}: found", 100 * found, "%", at_least=least)
        yield Figure("… false alarms", 100 * alarms, "%", at_most=most)
