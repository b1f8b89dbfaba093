"""The home screen's conversation: selecting a row, a new block, and fifteen busy threads."""

import itertools
import random
import re
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import median

import psutil

from benchmarks.app import KEY_TO_PAINT
from benchmarks.figures import Figure
from benchmarks.rig import COUNTED, SESSIONS, Rig, rigged
from benchmarks.terminal import Terminal
from cockpit.agents.claude.sample import Transcript

_HUGE, _BUSY_FOR = 100_000_000, 30
_IDS = re.compile(rb'[uU]uid": ?"|toolu_')
"""Each copy of a transcript gets ids of its own."""
_ANSWER = "The **totals** now match, in `orders.py`:\n\n- Refunds count once.\n- Postage is left out."


def _busy_threads(rig: Rig, options: Namespace) -> list[Transcript]:
    """Each session gets a running thread, which begins as a copy of a transcript. The last has 100 MB."""
    models = sorted((options.real or options.corpus).glob("projects/*/*.jsonl"))
    rig.configure('[paths]\nclaude = ["~/busy"]\n')
    (rig.home / "busy/sessions").mkdir(parents=True)
    threads = [Transcript(rig.home / "busy", rig.root) for _ in range(SESSIONS)]
    for index, (thread, model) in enumerate(zip(threads, models, strict=False)):
        thread.prompt(time.time() - 60, "Begin")
        rows = model.read_bytes().rstrip() + b"\n"
        with thread.path.open("ab") as file:
            for copy in range(1 + _HUGE // len(rows) if thread is threads[-1] else 1):
                file.write(_IDS.sub(rb"\g<0>%d-" % copy, rows))
        thread.reply(time.time(), f"Ending{index:02}")
        thread.register(time.time(), "busy")
        rig.write_session(index, thread.id)
    return threads


def _work(app: Terminal, threads: list[Transcript]) -> None:
    """Every thread adds a block each second: a command with 4 KB of output, or else an answer."""
    for turn, thread in itertools.product(range(_BUSY_FOR), threads):
        if turn % 3:
            call = thread.ask(time.time(), "Bash", {"command": f"pytest -k case{turn}"})
            thread.result(time.time(), call, "test_orders.py passed\n" * 190)
        else:
            thread.reply(time.time(), _ANSWER)
        app.rest(1 / len(threads))


def home(options: Namespace) -> Iterator[Figure]:
    with rigged(options.corpus) as rig:
        threads = _busy_threads(rig, options)
        with Terminal(rig, "cockpit") as app:
            app.wait_for(COUNTED)
            app.rest(3)
            *usual, huge = [app.press("j", f"Ending{index:02}") for index in range(1, SESSIONS)]
            yield Figure("Select a row, to its conversation", median(usual), at_most=KEY_TO_PAINT)
            yield Figure("The same, for 100 MB that were never shown", huge, at_most=0.1)
            app.press("g", "Ending00")
            blocks, chance = [], random.Random(1)
            for run in range(options.runs * 3):
                app.rest(chance.uniform(0.3, 0.5))
                threads[0].reply(time.time(), f"Fresh{run:02}")
                blocks.append(app.wait_for(f"Fresh{run:02}"))
            yield Figure(f"A new block on screen, the slowest of {len(blocks)}", max(blocks), at_most=0.3)
            began, before = time.perf_counter(), app.cpu()
            _work(app, threads)
            share = 100 * (app.cpu() - before) / (time.perf_counter() - began)
            yield Figure("15 busy threads, each adding a block a second", share, "% of a core", at_most=5)
            held = psutil.Process(app.process.pid).memory_info().rss / 1e6
            yield Figure("Memory after that", held, "MB", at_most=120)
