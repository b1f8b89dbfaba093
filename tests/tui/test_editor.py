"""The user's words reach a thread as they were typed or pasted, and are not lost on the way."""

import asyncio

import pytest
from textual._xterm_parser import XTermParser
from textual.events import Paste

from support.hooks import asking
from support.pilot import driving
from support.project import HOSTILE, ago

SQL = "DELETE FROM orders -- a comment\n\tWHERE id = 1\n\n  AND paid"
QUESTION = {"question": "Which rows?", "options": [{"label": "All"}]}


@pytest.fixture
def thread(project, monkeypatch):
    monkeypatch.setattr("cockpit.core.actions.reply.copy_text", lambda text: False)
    monkeypatch.setattr("cockpit.tui.pages.answering.SETTLES_IN", 0)
    made = project.thread(9000)
    project.session(threads=[made])
    made.register(ago(1), "idle")
    return made


def replies(project):
    return [reply["text"] for reply in project.json("reply")["replies"]]


async def open_reply(driver):
    await driver.press("m")
    await driver.sees("Reply to 32")


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"], ids=["LF", "CR", "CRLF"])
async def test_a_pasted_reply_keeps_its_lines_and_so_does_a_change_to_it(project, thread, end):
    async with driving(project.workspace) as driver:
        await open_reply(driver)
        driver.app.post_message(Paste(SQL.replace("\n", end)))
        await driver.sees("AND paid")
        await driver.press("enter")
        await driver.sees("did not get your reply")
        assert replies(project) == [SQL]
        await open_reply(driver)
        await driver.press("enter")
        await driver.sees("send again")
        await driver.press("e")
        await driver.sees("Change the reply")
        await driver.press("x", "enter")
        await driver.until(lambda: replies(project) == [f"{SQL}x"])


async def test_no_usual_key_for_a_new_line_sends(project, thread):
    # Ctrl+J, Alt+Enter, Shift+Enter as three kinds of terminal send it, Ctrl+Enter, and a backslash.
    keys = ["\n", "\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~", "\x1bOM", "\x1b[13;5u", "\\\r"]
    async with driving(project.workspace) as driver:
        await open_reply(driver)
        for event in XTermParser().feed("".join(f"a{key}" for key in keys) + "z\r"):
            driver.app.post_message(event)
        await driver.hears("Not delivered")
    assert replies(project) == ["a\n" * len(keys) + "z"]


async def test_a_draft_outlives_escape_and_a_refusal_and_is_its_sessions_alone(project, thread):
    project.session("40")
    project.configure("[requests]\nanswering = false")
    async with driving(project.workspace) as driver:
        await open_reply(driver)
        await driver.press(*"Quokka", "escape", "j", "m")
        await driver.sees("Reply to 40")
        assert "Quokka" not in driver.text
        await driver.press("escape", "k")
        await open_reply(driver)
        await driver.press("s", "enter")
        await driver.hears("turned off")
        await open_reply(driver)
        await driver.sees("Quokkas")


async def test_pasted_markup_and_escapes_show_as_text(project, thread):
    async with driving(project.workspace) as driver:
        await open_reply(driver)
        driver.app.post_message(Paste(HOSTILE))
        await driver.sees("a[/bold]b")
        assert "\x1b" not in driver.text


@pytest.mark.parametrize(
    ("key", "hint", "call"),
    [
        ("X", "Your words", ("Bash", {"command": "make"})),
        ("a", "A choice, or", ("AskUserQuestion", {"questions": [QUESTION]})),
    ],
    ids=["why not", "an answer"],
)
async def test_the_words_for_a_request_keep_their_lines(project, thread, key, hint, call):
    async with driving(project.workspace) as driver:
        with asking(project, thread, *call) as decision:
            await driver.until(lambda: (row := driver.app.whole.rows[0]).request and row.request.answerable)
            await driver.press(key)
            await driver.sees(hint)
            driver.app.post_message(Paste(SQL))
            await driver.sees("new line")
            await driver.sees("AND paid")
            await driver.press("enter")
            made = await asyncio.to_thread(decision)
    assert (made.get("message") or made["updatedInput"]["answers"]["Which rows?"]) == SQL
