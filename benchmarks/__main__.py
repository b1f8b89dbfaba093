"""Print every figure beside its baseline and its target. docs/figures.md gives the method.

Run it from a clone, with the Python of a normal installation: an editable one slows every start.
It needs a POSIX system, and exits with 1 if a target was missed.
"""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import (
    app,
    audit,
    calibration,
    commands,
    conversation,
    handoff,
    real,
    recall,
    reports,
    requests,
    routing,
    scale,
    soak,
    starting,
    streaming,
    timeline,
    web,
    workspaces,
)
from benchmarks.figures import HEAD, Figure, Invalid, refreshed

REPOSITORY = Path(__file__).resolve().parents[1]
# A part is given the options and yields figures; none if it lacks an option that it needs.
PARTS: dict[str, Callable[[argparse.Namespace], Iterator[Figure]]] = {
    "start": app.start_up,
    "use": app.in_use,
    "home": conversation.home,
    "triage": app.triage,
    "memory": app.memory_screen,
    "workspaces": workspaces.ten_at_once,
    "day": workspaces.one_day,
    "diff": workspaces.long_diff,
    "web": web.open_pages,
    "hooks": commands.hooks,
    "requests": requests.answering,
    "task": starting.task,
    "usage": commands.usage,
    "real": real.commands,
    "scale": scale.ten_times,
    "conversations": scale.conversations,
    "reports": reports.ten_times,
    "streaming": streaming.keys,
    "timeline": timeline.screens,
    "handoff-quality": handoff.quality,
    "handoff-speed": handoff.speed,
    "routing": routing.scores,
    "recall-quality": recall.quality,
    "recall-speed": recall.speed,
    "calibration-quality": calibration.retrieval,
    "calibration-speed": calibration.hook,
    "audit": audit.quality,
    "soak": soak.soak,
}


def _path(text: str) -> Path:
    return Path(text).absolute()


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("corpus", type=_path, help="a Claude Code config folder with a truth.json of its totals")
    add("--large", type=_path, metavar="DIR", help="where the 5 GB corpus is, or is to be made")
    add("--only", type=lambda text: text.split(","), metavar="PART,...", help=", ".join(PARTS))
    add("--soak", type=float, metavar="MINUTES", help="also soak for this long")
    add("--ccusage", type=_path, metavar="PROGRAM", help="the ccusage to compare with")
    add("--claude", type=_path, metavar="PROGRAM", help="a `claude` installed from npm for tests")
    add("--model", type=_path, metavar="DIR", help="a folder with all-MiniLM-L6-v2")
    add("--data", type=_path, metavar="DIR", help="the public sample files")
    add("--real", type=_path, metavar="DIR", help="a config folder with the threads of entireio/cli")
    add("--held-out", action="store_true", help="score the hand-off on the half that was set aside")
    add("--runs", type=int, default=7, help="how many runs make a median")
    add("--write", action="store_true", help="update the rows that docs/figures.md has")
    options = parser.parse_args()
    if unknown := set(options.only or ()) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    if not (options.corpus / "truth.json").is_file():
        parser.error(f"{options.corpus} has no truth.json")
    return options


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    chip = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), "")
    system = f"{platform.system()} with Python {platform.python_version()}"
    return f"Measured on {os.cpu_count()} cores ({chip or platform.machine()}) under {system}."


def main() -> int:
    options, page, met = _options(), REPOSITORY / "docs/figures.md", True
    print(_machine())
    for name in options.only or PARTS:
        print(f"\n## {name}\n\n{HEAD}", flush=True)
        figures = []
        try:
            for figure in PARTS[name](options):
                print(figure.row, flush=True)
                figures.append(figure)
        except (Invalid, TimeoutError) as error:
            print(f"\nFailed: {error}")
            met = False
            continue
        met &= all(figure.target[1] for figure in figures)
        if not figures:
            print("\nSkipped: an option that it needs was not given. See --help.")
        elif options.write:
            text = refreshed(page.read_text("utf-8"), figures)
            page.write_text(re.sub(r"(?m)^Measured on .*", _machine(), text), "utf-8")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
