"""Today's code against what each release printed, stored and installed.

`scripts/record_release.py` makes a folder of `recorded/`. Every scene in it starts from the files that the
release left behind, so a scene also shows that today's code reads those files whole.

Never record a release again to make a test pass. Where its result was wrong and has been corrected, change
that one promise in the scene's file, and say why in the commit.
"""

import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.actions.alerts import Alerts
from release.promises import broken
from release.world import World

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("recorded/*/files.json"))
SCENES = [scene for folder in RELEASES for scene in sorted(folder.glob("scenes/*.json"))]
EXTRAS = {"mcp-tools": "mcp", "inbox-routes": "uvicorn"}


@pytest.mark.skipif(sys.platform == "win32", reason="the recorded files spell their paths as Linux does")
@pytest.mark.parametrize("path", SCENES, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_a_scene_plays_as_it_did_in_the_release(path, tmp_path):
    scene = json.loads(path.read_bytes())
    for first in {step["run"][0] for step in scene["steps"]}:
        if first == "git" and not shutil.which("git"):
            pytest.skip("needs git")
        if first in EXTRAS and not find_spec(EXTRAS[first]):
            pytest.skip(f"needs {EXTRAS[first]}")
    world = World(tmp_path / "world")
    world.unpack(path.parents[1])
    results = world.play(scene["steps"], scene["now"])
    faults = []
    for step, result in zip(scene["steps"], results, strict=True):
        if lines := broken(step["promise"], result):
            faults += [" ".join(step["run"]), *(f"    {line}" for line in lines), result.get("stderr", "")]
    assert not faults, "\n".join(faults)
    assert not list(world.top.rglob("*.damaged-*"))
    assert not [log.read_text() for log in world.top.rglob("hook-failures.jsonl")]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_snooze_outlasts_the_upgrade(release, tmp_path, monkeypatch):
    """Only the app shows a snooze, so no scene can."""
    world = World(tmp_path / "world")
    world.unpack(release)
    monkeypatch.setenv("COCKPIT_HOME", str(world.top / "cockpit"))
    (stored,) = world.top.rglob("alerts.json")
    snoozed = json.loads(stored.read_bytes())["snoozed"]
    assert snoozed and Alerts(open_workspace(world.root)).snoozed == snoozed


PROMISE = {
    "id": "32",
    "banks": 1,
    "problems": [],
    "jobs": [{"n": 1}, {"n": 2}],
    "text": {"$type": "text", "$has": ["kiln"]},
}
KEPT = {"id": "32", "banks": 1, "problems": [], "jobs": [{"n": 1}, {"n": 2}], "text": "The kiln is hot"}


@pytest.mark.parametrize(
    "change", [{}, {"new": 1}, {"text": "A kiln"}, {"jobs": [{"n": 0}, {"n": 1, "new": 1}, {"n": 2}]}]
)
def test_additions_and_new_wording_keep_a_promise(change):
    assert broken(PROMISE, KEPT | change) == []


@pytest.mark.parametrize(
    "change",
    [
        *({"id": value} for value in ("33", 32, None)),
        *({"text": value} for value in ("It is hot", ["kiln"])),
        *({"jobs": value} for value in ([{"n": 1}], [{"n": 2}, {"n": 1}], [{"n": 1}, {"number": 2}])),
        {"banks": True},
        {"problems": ["One more"]},
    ],
)
def test_a_changed_type_value_name_or_order_breaks_a_promise(change):
    assert len(broken(PROMISE, KEPT | change)) == 1
