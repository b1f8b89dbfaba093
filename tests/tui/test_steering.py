"""Starting, entering, stopping and approving from the app. The end-to-end tests run the real programs."""

import asyncio
import types

import pytest

from cockpit.base.files.errors import CockpitError
from cockpit.core.actions import steering
from cockpit.core.actions.launch import Launcher
from cockpit.tui.actions import launch
from cockpit.tui.pages import answering
from support.hooks import asking
from support.pilot import driving
from support.project import Project, ago


@pytest.fixture
def launches(monkeypatch):
    """Each launch is planned as usual, and then only noted."""
    noted = types.SimpleNamespace(all=[], failure="")

    async def carry_out(self, survey, planned):
        if noted.failure:
            raise CockpitError(noted.failure)
        noted.all.append(planned)
        return planned

    monkeypatch.setattr(Launcher, "carry_out", carry_out)
    monkeypatch.setattr("cockpit.core.actions.start_work.refuse_if_missing", lambda *_: None)
    return noted


@pytest.fixture
def thread(project, monkeypatch):
    monkeypatch.setattr(answering, "SETTLES_IN", 0)
    made = project.thread(9000)
    project.session(threads=[made])
    return made


async def test_the_box_starts_a_task_with_its_choices_and_selects_the_new_row(project, launches):
    other = Project(project.root.parent / "ads", project.home)
    for one in (project, other):
        one.session()
        one.run("workspaces", "add", one.root)
    async with driving(None) as driver:
        await driver.press("N")
        await driver.type("Fix bids")
        await driver.press("tab", "right", "tab", "tab", "space", "tab", *"gpt-6", "enter")
        await driver.until(lambda: driver.app.home.row.label == "ads/33 Fix bids" and launches.all)
        await driver.press("N")
        await driver.sees("Your words")
    (planned,) = launches.all
    assert (planned.agent.name, planned.cwd) == ("codex", other.root)
    assert "Fix bids" in planned.argv[-1] and planned.model == "gpt-6"


async def test_a_task_that_did_not_start_is_still_in_the_box(project, launches):
    project.session()
    launches.failure = "Not logged in."
    async with driving(project.workspace) as driver:
        await driver.press("N", *"Quokka", "enter")
        await driver.hears("Not logged in.")
        await driver.press("N")
        await driver.until(lambda: getattr(driver.app.screen, "text", "") == "Quokka")


@pytest.mark.parametrize("keys", [("t",), ("h", "tab")], ids=["triage", "pending-tab"])
async def test_a_pending_item_starts_in_its_own_session(project, launches, keys):
    project.session()
    async with driving(project.workspace) as driver:
        await driver.press(*keys)
        await driver.sees("N start it")
        await driver.press("N")
        await driver.sees("Start work on “Rotate the key”")
        await driver.press("enter")
        await driver.until(lambda: launches.all)
    assert launches.all[0].number == "32"
    assert "Rotate the key" in project.run("catch-up", "32").stdout.partition("task for this thread")[2]


async def test_interrupt_acts_at_once_and_close_asks_first(project, thread, monkeypatch):
    stopped = []

    async def stop(launcher, target, *, close=False):
        stopped.append((target, close))

    monkeypatch.setattr(launch, "stop", stop)
    thread.register(ago(1), "busy")
    async with driving(project.workspace) as driver:
        await driver.sees("^x interrupt")
        await driver.press("ctrl+x", "ctrl+k")
        await driver.sees("Its turn is cut short")
        assert stopped == [("32", False)]
        await driver.press("y")
        await driver.until(lambda: stopped[1:] == [("32", True)])


@pytest.mark.parametrize(("key", "mode"), [("a", "default"), ("Y", "auto")])
async def test_a_plan_is_approved_in_one_of_two_ways(project, thread, key, mode):
    async with driving(project.workspace) as driver:
        with asking(project, thread, "ExitPlanMode", {"plan": "# Retest\n\n1. Pay"}) as decision:
            await driver.sees("a approve · Y auto mode")
            await driver.press("a")
            await driver.sees("ask before edits")
            await driver.press(key)
            assert (await asyncio.to_thread(decision))["updatedPermissions"][0]["mode"] == mode


async def test_a_request_that_cannot_be_answered_offers_install(project, thread):
    thread.ask(ago(1), "Bash", {"command": "make clean"})
    thread.register(ago(1), "waiting")
    settings = project.root / ".claude/settings.local.json"
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.sees("enter answer it there · a install hooks")
        await driver.press("a")
        await driver.sees("Install Cockpit here?")
        assert not settings.exists()
        await driver.press("y")
        await driver.hears("Installed")
    assert "PermissionRequest" in settings.read_text()


async def test_an_unknown_dialog_is_shown_as_it_looks(project, thread, monkeypatch):
    screen = [
        "Earlier words",
        "",
        "─" * 200,
        "  New MCP server found",
        "",
        "  ❯ 1. Use it",
        "    2. Go on without",
    ]
    monkeypatch.setattr(steering, "screen_of", lambda *_: screen)
    thread.register(ago(1), "waiting", waitingFor="dialog open")
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.sees("│ ❯ 1. Use it")
        assert "│   2. Go on without" in driver.text and "Earlier words" not in driver.text


async def test_a_reply_that_cannot_be_delivered_is_warned_of_before_it_is_typed(project, thread):
    thread.register(ago(1), "idle")
    async with driving(project.workspace) as driver:
        await driver.press("m")
        await driver.sees("goes to the clipboard")
