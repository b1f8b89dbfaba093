"""One flow says where a note goes and who sees it, and that is where it goes."""

import pytest

from support.calibration import profile, told
from support.pilot import driving

NOTE = "Postage is free over forty pounds"


def test_without_a_kind_every_place_is_described_and_nothing_is_written(project):
    said = project.run("memory", "remember", NOTE, code=1).stderr
    assert (said.count("Other projects will not see it"), said.count("Every project will see it")) == (11, 1)
    assert list(project.root.iterdir()) == []


@pytest.mark.parametrize("kind", ["fact", "rule", "lesson", "task"])
def test_a_note_lies_where_it_was_said_to_go(project, kind):
    kept = project.json("memory", "remember", NOTE, "--as", kind)
    place = project.root / kept["where"].replace("~", str(project.home), 1)
    files = [place] if place.is_file() else [path for path in place.iterdir() if path.is_file()]
    assert any(NOTE in path.read_text("utf-8") for path in files)
    assert not kept["other_projects"]


@pytest.mark.parametrize(("kind", "shared"), [("preference", False), ("global", True)])
def test_only_a_global_preference_reaches_another_project(project, monkeypatch, kind, shared):
    assert project.json("memory", "remember", NOTE, "--as", kind)["other_projects"] == shared
    assert NOTE in told(project, project.thread(), "Hello")
    project.root = project.root.with_name("other")
    project.root.mkdir()
    monkeypatch.chdir(project.root)
    assert (NOTE in told(project, project.thread(), "Hello")) == shared


async def test_the_app_says_who_will_see_it_before_it_is_kept(project):
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.press("ctrl+r", *"Short", "enter")
        await driver.sees("Other projects will not see it")
        await driver.press(*["down"] * 5)
        await driver.sees("Every project will see it")
        await driver.press("enter")
        await driver.hears("Kept in your preferences")
    assert [row["content"] for row in profile(project)] == ["Short"]
