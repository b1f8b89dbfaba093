"""Reviewing a session's branch in the app, and merging it."""

import pytest

from cockpit.core.actions.launch import Launcher
from cockpit.core.requests.queue import read_queue
from support.branches import commit, on_a_branch
from support.pilot import driving


async def test_a_review_shows_the_branch_and_then_only_what_is_new(project):
    tree, _ = on_a_branch(project)
    async with driving(project.workspace) as driver:
        await driver.sees("TO REVIEW")
        await driver.press("ctrl+d")
        await driver.sees("1 commit ahead of main")
        assert "Let guests pay" in driver.text
        await driver.press("r")
        await driver.until(lambda: "TO REVIEW" not in driver.text and "CLOSED" in driver.text)
        commit(project, tree, limit_py="limit = 3\n")
        await driver.press("ctrl+d")
        await driver.sees("since your last review")
        assert "limit = 3" in driver.text and "guests = True" not in driver.text
        await driver.press("a")
        await driver.sees("guests = True")


@pytest.mark.parametrize("key", ["y", "b", "m"])
async def test_a_merge_can_end_the_session_bank_it_first_or_do_neither(project, monkeypatch, key):
    tree, _ = on_a_branch(project)
    launched = []

    async def launch(self, kind, number, **_):
        launched.append((kind, tree.exists()))

    monkeypatch.setattr(Launcher, "launch", launch)
    async with driving(project.workspace) as driver:
        await driver.press("ctrl+d")
        await driver.sees("M merge")
        await driver.press("M")
        await driver.sees("by a fast-forward")
        assert not (project.root / "guest.py").exists()
        await driver.press(key)
        await driver.hears("Merged worktree-cart into main." if key == "m" else "Ended session")
    assert (project.root / "guest.py").exists()
    assert (tree.exists(), project.status()["status"]) == (
        (True, "ACTIVE") if key == "m" else (False, "ENDED")
    )
    assert launched == ([("bank", True)] if key == "b" else [])


async def test_one_key_hands_a_conflict_to_the_thread(project):
    _, thread = on_a_branch(project)
    thread.register(thread.path.stat().st_mtime, "idle")
    commit(project, project.root, guest_py="guests = False\n")
    async with driving(project.workspace) as driver:
        await driver.press("ctrl+g")
        await driver.sees("conflicts with main in guest.py")
        assert not read_queue(project.workspace)
        await driver.press("s")
        await driver.hears("It is kept as")
    assert "resolve the conflicts" in read_queue(project.workspace)[0].text
