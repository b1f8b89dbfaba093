"""Draw the app as PNGs.

    python scripts/screenshots.py [FOLDER]      the pictures in screenshots/, from the demo
    python scripts/screenshots.py --record      the recording, from the tour's test
    python scripts/screenshots.py FOLDER --sheets 40 80-light 160-empty [--only triage help]
                                                every page and the main dialogs, several to a picture

PNGs need Chromium and the Fira Code font; other SVG renderers misplace the borders. The recording also
needs ImageMagick, Linux, tmux, and a `claude` for tests in COCKPIT_TEST_CLAUDE.
"""

import argparse
import asyncio
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.text import Text

from cockpit.base.workspace.known import add_workspace
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.lifecycle import create_session
from cockpit.demo.asking import keep_asking
from cockpit.demo.generate import Shop
from cockpit.demo.habits import add_habits
from cockpit.demo.jobs import with_jobs
from cockpit.demo.worktree import with_worktree
from cockpit.features.catalog import PAGES
from cockpit.features.catalog import SCREENS as PARTS
from cockpit.tui import typing_guard
from cockpit.tui.start import make_app

NOW = datetime(2026, 4, 24, 15, 10).timestamp()
SHOTS = {
    "home": ((150, 38), "3 8"),
    "home-80": ((80, 24), "3 2"),
    "sidebar": ((40, 36), "3 8"),
    "home-light": ((150, 38), "colon t h e m e enter 3 2"),
    "request": ((110, 28), "n"),
    "file": ((100, 26), "/ C S V enter f"),
    "unbanked": ((100, 26), "3 2 D"),
    "cycle": ((100, 26), "3 2 c"),
    "changes": ((100, 26), "3 8 ctrl+d j j j j j j j j j j j j m L o g space t h i s enter"),
    "workspaces": ((130, 34), "3 8 l"),
    "brief": ((110, 34), "d"),
    "findings": ((110, 34), "S"),
    "ask": ((110, 30), "3 2 ctrl+j"),
    "triage": ((120, 30), "p"),
    "remember": ((100, 26), "ctrl+r P a y space o n space F r i d a y s enter down"),
    "memory": ((140, 34), "M"),
    "preferences": ((140, 26), "M P j"),
    "timeline": ((140, 34), "L"),
    "week": ((140, 34), "L V"),
    "jobs": ((120, 24), "t J"),
    "audit": ((120, 26), "L Z"),
    "usage": ((140, 34), "3 2 U"),
}
REPOSITORY = Path(__file__).resolve().parents[1]
SCREENS = {name: f"{PARTS[part.screen][0].key} {part.key}" for name, part in PAGES.items()} | {
    "card": "p",
    "findings": "S",
    "detail": "3 2 v",
    "reply": "3 2 m",
    "changes": "3 8 ctrl+d",
    "add": "ctrl+n",
    "dock": "ctrl+j",
    "help": "?",
    "palette": "ctrl+p",
    "recall": "ctrl+f b i d s",
    "ask": "Q",
    "bank": "3 2 b",
    "end-of-day": "W",
    "evidence": "3 2 i",
    "unbanked": "3 2 D",
    "file": "/ C S V enter f",
    "route": "colon r o u t e enter v a t",
    "source": "t enter",
    "defer": "t z",
    "archive": "3 2 E",
    "filter": "/ z z",
}
# For each width: the height, and the columns and rows of a sheet.
SHEETS = {40: (36, 4, 2), 80: (24, 2, 3), 160: (45, 1, 2)}


