"""Ten times the usual size: 150 sessions, 5 GB of transcripts and 100,000 log lines."""

import contextlib
import json
import re
import shutil
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from benchmarks.commands import DISPATCH, START, STATUS_LINE, STOP, TOTALS, hook
from benchmarks.corpus import enlarge
from benchmarks.figures import Figure, Invalid
from benchmarks.rig import COUNTED, SESSIONS, Rig, rigged
from benchmarks.terminal import Terminal

_MEMORY = 150
_AT_MOST_TWICE = ("Counts, cached", "The Usage page, cached", "The Fan-out page, cached", "`status`, cached")
# The Usage page reads again after a change, but not more often than every ten seconds.
_READINGS, _BETWEEN_READINGS = 2, 11
_ROWS_IN_SIGHT = 32
_USUAL = "The usual size"
_PAGES = {
    "Usage": ("U", "All sessions"),
    "Fan-out": ("UF", r"Today To-do.*Stream\d+ [^\n]*\d+/20 "),
    "Banks": ("LB", r"1/300"),
}


def _high_water(pid: int) -> int:
    """Linux's own record of the peak, which can fall between two samples; 0 elsewhere."""
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


class Peak:
    """The most that a process and its helpers held at once, in MB. Shared pages count for each of them."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._process, self._done = psutil.Process(pid), threading.Event()
        self._thread = threading.Thread(target=self._sample)

    def __enter__(self) -> "Peak":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _sample(self) -> None:
        children: list[psutil.Process] = []
        while not self._done.wait(0.05):
            with contextlib.suppress(psutil.Error):
                # A child counts from its second sample: until it has loaded its program, it is its parent.
                earlier, children = children, self._process.children(recursive=True)
                family = [self._process, *(child for child in children if child in earlier)]
                held = sum(process.memory_info().rss for process in family)
                self.megabytes = max(self.megabytes, held / 1e6, _high_water(self._process.pid) / 1e6)


def _first_screens(usual: Rig, large: Rig, runs: int) -> Iterator[Figure]:
    first: dict[Rig, list[float]] = {usual: [], large: []}
    whole: dict[Rig, list[float]] = {usual: [], large: []}
    for rig in [usual, large] * runs:
        rig.forget()
        in_sight = [rf"Stream{index:02} [^\n%]*%" for index in range(min(rig.sessions, _ROWS_IN_SIGHT))]
        with Terminal(rig, "cockpit") as app:
            first[rig].append(app.wait_for(*in_sight))
            whole[rig].append(app.wait_for(f"CLOSED {rig.sessions}"))
    for what, times, within in (("First screen", first, 1.3), ("Every row, and the alerts", whole, None)):
        yield Figure(f"{what}, no cache", median(times[large]), "s", median(times[usual]), _USUAL, within)


def _tour(rig: Rig) -> Iterator[tuple[str, float, str]]:
    """The counts, then the pages that read the most, in one run of the app."""
    rig.forget()
    for cache in ("no cache", "cached"):
        with Terminal(rig, "cockpit") as app, Peak(app.process.pid) as peak:
            yield f"Counts, {cache}", app.wait_for(COUNTED), "s"
            app.rest(1)
            yield f"Peak memory until then, {cache}", peak.megabytes, "MB"
            for name, (key, sign) in _PAGES.items():
                yield f"The {name} page, {cache}", app.press(key, sign), "s"
                app.rest(1)
            if cache == "cached" and rig.sessions > SESSIONS:
                app.press(*_PAGES["Usage"])
                for _ in range(_READINGS):
                    rig.session(2).touch()
                    app.rest(_BETWEEN_READINGS)
            yield f"Peak memory after those pages, {cache}", peak.megabytes, "MB"


def _commands(rig: Rig) -> Iterator[tuple[str, float, str]]:
    rig.forget()
    for words in (["usage", "--all"], ["status"]):
        for cache in ("no cache", "cached"):
            start, command = time.perf_counter(), ["cockpit", *words, "--json"]
            process = subprocess.Popen(command, env=rig.env, cwd=rig.root, stdout=subprocess.PIPE)
            with Peak(process.pid) as peak:
                report = json.loads(process.communicate()[0])
                seconds = time.perf_counter() - start
            if words == ["status"]:
                if sum(bool(row["unbanked"]) for row in report["sessions"]) != rig.sessions:
                    raise Invalid("`status` does not show unbanked work in every session")
            else:
                rig.check_totals(report["totals"], TOTALS)
            yield f"`{' '.join(words)}`, {cache}", seconds, "s"
            yield f"Peak memory of `{words[0]}`, {cache}", peak.megabytes, "MB"


def ten_times(options: Namespace) -> Iterator[Figure]:
    if not options.large:
        return
    enlarge(options.corpus, options.large)
    with rigged(options.corpus) as usual, rigged(options.large, 10) as large:
        yield from _first_screens(usual, large, options.runs * 2)
        for measure in (_tour, _commands):
            baselines = [value for _, value, _ in measure(usual)]
            for (what, value, unit), baseline in zip(measure(large), baselines, strict=True):
                within = 2 if what in _AT_MOST_TWICE else None
                yield Figure(
                    what, value, unit, baseline, _USUAL, within, at_most=_MEMORY if unit == "MB" else None
                )
        hooks = {"Stop hook": STOP, "SessionStart hook": START, "Hook before a subagent": DISPATCH}
        for name, fields in (hooks | {"Status line, on the 700 MB transcript": STATUS_LINE}).items():
            pairs = [(hook(large, fields, run), hook(usual, fields, run)) for run in range(5)]
            ours, baseline = map(median, zip(*pairs, strict=True))
            yield Figure(name, ours, "s", baseline, _USUAL, 1.5)


def conversations(options: Namespace) -> Iterator[Figure]:
    """One word is in nearly everything that was said, and the other in nothing."""
    if not (options.large and shutil.which("rg")):
        return
    enlarge(options.corpus, options.large)
    with rigged(options.large, 10) as rig:
        yield Figure("The first `recall`, with no cache", rig.timed("cockpit", "recall", "budget")[0])
        for kind, word in (("common", "budget"), ("missing", "zebrawood")):
            ours, theirs = [], []
            for _ in range(min(options.runs, 3)):
                seconds, output = rig.timed("cockpit", "recall", word, "--json")
                if any(hit["thread"] for hit in json.loads(output)["results"]) != (kind == "common"):
                    raise Invalid(f"the results for {word} are wrong")
                ours.append(seconds)
                theirs.append(rig.timed("rg", "-c", "--stats", word, str(options.large), may_fail=True)[0])
            yield Figure(f"`recall` of a {kind} word", median(ours), "s", median(theirs), "`rg -c`", 0.25)
