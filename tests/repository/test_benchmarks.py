"""How the benchmarks judge a figure and put it into the docs."""

import subprocess
import sys

from support.shared import REPOSITORY

SCRIPT = """
from benchmarks.figures import Figure, refreshed
print(Figure("Start", 0.5, "s", 0.2, "Empty", within=2).row)
print(Figure("Memory", 53.2, "MB", at_most=120).row)
print(Figure("First", 80, "%", at_least=85).row)
print(repr(refreshed("Method.\\n| A | old |\\n| AB | old |\\n", [Figure("A", 1, "MB"), Figure("C", 2)])))
"""


def test_a_missed_target_says_so_and_a_figure_replaces_only_its_own_row():
    command = [sys.executable, "-X", "utf8", "-c", SCRIPT]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines() == [
        "| Start | 500 ms | Empty, 200 ms | 2.50 | ≤ 2x, **missed** |",
        "| Memory | 53 MB | | | ≤ 120 MB |",
        "| First | 80% | | | ≥ 85%, **missed** |",
        repr("Method.\n| A | 1 MB | | | |\n| AB | old |\n"),
    ]
