"""How the screens look. After a change on purpose: pytest tests/tui/test_snapshots.py --snapshot-update"""

from datetime import datetime

import pytest

from cockpit.core.board.builder import BoardBuilder
from cockpit.tui.start import make_app
from support.pilot import Driver
from support.project import HOSTILE

NOW = datetime(2026, 4, 24, 15, 10).timestamp()
SIZES = {40: (40, 36), 80: (80, 24), 160: (160, 45)}


@pytest.fixture
def shop(demo_at):
    return demo_at(NOW)


@pytest.fixture
def looks_right(snap_compare):
    def compare(workspace, width, keys="", theme="dark", shown=""):
        app = make_app(BoardBuilder(workspace, lambda: NOW))
        app.theme = f"cockpit-{theme}"

        async def prepare(pilot):
            driver = Driver(app, pilot)
            await driver.until(lambda: app.host.board.complete and app.title != "Cockpit")
            await driver.until(lambda: app.host._risks.value is not None)
            # A toast that lies under a dialog can no longer be cleared.
            app.clear_notifications()
            await pilot.pause()
            await driver.press(*keys.split())
            await driver.sees(shown)
            await driver.until(lambda: "reading…" not in driver.text.lower())
            app.title = "Cockpit"
            app.clear_notifications()
            await pilot.pause()

        return snap_compare(app, terminal_size=SIZES[width], run_before=prepare)

    return compare


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("width", SIZES)
def test_home(looks_right, shop, width, theme, monkeypatch):
    # The request names its folder.
    monkeypatch.setenv("HOME", str(shop.root.parent))
    assert looks_right(shop, width, "n", theme)


def test_home_without_colour(looks_right, shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert looks_right(shop, 80, "3 2 escape")


@pytest.mark.parametrize(
    ("key", "shown"),
    [
        ("d", "Who needs me"),
        ("t", "backlog"),
        ("p", "Decision card"),
        ("S", "says thread"),
        ("F", "subagents"),
        ("U", "─◆"),
        ("L", "Entries by day"),
        ("P", "Evidence"),
        ("W", "forks 164k"),
    ],
)
def test_page(looks_right, shop, key, shown, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.root.parent))
    screen = {"F": "U", "P": "M"}.get(key, "")
    assert looks_right(shop, 80, f"{screen} {key}", shown=shown)


@pytest.mark.parametrize(("width", "theme"), [(40, "light"), (80, "dark")])
def test_empty(looks_right, project, width, theme):
    assert looks_right(project.workspace, width, theme=theme)


@pytest.mark.parametrize(("width", "theme"), [(80, "light"), (160, "dark")])
def test_broken(looks_right, project, width, theme):
    project.write("context/sessions/session-7-legal.md", "---\nsession: 7\n\n## Objective\n")
    project.session(name=HOSTILE, banks=[(NOW - 600, HOSTILE)], pending=f"- {HOSTILE}")
    project.write(".claude/fanout-log.jsonl", "not json\n")
    assert looks_right(project.workspace, width, theme=theme)
