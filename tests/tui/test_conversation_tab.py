"""The conversation on the home page, and the list beside it."""

import asyncio
import time

import pytest
from msgspec.structs import replace

from cockpit.tui.pages import answering, home
from cockpit.tui.views.sessions import grouped
from support.hooks import asking
from support.pilot import driving
from support.project import ago


@pytest.fixture
def thread(project):
    made = project.thread()
    made.prompt(ago(50), "Move the **orders**")
    project.session(threads=[made])
    return made


def ran(thread, command, output, **more):
    thread.result(ago(9), thread.ask(ago(9), "Bash", {"command": command}), output, **more)


async def test_calls_are_one_line_until_opened_and_a_failure_is_open_already(project, thread):
    for name in ("schema.sql", "orders.py", "credit.py"):
        thread.call(ago(9), "Read", {"file_path": str(project.root / name)})
    ran(thread, "pytest", "expected -1.00", failed=True)
    ran(thread, "make", "built it")
    thread.reply(ago(8), "One test **fails**.")
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.sees("One test fails.")
        for shown in ("Move the **orders**", "Read schema.sql and 2 more", "expected -1.00", "▸ Ran make"):
            assert shown in driver.text
        assert "built it" not in driver.text and "credit.py" not in driver.text
        await driver.press("space", "k", "k", "space")
        await driver.sees("built it")
        pane = driver.app.home.conversation.pane
        row = next(y for y, line in enumerate(pane.text.split("\n")) if "and 2 more" in line)
        await driver.pilot.click(pane, offset=(8, row))
        await driver.sees("Read credit.py")


async def test_it_follows_the_end_but_stays_still_once_scrolled_back(project, thread):
    for number in range(60):
        thread.reply(ago(9), f"Remark {number}.")
    async with driving(project.workspace, (80, 24)) as driver:
        await driver.sees("Remark 59.")
        thread.reply(time.time(), "Fresh words.")
        await driver.sees("Fresh words.")
        await driver.press("pageup", "pageup", "pageup", "pageup")
        tab = driver.app.home.conversation
        before = tab.pane.text
        assert "Remark 25." in before and "↓ more" in before
        for number in range(70):
            thread.reply(time.time(), f"Later {number}.")
        await driver.until(lambda: tab.shown.entries[-1].blocks[0].text == "Later 69.")
        assert tab.pane.text == before
        await driver.press("escape")
        await driver.sees("Later 69.")


async def test_search_and_scrollback_reach_through_threads_and_banks(project):
    old, new = project.thread(), project.thread()
    old.prompt(ago(900), "The very first words")
    ran(old, "grep", "a Quokka in the output")
    new.reply(ago(5), "The quokka again.")
    for number in range(700):
        new.reply(ago(4), f"Filler {number}.")
    project.session(threads=[old, new], banks=[(ago(7), "Halfway there.")])
    async with driving(project.workspace, (100, 24)) as driver:
        await driver.sees("Filler 699.")
        assert len(driver.app.home.conversation.shown.entries) < 100
        await driver.press("space", "/", *"quokka", "enter")
        await driver.sees("The quokka again.")
        await driver.press("enter")
        await driver.sees("a Quokka in the output")
        await driver.press("enter")
        await driver.sees("Nothing earlier has these words")
        await driver.press("escape", "G", "g")
        await driver.sees("The very first words")
        assert (
            driver.text.index("Thread 1")
            < driver.text.index("Halfway there.")
            < driver.text.index("Thread 2")
        )


async def test_a_request_stands_under_its_warning_and_an_answer_selects_the_next(
    project, thread, monkeypatch
):
    other = project.thread(9000)
    project.session("7", "Legal", threads=[other])
    thread.reply(ago(1), "Careful: this drops legacy_orders.")
    async with driving(project.workspace, (80, 24)) as driver:
        page = driver.app.home
        await driver.press("3", "2")
        with asking(project, thread, "Bash", {"command": "migrate"}) as decision:
            await driver.sees("a allow · x deny")
            assert page.row.id == "32"
            assert driver.text.index("Careful: this drops") < driver.text.index("│ migrate")
            with asking(project, other, "Bash", {"command": "make clean"}) as second:
                await driver.sees("NEEDS YOU 2")
                monkeypatch.setattr(answering, "SETTLES_IN", 3600)
                page._in_front = dict.fromkeys(page._in_front, time.monotonic() - 3600)
                await driver.press("a")
                assert await asyncio.to_thread(decision) == {"behavior": "allow"}
                await driver.sees("│ make clean")
                await driver.press("a")
                await driver.hears("only just appeared")
                monkeypatch.setattr(answering, "SETTLES_IN", 0)
                await driver.press("x")
                assert (await asyncio.to_thread(second))["behavior"] == "deny"


async def test_a_request_that_is_out_of_sight_is_shown_before_it_is_allowed(project, thread, monkeypatch):
    monkeypatch.setattr(answering, "SETTLES_IN", 0)
    async with driving(project.workspace) as driver:
        with asking(project, thread, "Bash", {"command": "migrate"}) as decision:
            await driver.sees("a allow · x deny")
            await driver.press("l", "a")
            await driver.sees("esc close")
            await driver.press("a")
            assert await asyncio.to_thread(decision) == {"behavior": "allow"}


async def test_a_finished_turn_is_read_by_moving_to_it_and_not_by_being_selected(
    project, thread, monkeypatch
):
    monkeypatch.setattr(home, "READ_AFTER", 0.01)
    thread.reply(ago(1), "Finished.")
    thread.register(ago(1), "idle")
    async with driving(project.workspace) as driver:
        await driver.sees("Finished.")
        assert driver.app.home.row.unread
        await driver.press("n")
        await driver.until(lambda: not driver.app.home.row.unread)


def test_the_groups_and_their_headings_which_give_way_to_rows(project):
    for number, status in enumerate(("idle", "busy", "waiting", "idle"), 1):
        made = project.thread(9000)
        made.register(ago(1), status)
        project.session(str(number), threads=[made])
    *rows, last = project.board().rows
    rows.append(replace(last, to_review="+8 −1"))

    def listed(room):
        return " ".join(line.id if line.key else line.title for line in grouped(rows, room))

    assert listed(8) == "NEEDS YOU 3 TO REVIEW 4 WORKING 2 IDLE 1"
    assert listed(7) == "3 4 2 1"
