"""A sentence that is typed at the wrong moment does nothing."""

import pytest

from cockpit.tui import typing_guard
from cockpit.widgets.editor import Editor
from support.pilot import driving
from support.project import ago

SENTENCES = [
    *(
        "Not on prod",
        "No",
        "do not run it on prod",
        "add tests first",
        "make it faster",
        "run it",
        "by all means",
    ),
    *(
        "can you stop",
        "End it by Friday",
        "Wait",
        "Revert that",
        "find it",
        "quit that",
        "Quick, stop",
        "edit it",
    ),
    *(
        "yes",
        "ls",
        "git status",
        "hm ok",
        "the box, x it",
        "32 and go",
        "try again",
        "xml is fine",
        "please wait",
        "a bit later",
    ),
    *("cc Sam on this", "www.example.com is down", "aah, wait", "xxx", "bbq at six"),
]


@pytest.fixture(autouse=True)
def guarded(monkeypatch):
    """However slow the machine is, every key of a test counts as part of one sentence."""
    monkeypatch.setattr(typing_guard, "HOLD", 3600)
    monkeypatch.setattr(typing_guard, "QUIET", 3600)


@pytest.fixture
def thread(project):
    made = project.thread(9000)
    made.register(ago(1), "idle")
    project.session(threads=[made])
    return made


async def test_no_sentence_gets_as_far_as_an_action_that_changes_something(project, thread, monkeypatch):
    async with driving(project.workspace) as driver:
        app, done = driver.app, []
        monkeypatch.setattr(type(app.host), "note_use", lambda _, name: done.append(name))
        for sentence in SENTENCES:
            driver.burst(f"{sentence}\r")
            await driver.press("f9")
            if isinstance(app.screen, Editor):
                await driver.sees("Enter is off")
                app.screen._lines.clear()
            await driver.press("escape", "escape")
            await driver.until(lambda: app.screen is app.home, sentence)
        assert set(done) <= {
            "new",
            "sessions-reply",
            "sessions-open",
            "evidence",
            "brief",
            "triage",
            "packet",
            "sessions",
        }
        assert "looked like typing" in driver.told
    assert [row["id"] for row in project.json("status")["sessions"]] == ["32"]
    assert project.json("reply")["replies"] == []


async def test_a_command_key_acts_after_its_wait_or_at_a_move_and_escape_takes_it_back(
    project, thread, monkeypatch
):
    async with driving(project.workspace) as driver:
        await driver.press("z", "escape", "down")
        assert not driver.told
        await driver.press("z", "down")
        await driver.hears("snoozed")
        monkeypatch.setattr(typing_guard, "HOLD", 0.01)
        await driver.press("z")
        await driver.hears("awake")


@pytest.mark.parametrize("keys", [("m", *"Yes", "enter"), ("m", *"yes", "enter", "ctrl+s")])
async def test_a_quick_reply_goes_with_a_capital_or_once_it_is_confirmed(project, thread, keys):
    async with driving(project.workspace) as driver:
        await driver.press(*keys)
        await driver.until(lambda: driver.app.home.row.replies)
    assert [reply["text"].lower() for reply in project.json("reply")["replies"]] == ["yes"]
