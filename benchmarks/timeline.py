"""A timeline of 100,000 lines against the home screen."""

import json
import random
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks.app import moves_down
from benchmarks.figures import Figure
from benchmarks.rig import ALL_GAUGES, COUNTED, Rig, rigged, utc
from benchmarks.terminal import Terminal

LINES = 100_000
_SKILLS = ("review", "ship", "qa", "investigate", "plan-eng-review", "retro")


def _write_timeline(rig: Rig) -> None:
    """Two years of runs. Each has a branch of its own among the newest, so that a paint can be recognised."""
    chance, runs, now = random.Random(1), LINES // 2, time.time()
    path = rig.home / ".gstack/projects/work/timeline.jsonl"
    path.parent.mkdir(parents=True)
    with path.open("w") as log:
        for back in range(runs - 1, -1, -1):
            start, took = now - 1260 * (back + 1), chance.randint(20, 900)
            branch = f"run{back:05}" if back < 500 or back == runs - 1 else f"feat/{chance.randrange(200)}"
            row = {"skill": chance.choice(_SKILLS), "branch": branch, "session": f"{back}-{start:.0f}"}
            end = {"event": "completed", "outcome": "success", "duration_s": str(took)}
            for ts, more in ((start, {"event": "started"}), (start + took, end)):
                log.write(json.dumps(row | more | {"ts": utc(ts)}, separators=(",", ":")) + "\n")


def _open(app: Terminal, times: dict[str, list[float]]) -> None:
    times["home"].append(app.wait_for(*ALL_GAUGES))
    app.wait_for(COUNTED)
    app.rest(1)


def screens(options: Namespace) -> Iterator[Figure]:
    times: dict[str, list[float]] = defaultdict(list)
    with rigged(options.corpus) as rig:
        _write_timeline(rig)
        for _ in range(min(options.runs, 3)):
            with Terminal(rig, "cockpit") as app:
                _open(app, times)
                times["home keys"] += moves_down(app)
                times["first"].append(app.press("L", "run00020"))
                times["whole"].append(app.wait_for(r"1/5\d\d\d\d"))
                app.rest(0.5)
                app.press("j" * 40, "▸[^▸]{0,90}run00040")
                times["keys"] += [app.press("j", f"▸[^▸]{{0,90}}run{n:05}") for n in range(41, 55)]
                times["far"].append(app.press("G", r"5\d\d\d\d/5\d\d\d\d"))
            with Terminal(rig, "cockpit") as app:
                _open(app, times)
                times["first"].append(app.press("L", "run00020"))
                times["busy keys"].append(app.press("j", "▸[^▸]{0,90}run00001"))
    took = {name: median(seconds) for name, seconds in times.items()}
    start = "s", took["home"], "The home screen's start"
    move = "s", took["home keys"], "A move on the home screen"
    yield Figure("`L` to the first screen of entries", took["first"], *start, within=1)
    yield Figure("`L` to the whole log, with its chart", took["whole"], *start)
    yield Figure("Scroll a line", took["keys"], *move, within=1)
    yield Figure("`G` to the oldest entry", took["far"], *move)
    yield Figure("Move a line while the log is being read", took["busy keys"], *move)
