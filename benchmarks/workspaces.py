"""Ten workspaces on one board, and a very long diff."""

import shutil
import subprocess
import uuid
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.app import moves_down
from benchmarks.figures import Figure
from benchmarks.rig import ALL_GAUGES, COUNTED, Rig, rigged
from benchmarks.terminal import Terminal
from cockpit.tui.typing_guard import HOLD

_WORKSPACES = 10
_IDLE = 60


def _copy(rig: Rig, number: int) -> Path:
    """A thread has one workspace, so each copy gets links to the transcripts, under ids of their own."""
    root = Path(shutil.copytree(rig.root, f"{rig.root}{number}"))
    folder = rig.home / "copies/projects" / f"copy{number}"
    folder.mkdir(parents=True)
    for session in root.glob("memory/working-context/*.md"):
        text = session.read_text("utf-8")
        for thread in filter(text.__contains__, rig.threads):
            twin = str(uuid.uuid4())
            (folder / f"{twin}.jsonl").symlink_to(rig.transcript(thread).resolve())
            text = text.replace(thread, twin)
        session.write_text(text, "utf-8")
    return root


def _list_ten(rig: Rig) -> None:
    for number in range(_WORKSPACES):
        rig.timed("cockpit", "workspaces", "add", str(_copy(rig, number)))
    rig.configure('[paths]\nclaude = ["~/copies"]\n')


def ten_at_once(options: Namespace) -> Iterator[Figure]:
    one, ten = [], []
    with rigged(options.corpus) as rig:
        _list_ten(rig)
        for _ in range(options.runs):
            for times, arguments, last in (
                (one, (), "Stream14"),
                (ten, ("-A",), "work1/22 Stream12[^\\n%]*%"),
            ):
                rig.forget()
                with Terminal(rig, "cockpit", *arguments) as app:
                    times.append(app.wait_for(*ALL_GAUGES, last))
        yield Figure("First screen", median(ten), "s", median(one), "One workspace", within=1.3)
        with Terminal(rig, "cockpit", "-A") as app:
            app.wait_for(COUNTED)
            app.rest(15)
            before = app.cpu()
            app.rest(_IDLE)
            yield Figure("Idle for a minute", 100 * (app.cpu() - before) / _IDLE, "% of a core", at_most=1)


def _settle(app: Terminal) -> None:
    """This waits until the app has done its reading."""
    before = -1.0
    while app.cpu() - before > 0.05:
        before = app.cpu()
        app.rest(0.6)


def one_day(options: Namespace) -> Iterator[Figure]:
    """Each screen is timed on its first opening in a run. The run that fills the caches is left out."""
    screens = (
        ("Brief", "d", r"work\d/.*costs no tokens|costs no tokens.*work\d/", "s"),
        ("Triage", "t", r"Items · \d{4} open", "s"),
        ("Search", "\x06", "Recall in all workspaces", ""),
        ("Search, to the first results", "checked", r"work\d  ", "\x1b"),
        ("Usage, with the figures last read", "U", "All sessions", "s"),
        ("Wrap-up, after its key's pause", "W", "End of day|No session was touched", "\x1b"),
        ("Restore, after its key's pause", "R", "Nothing is left to restore", ""),
    )
    times: dict[str, list[float]] = {name: [] for name, *_ in screens}
    with rigged(options.corpus) as rig:
        _list_ten(rig)
        rig.timed("cockpit", "recall", "-A", "checked")
        for _ in range(1 + options.runs):
            with Terminal(rig, "cockpit", "-A") as app:
                app.wait_for(COUNTED)
                for name, key, shown, back in screens:
                    _settle(app)
                    times[name].append(app.press(key, shown) - (HOLD if key in ("W", "R") else 0))
                    _settle(app)
                    app.send(back)
    for name, taken in times.items():
        yield Figure(name, median(taken[1:]), at_most=0.3)


def long_diff(options: Namespace) -> Iterator[Figure]:
    with rigged(options.corpus) as rig:
        for step in (["init", "-q"], ["commit", "-qm", "Start", "--allow-empty"]):
            git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
            subprocess.run([*git, *step], cwd=rig.root, env=rig.env, check=True)
        rig.timed("cockpit", "new", "Long", "--worktree")
        lines = (f'price{number:05} = total("mug", {number})  # in pence\n' for number in range(50_000))
        (rig.root / ".claude/worktrees/long/prices.py").write_text("".join(lines))
        with Terminal(rig, "cockpit") as app:
            app.wait_for(COUNTED)
            app.rest(2)
            home = median(moves_down(app))
            app.press("G", "25 Long")
            yield Figure("Open a diff of 50,000 lines", app.press("\x04", "price00000"))
            app.press("G" + "k" * 60, "▸[^\n]*price49939")
            moves = [app.press("k", f"▸[^\n]*price{49938 - step}") for step in range(14)]
    yield Figure("Scroll a line", median(moves), "s", home, "A move on the home screen", within=1)
