"""Answering on the board."""

import asyncio

import pytest

from cockpit.demo.stage import staged
from cockpit.tui.pages import answering
from support.hooks import asking
from support.pilot import driving
from support.project import ago


@pytest.fixture
def thread(project, monkeypatch):
    monkeypatch.setattr(answering, "SETTLES_IN", 0)
    made = project.thread(9000)
    project.session(threads=[made])
    return made


async def offered(driver):
    await driver.until(lambda: (request := driver.app.home.row.request) and request.answerable)


async def test_a_key_does_not_land_on_a_request_that_has_just_appeared(project, thread, monkeypatch):
    monkeypatch.setattr(answering, "SETTLES_IN", 3600)
    async with driving(project.workspace) as driver:
        with asking(project, thread, "Bash", {"command": "make clean"}) as decision:
            await offered(driver)
            await driver.press("a")
            await driver.hears("only just appeared")
            monkeypatch.setattr(answering, "SETTLES_IN", 0)
            await driver.press("x")
            assert (await asyncio.to_thread(decision))["behavior"] == "deny"
            await driver.hears("Denied: make clean")


async def test_a_long_command_is_shown_whole_before_it_can_be_allowed(project, thread):
    command = "echo [bold]\n" * 80 + "rm -r notes"
    async with driving(project.workspace) as driver:
        with asking(project, thread, "Bash", {"command": command}) as decision:
            await offered(driver)
            await driver.press("a")
            await driver.sees("esc close")
            await driver.press("G")
            await driver.sees("│ rm -r notes")
            assert project.json("requests")["requests"][0]["answerable"]
            await driver.press("a")
            assert await asyncio.to_thread(decision) == {"behavior": "allow"}


async def test_several_choices_and_free_text(project, thread):
    options = [{"label": "Red"}, {"label": "Blue"}]
    questions = [
        {"question": "Glazes?", "options": options, "multiSelect": True},
        {"question": "Box?", "options": options},
    ]
    async with driving(project.workspace) as driver:
        with asking(project, thread, "AskUserQuestion", {"questions": questions}) as decision:
            await offered(driver)
            await driver.press("a", "space", "down", "space", "enter", *"Tin", "enter")
            made = await asyncio.to_thread(decision)
    assert made["updatedInput"]["answers"] == {"Glazes?": "Red, Blue", "Box?": "Tin"}


async def test_next_walks_the_open_requests_oldest_first_and_leaves_them_for_nothing_less(project):
    for number, minutes, status in (
        ("1", 2, "waiting"),
        ("2", 9, "idle"),
        ("3", 5, "waiting"),
        ("4", 20, "busy"),
    ):
        made = project.thread(9000, at=ago(30))
        made.reply(ago(minutes), "Keep it?") if status == "idle" else made.ask(
            ago(minutes), "Bash", {"command": "ls"}
        )
        made.register(ago(minutes), status)
        project.session(number, threads=[made])
    async with driving(project.workspace) as driver:
        await driver.sees("NEEDS YOU 3")
        await driver.press("G")
        visited = []
        for _ in range(4):
            await driver.press("n")
            visited.append(driver.app.home.row.id)
    assert visited == ["3", "1", "3", "1"]


async def test_a_kept_reply_can_be_changed_and_cancelled(project, thread):
    thread.register(ago(1), "idle")
    async with driving(project.workspace) as driver:
        await driver.press("m", *"Yes", "enter")
        await driver.hears("no safe way")
        await driver.sees("did not get your reply")
        await driver.press("m", "enter")
        await driver.sees("cancel it")
        await driver.press("e")
        await driver.sees("Change the reply")
        await driver.press("end", "!", "enter")
        await driver.sees("Your reply: Yes!")
        await driver.press("m", "enter")
        await driver.sees("cancel it")
        await driver.press("x")
        await driver.until(lambda: not driver.app.home.row.replies)


async def test_the_demos_request_can_be_answered(monkeypatch):
    monkeypatch.setattr(answering, "SETTLES_IN", 0)
    with staged() as workspace:
        async with driving(workspace, demo=True) as driver:
            await driver.press("n")
            await offered(driver)
            await driver.press("a")
            await driver.hears("Allowed: npm run migrate")


async def test_next_goes_to_a_held_up_thread_before_the_next_finished_one(project):
    for number, status in enumerate(("idle", "idle", "waiting"), 1):
        made = project.thread()
        made.prompt(ago(20 - number), "Go on")
        made.reply(ago(19 - number), "The table is unused. Should I drop it?", 9000)
        made.register(ago(10 - number), status)
        project.session(str(number), threads=[made])
    async with driving(project.workspace) as driver:
        await driver.sees("NEEDS YOU 3")
        assert driver.app.host.board.row("1").asking_words.startswith("The table is unused.")
        await driver.press("1", "n", "n")
        assert driver.app.home.row.id == "3"