def to_png(svgs: list[str], target: Path, columns: int = 1) -> None:
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not browser:
        sys.exit("Chromium is not on PATH.")
    width, height = (round(float(n)) for n in re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svgs[0]).groups())
    drawing = re.sub(r"@font-face \{.*?\}", "", "".join(svgs), flags=re.DOTALL)
    style = f"margin:0;display:grid;grid-template-columns:repeat({columns},{width}px)"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(f'<meta charset="utf-8"><body style="{style}">{drawing}', "utf-8")
        flags = ["--headless", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking"]
        flags += ["--disable-component-update", "--no-first-run", "--default-background-color=00000000"]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags += [
            f"--user-data-dir={folder}",
            f"--window-size={width * columns},{height * -(-len(svgs) // columns) + 140}",
            f"--screenshot={target}",
        ]
        subprocess.run([browser, *flags, page.as_uri()], check=True, capture_output=True)
    if mogrify := shutil.which("mogrify"):
        subprocess.run([mogrify, "-trim", "+repage", "-strip", target], check=True)
    print(target)


def add_clients(shop: Shop) -> None:
    add_workspace(shop.root)
    for name, sessions in {"bakery": ("Online orders", "Allergen labels"), "library": ("Catalogue",)}.items():
        (root := shop.root.with_name(name)).mkdir()
        for session in sessions:
            create_session(open_workspace(root), session, NOW)
        add_workspace(root)


async def capture(
    size: tuple[int, int],
    screens: Mapping[str, str],
    *,
    light: bool = False,
    empty: bool = False,
    clients: bool = False,
) -> list[str]:
    """An SVG of what each sequence of keys leads to from the home page."""
    typing_guard.HOLD = typing_guard.QUIET = 0
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(Path(folder).resolve(), NOW)
        os.environ.update(HOME=folder, COCKPIT_HOME=f"{folder}/cockpit", CLAUDE_CONFIG_DIR=str(shop.claude))
        os.environ["CODEX_HOME"] = f"{folder}/codex"
        shop.root.mkdir()
        workspace = (
            open_workspace(shop.root) if empty else with_worktree(with_jobs(shop.generate(), NOW), NOW)
        )
        if not empty:
            add_habits(shop, workspace)
        stop = threading.Event()
        asking = threading.Thread(target=keep_asking, args=(shop, workspace, stop), daemon=True)
        if not empty:
            asking.start()
        builder, svgs = None if clients else BoardBuilder(workspace, lambda: NOW), []
        if clients:
            add_clients(shop)
        app = make_app(builder, demo=True, clock=lambda: NOW)
        app.theme = "cockpit-light" if light else "cockpit-dark"
        async with app.run_test(size=size) as pilot:
            while not app.host.board.complete:
                await pilot.pause(0.05)
            for name, keys in screens.items():
                await pilot.press(*keys.split())
                # A typed number stays in the key bar for a moment.
                await pilot.pause(1.6 if keys[-1].isdigit() else 0.4)
                while re.search("(?i)reading…|indexing…", svg := app.export_screenshot(title=name)):
                    await pilot.pause(0.2)
                svgs.append(svg)
                await pilot.press("escape", "escape")
                app.clear_notifications()
        stop.set()
        if not empty:
            asking.join()
        return svgs


def record(target: Path) -> None:
    """This records the tour's test, in which the real `claude` works against a scripted model."""
    with tempfile.TemporaryDirectory() as folder:
        tour = [sys.executable, "-m", "pytest", "-q", "tests/end_to_end/test_tour.py"]
        subprocess.run(tour, cwd=REPOSITORY, env=os.environ | {"COCKPIT_TEST_FRAMES": folder}, check=True)
        frames = sorted(Path(folder).glob("*.txt"))
        if not frames:
            sys.exit("The tour's test was skipped, so there is nothing to record.")
        for frame in frames:
            caption, _, screen = frame.read_text("utf-8").partition("\n")
            console = Console(record=True, width=110, file=io.StringIO())
            # The spaces carry the last line's background to the edge.
            console.print(Text.from_ansi(screen + " " * console.width), no_wrap=True, overflow="crop")
            to_png([console.export_svg(title=caption)], frame.with_suffix(".png"))
        pictures = [frame.with_suffix(".png") for frame in frames]
        subprocess.run(["convert", "-delay", "400", *pictures, "-layers", "optimize", target], check=True)


def sheets(output: Path, look: str, only: list[str]) -> None:
    width = int(look.partition("-")[0])
    height, columns, rows = SHEETS[width]
    screens = {name: keys for name, keys in SCREENS.items() if not only or name in only}
    svgs = asyncio.run(capture((width, height), screens, light="light" in look, empty="empty" in look))
    for number, first in enumerate(range(0, len(svgs), columns * rows), 1):
        to_png(svgs[first : first + columns * rows], output / f"{look}-{number}.png", columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=REPOSITORY / "screenshots")
    parser.add_argument("--sheets", nargs="+", default=[], metavar="WIDTH[-light][-empty]")
    parser.add_argument("--only", nargs="+", default=[], choices=[*SCREENS, *SHOTS], metavar="SCREEN")
    parser.add_argument("--record", action="store_true")
    given = parser.parse_args()
    output = given.folder.resolve()
    output.mkdir(exist_ok=True)
    for look in given.sheets:
        sheets(output, look, given.only)
    for name, (size, keys) in {} if given.sheets or given.record else SHOTS.items():
        if not given.only or name in given.only:
            svgs = asyncio.run(capture(size, {"Cockpit": keys}, clients=name == "workspaces"))
            to_png(svgs, output / f"{name}.png")
    if given.record:
        record(output / "demo.gif")
