"""The app at the usual size: starting, moving, following a change, resting, and triage."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from statistics import median

import psutil

from benchmarks.figures import Figure
from benchmarks.rig import ALL_GAUGES, COUNTED, SESSIONS, rigged
from benchmarks.terminal import Terminal
from cockpit.tui.typing_guard import HOLD

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Painted")
Empty().run()
"""
_IDLE = 60
KEY_TO_PAINT = 0.03


def moves_down(app: Terminal) -> list[float]:
    return [app.press("j", f"Pointer{index:02}") for index in range(1, SESSIONS)]


def start_up(options: Namespace) -> Iterator[Figure]:
    empty, first, counted = [], [], []
    with rigged(options.corpus) as rig:
        for _ in range(options.runs * 2):
            with Terminal(rig, sys.executable, "-c", _EMPTY_APP) as app:
                empty.append(app.wait_for("Painted"))
            rig.forget()
            with Terminal(rig, "cockpit") as app:
                first.append(app.wait_for(*ALL_GAUGES))
                counted.append(app.wait_for(COUNTED))
    baseline = "s", median(empty), "An empty Textual app"
    yield Figure("First screen, with all rows and gauges", median(first), *baseline, within=1.5)
    yield Figure("Unbanked and fan-out counts, no cache", median(counted), *baseline, within=4)


def in_use(options: Namespace) -> Iterator[Figure]:
    with rigged(options.corpus) as rig, Terminal(rig, "cockpit") as app:
        app.wait_for(COUNTED)
        app.rest(2)
        large = []
        app.press("hh", "Bank 19 of stream 0")
        for _ in range(options.runs):
            large.append(app.press("j", "Bank 399 of stream 1"))
            app.press("k", "Pointer00")
        app.press("ll", "Pointer00|Conversation")
        yield Figure("Key to paint", median(moves_down(app)), at_most=KEY_TO_PAINT)
        yield Figure("Key to paint, onto a 200 KB bank log", median(large), at_most=KEY_TO_PAINT)
        app.press("hh", "Bank 19 of stream 14")
        changes, path = [], rig.session(SESSIONS - 1)
        for run in range(options.runs):
            text = path.read_text("utf-8") + f"\n### Bank entry — 2020-02-01 10:{run:02}\nChanged{run}\n"
            app.rest(0.5)
            path.write_text(text, "utf-8")
            changes.append(app.wait_for(f"Changed{run}"))
        yield Figure("File change to paint", median(changes), at_most=0.2)
        app.send("ll")
        app.rest(3)
        before = app.cpu()
        app.rest(_IDLE)
        yield Figure("Idle for a minute", 100 * (app.cpu() - before) / _IDLE, "% of a core", at_most=0.3)
        yield Figure("Memory", psutil.Process(app.process.pid).memory_info().rss / 1e6, "MB", at_most=120)


def memory_screen(options: Namespace) -> Iterator[Figure]:
    times: dict[int, list[float]] = {100: [], 10_000: []}
    with rigged(options.corpus) as rig:
        for notes, taken in times.items():
            for number in range(notes):
                text = f"---\nname: Note {number}\ndescription: About case {number}\ntype: project\n---\n"
                (rig.root / f"memory/project_{number}.md").write_text(text + "A fact of the shop. " * 25)
            for _ in range(min(options.runs, 3)):
                shutil.rmtree(rig.home / "cockpit/cache/recall", ignore_errors=True)
                with Terminal(rig, "cockpit") as app:
                    app.wait_for(COUNTED)
                    app.rest(1.5)
                    taken.append(app.press("M", f"Facts · {notes}"))
    few, many = map(median, times.values())
    yield Figure("The Memory screen's first paint, with 10,000 notes", many, "s", few, "With 100", within=2)


def triage(options: Namespace) -> Iterator[Figure]:
    starts, home, opens, moves = [], [], [], []
    decisions: dict[int, list[float]] = {110: [], 5000: []}
    with rigged(options.corpus) as rig:
        for items in [*decisions] * min(options.runs, 2):
            rig.registry(items)
            with Terminal(rig, "cockpit") as app:
                starts.append(app.wait_for(*ALL_GAUGES))
                app.wait_for(COUNTED)
                app.rest(1)
                home += moves_down(app) if items == 5000 else []
                opened = app.press("t", r" · \d+ open")
                app.press("G", "Task")
                app.press("g", "Chore0000")
                if items == 5000:
                    opens.append(opened)
                    app.press("j" * 39, "▸[^\n]*Chore0039")
                    moves += [app.press("j", f"▸[^\n]*Chore{n:04}") for n in range(40, 54)]
                decisions[items].append(app.press("K", "Kept") - HOLD)
    yield Figure("Open 5,000 items", median(opens), "s", median(starts), "The home screen's start", within=1)
    yield Figure("Scroll a line", median(moves), "s", median(home), "A move on the home screen", within=1)
    yield Figure(
        "Write one decision", median(decisions[5000]), "s", median(decisions[110]), "With 110 items", within=2
    )
