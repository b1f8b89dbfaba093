"""Today's code against what the last release documented, and against the files that each release stored.

`scripts/record_release.py` makes the recordings. Never record a release again to make a test pass.
"""

import json
import shlex
import sys
import time

import click
import pytest
from click.testing import CliRunner

from cockpit.base.workspace.workspace import open_workspace
from cockpit.cli.main import cockpit
from cockpit.core.actions.alerts import Alerts
from release.world import HERE, THREADS, World, documented, fields_of
from support.shared import REPOSITORY

INTERFACE = json.loads((HERE / "recorded/interface.json").read_bytes())
# For each report, what it must still show of the stored files.
STORED_BY_BOTH = {
    "status --all": ["Targeting", "Packaging", THREADS["C"]],
    "catch-up 36": ["Trademark filed"],
    "catch-up 39": ["Take back broken pots", "Check the postage"],
    "fanout": ["Check the bids"],
    "triage --all": ["2099-01-01"],
    "triage packet": ["Post office"],
    "usage": ['"cost_usd": 1.25', '"percent": 40'],
    "recall kiln": ["The kiln runs hot"],
    "learnings": ["Round VAT once"],
    "checkpoint restore Checkout": ["Move saved cards"],
    "timeline": ["review"],
    "health --history": ['"score": 10'],
    "jobs log": ["stock"],
    "ledger": ["bank-full"],
    "calibration --show-profile --all": ["Be brief", "Ask before deleting", '"muted"', "totals in pounds"],
}
STORED = {
    "f53f577": STORED_BY_BOTH,
    "8f17957": STORED_BY_BOTH
    | {
        f"thread {THREADS['E']} --conversation": ["The bids are capped"],
        "status -A": ["Secret glaze"],
        "workspaces": ['"client"', '"shop"'],
        "reply": ["Ship it on Friday"],
        "web devices": ["iPhone"],
        "evals scores": ["0.75"],
    },
}


@pytest.fixture
def upgrade_from(tmp_path, monkeypatch):
    """Call with a release to lay out its files, and to set the clock back to just after it wrote them."""
    if sys.platform == "win32":
        pytest.skip("the recorded files spell their paths as Linux does")

    def lay_out(release):
        world = World(tmp_path / "world")
        world.unpack(HERE / "recorded" / release)
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(world.root)
        clock = time.time
        recorded = json.loads((HERE / "recorded" / release / "files.json").read_bytes())
        behind = clock() - max(file["modified"] for file in recorded.values()) - 120
        monkeypatch.setattr(time, "time", lambda: clock() - behind)
        return world

    return lay_out


def printed(line):
    done = CliRunner().invoke(cockpit, [*shlex.split(line), "--json"], catch_exceptions=False)
    assert done.stdout, f"{line}: {done.stderr}"
    return done.stdout


@pytest.mark.parametrize("release", STORED)
def test_what_a_release_stored_opens_whole(release, upgrade_from):
    world = upgrade_from(release)
    reports = {line: printed(line) for line in STORED[release]}
    assert [
        (line, w) for line, words in STORED[release].items() for w in words if w not in reports[line]
    ] == []
    assert Alerts(open_workspace(world.root)).snoozed
    assert not list(world.top.rglob("*.damaged-*"))


@pytest.mark.parametrize("release", STORED)
def test_what_a_release_stored_under_a_path_moves_with_the_workspace(release, upgrade_from, monkeypatch):
    world = upgrade_from(release)
    printed("status")
    moved = world.root.rename(world.top / "moved")
    # Claude Code keeps its own memory by path.
    lines = STORED[release].keys() - {"recall kiln"}
    monkeypatch.chdir(moved)
    assert [(line, w) for line in lines for w in STORED[release][line] if w not in printed(line)] == []
    world.root.mkdir()
    monkeypatch.chdir(world.root)
    assert json.loads(printed("usage"))["sessions"] == []
    assert "stock" not in printed("jobs log")


@pytest.mark.parametrize("release", STORED)
def test_an_export_of_preferences_can_be_imported(release, upgrade_from, monkeypatch):
    world = upgrade_from(release)
    monkeypatch.setenv("COCKPIT_HOME", str(world.top / "another-machine"))
    printed(f"calibration import {world.top / 'export.json'}")
    assert "Ask before deleting" in printed("calibration --show-profile --all")


def test_the_reports_keep_their_fields(upgrade_from):
    upgrade_from(INTERFACE["release"])
    gone = {
        line: set(fields) - fields_of(json.loads(printed(line)))
        for line, fields in INTERFACE["fields"].items()
    }
    assert {line: fields for line, fields in gone.items() if fields} == {}


def test_the_documented_commands_keep_their_options():
    for name, options in INTERFACE["commands"].items():
        command = cockpit
        for word in name.split():
            command = command.get_command(click.Context(command), word)
            assert command, name
        assert set(options) <= {spelling for parameter in command.params for spelling in parameter.opts}, name


@pytest.mark.parametrize("kind", ["settings", "actions"])
def test_the_settings_and_action_ids_remain(kind):
    today = documented((REPOSITORY / "docs/reference.md").read_text("utf-8"))
    assert set(INTERFACE[kind]) - set(today[kind]) == set()
