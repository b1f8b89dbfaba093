"""The decision packet, export, and the triage screens."""

import json
import time

import pytest

from cockpit.core.sessions import outbox
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.core.triage.packet import build_packet
from support.backlog import REGISTRY, day, items, read
from support.pilot import driving


@pytest.fixture
def waiting(project):
    thread = project.thread(9000)
    project.session(threads=[thread], pending=f"- Approve the copy (waiting on you, added {day(5)})")
    courier = f"### Choose a courier\n**Waiting on:** you\n**Added:** {day(3)}\n**Options:** Post; Van\n"
    project.write(REGISTRY, courier + "### Launch\n**Depends on:** choose a courier\n")
    return thread


def test_the_packet_ranks_by_what_is_blocked_and_a_long_wait_tops_the_brief(project, waiting):
    cards = project.json("triage", "packet")["items"]
    assert [(card["title"], card["blocks"]) for card in cards] == [
        ("Choose a courier", ["Launch"]),
        ("Approve the copy", []),
    ]
    assert cards[0]["choices"] == ["Post", "Van"]
    waiting.register(time.time(), "waiting")
    assert project.json("brief")["needs_you"][0]["text"] == "Approve the copy"
    project.run("triage", "escalate", cards[1]["id"])
    assert "(BLOCKED_ESCALATED)" in project.read(cards[1]["path"])
    told = project.hook("SessionStart", waiting, source="startup")["hookSpecificOutput"]["additionalContext"]
    assert "do not work around them:\n> - Approve the copy" in told


def test_only_a_confirmed_answer_reaches_the_session_and_only_once(project, waiting):
    item = build_packet(project.workspace, read(project))[1].pending.item

    def heard():
        return project.hook("UserPromptSubmit", waiting, prompt="Go on").get("hookSpecificOutput", {})

    selected = CardAnswer(note="Shorter").toggled("Approved")
    confirmed = selected.toggled("Approved")
    for answer in (selected, confirmed, confirmed.toggled("Approved")):
        save_answer(project.workspace, item, answer)
    assert heard() == {}
    save_answer(project.workspace, item, confirmed)
    assert "> Answer: Approved\n> Note: Shorter" in heard()["additionalContext"]
    assert heard() == {}
    assert "gated" not in items(project)["Approve the copy"]["flags"]
    save_answer(project.workspace, item, CardAnswer("Rejected", "confirmed"))
    assert "Rejected" not in project.run("catch-up", "32").stdout
    assert "> Answer: Rejected" in project.run("catch-up", "32", thread=project.thread()).stdout


def test_export_never_replaces_a_file_that_it_did_not_write(project, waiting):
    theirs = project.write("site/decision-packet.json", '{"mine": true}')
    assert "did not write" in project.run("export", "site", code=1).stderr
    assert [path.name for path in theirs.parent.iterdir()] == [theirs.name]
    theirs.unlink()
    for _ in range(2):
        assert len(project.json("export", "site")["files"]) == 4
    assert json.loads(project.read("site/sessions.json"))["sessions"][0]["id"] == "32"
    assert len(json.loads(theirs.read_text())["items"]) == 2


async def test_the_screen_takes_a_registry_to_zero_stale_and_back(project):
    project.session(pending="")
    original = "".join(f"- [ ] Chore {n} (added {day(500 - n)})\n" for n in range(450))
    project.write(REGISTRY, original)
    async with driving(project.workspace) as driver:
        await driver.press("t")
        await driver.sees("450 open, 0 overdue, 450 stale")
        await driver.press("x", "x", "space", "space", "f", "3", "2", "enter")
        await driver.until(lambda: sum(p.item.session == "32" for p in driver.app.host.board.pending) == 2)
        driver.burst("z\r")
        await driver.sees("448 open, 0 overdue, 447 stale")
        await driver.press("/", *"stale", "enter", "*", "K")
        await driver.sees("0 open, 0 overdue")
        assert project.read(REGISTRY).startswith("- [x] Chore 0 (added")
        await driver.press(*"uuuuu")
        await driver.until(lambda: project.read(REGISTRY) == original)
        await driver.sees("450 open, 0 overdue, 450 stale")


async def test_cards_have_three_states_and_a_note_that_saves_itself(project, waiting):
    def card():
        found = project.json("triage", "packet")["items"][1]
        return found["state"], found["note"]

    async with driving(project.workspace, demo=True) as driver:
        await driver.press("p", "j", "j", "j")
        for state in ("selected", "confirmed", "cleared"):
            await driver.press("space")
            assert card() == (state, "")
        await driver.press("m", *"Ok", "escape", "r")
        await driver.sees("Resuming 32")
        assert card() == ("confirmed", "Ok")


async def test_a_confirmed_cards_note_is_not_delivered_half_typed(project, waiting):
    def message():
        return "".join(outbox.messages(project.workspace.state, "32").values())

    async with driving(project.workspace, demo=True) as driver:
        await driver.press("p", "j", "j", "j", "space", "space", "m", *"Do")
        assert "Answer: Approved" in message() and "Note" not in message()
        await driver.press(*"ne", "enter")
        assert "Note: Done" in message()


async def test_decisions_in_the_inbox_are_applied_only_on_a_key(project):
    project.write(REGISTRY, "- [ ] One\n")
    decisions = [
        {"id": items(project)["One"]["id"], "action": " Close. "},
        {"id": "nothing", "action": "keep"},
    ]
    async with driving(project.workspace) as driver:
        await driver.press("t")
        project.write("inbox/board/1.json", json.dumps({"decisions": decisions}))
        await driver.sees("2 in the inbox")
        await driver.sees("close, from board")
        assert project.read(REGISTRY) == "- [ ] One\n"
        await driver.press("I", "enter")
        await driver.sees("1 in the inbox")
    assert project.read(REGISTRY) == "- [x] One\n"
    assert [entry["item"] for entry in project.json("triage", "inbox")["decisions"]] == [None]


async def test_keys_typed_past_a_dialog_reach_the_items_they_were_meant_for(project):
    project.write(REGISTRY, "".join(f"- [ ] Chore {n} (added {day(50 - n)})\n" for n in range(4)))
    async with driving(project.workspace) as driver:
        await driver.press("t")
        await driver.sees("4 open")
        driver.burst("z\rz\rx")
        await driver.sees("3 open, 0 overdue, 1 stale")
    lines = project.read(REGISTRY).splitlines()
    assert [("deferred" in line, "[x]" in line) for line in lines[:3]] == [(True, False)] * 2 + [
        (False, True)
    ]


async def test_a_key_adds_an_item_and_a_banks_open_loop_is_one_already(project):
    project.session(pending="", banks=[(time.time(), "Done.\n\n**Open loops**\n- Ask about VAT\n- None")])
    async with driving(project.workspace) as driver:
        await driver.press("t")
        await driver.sees("1 open")
        await driver.press("ctrl+n", *"Clay", "enter")
        await driver.sees("2 open")
    assert {title: item["session"] for title, item in items(project).items()} == {
        "Ask about VAT": "32",
        "Clay": None,
    }
