"""One board for several workspaces, and a session's changes."""

import shutil

import pytest

from cockpit.core.requests.queue import read_queue
from support.pilot import driving
from support.project import Project
from support.repository import committed, working, worktree

FILE = "memory/working-context/session-32-work.md"


@pytest.fixture
def ads(project):
    other = Project(project.root.parent / "ads", project.home)
    for one in (project, other):
        one.session(name=f"Of {one.root.name}", pending=f"- [ ] Chore of {one.root.name}")
        one.run("workspaces", "add", one.root)
    return other


async def test_a_key_acts_in_the_selected_rows_workspace(project, ads):
    async with driving(None) as driver:
        assert "all workspaces" in driver.text and "shop/32 Of shop" in driver.text
        await driver.press("j", "E")
        await driver.agree()
        await driver.hears("Ended session ads/32")
        assert ["status: ENDED" in one.read(FILE) for one in (project, ads)] == [False, True]
        await driver.sees("N starts work")
        await driver.press("G", "N", "enter", *"Next", "enter")
        await driver.sees("ads/33 Next")


async def test_what_waits_in_any_workspace_is_shown_and_reached(project, ads):
    async with driving(None) as driver:
        thread = working(ads, "32")
        thread.ask(thread.path.stat().st_mtime, "Bash", {"command": "make release"})
        thread.register(thread.path.stat().st_mtime, "waiting")
        await driver.sees("▲ ads/32")
        await driver.press("n")
        assert driver.app.host.name == "ads"
        await driver.press("colon", *"view shop/32", "enter")
        await driver.until(lambda: driver.app.host.name == "shop")


async def test_a_missing_workspace_marks_only_its_own_heading(project, ads, monkeypatch):
    monkeypatch.chdir(project.home)
    shutil.rmtree(project.root)
    async with driving(None) as driver:
        assert "shop ✗" in driver.text and "ads/32 Of ads" in driver.text


async def test_an_empty_folder_shows_the_listed_workspaces(project, ads):
    async with driving(Project(project.home / "empty", project.home).workspace) as driver:
        assert "Of shop" in driver.text and "Of ads" in driver.text


async def test_the_app_offers_the_projects_in_which_it_sees_threads(project):
    project.session()
    working(Project(project.root.parent / "ads", project.home), "7")
    async with driving(project.workspace) as driver:
        await driver.choose("workspaces")
        await driver.sees("Which projects")
        await driver.press("j", "space", "enter")
        await driver.sees("Work 7")
    assert [one["name"] for one in project.json("workspaces")["workspaces"]] == ["shop", "ads"]


async def test_the_first_filing_asks_where_notes_live(project):
    project.git("init", "-q")
    project.thread(1000)
    async with driving(project.workspace) as driver:
        await driver.press("f", "enter")
        await driver.sees("Where should your notes live?")
        await driver.press("enter")
        await driver.sees("1 Please start")
    assert project.git("status", "--porcelain") == "" and project.workspace.private


async def test_a_session_gets_a_worktree_from_the_app(project):
    committed(project)
    async with driving(project.workspace) as driver:
        await driver.choose("worktree")
        await driver.press("enter", *"Cart", "enter")
        await driver.sees("⎇ cart")


async def test_comments_on_changed_lines_go_to_the_thread_as_one_reply(project):
    committed(project)
    tree = worktree(project)
    thread = working(project, "32", tree)
    thread.register(thread.path.stat().st_mtime, "idle")
    (tree / "app.py").write_bytes(b"def total():\n    return 2\n")
    async with driving(project.workspace) as driver:
        await driver.press("l")
        await driver.sees("app.py +1 −1")
        await driver.press("ctrl+d")
        await driver.sees("0 comments")
        await driver.press("G", "m", *"Why", "enter", "k", "m", *"Keep", "enter", "escape")
        await driver.sees("not sent")
        await driver.press("escape")
        await driver.sees("2 comments")
        await driver.press("s")
        await driver.sees("2 comments on your changes")
        assert not read_queue(project.workspace)
        await driver.press("enter")
        await driver.hears("It is kept as")
    (kept,) = read_queue(project.workspace)
    assert "app.py:2 (a removed line)\n> return 1\nKeep\n\napp.py:2\n> return 2\nWhy" in kept.text
