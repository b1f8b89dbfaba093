"""The server carries out each decision and each press once, and only on what the user saw."""

import json
import re
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cockpit.core.sessions import outbox
from cockpit.core.triage.answers import CardAnswer, save_answer
from support.hooks import asking, held
from support.project import ago
from support.web import Served

REGISTRY = "pending-tasks-registry.md"
ITEMS = "- [ ] Choose the paper (waiting on you)\n- [ ] Order tape\n- [ ] Fix the footer"


@pytest.fixture
def served(project):
    project.session(pending=ITEMS)
    with Served("web") as running:
        yield running.sign_in()


def seen(served, title):
    """Return what a card names, with a new id, once the page has that card."""
    deadline = time.monotonic() + 30
    while not (form := re.search(f'<form[^>]*data-title="{title}"[^>]*>', served.ask("/triage").text)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return dict(re.findall(r'data-(\w+)="(.*?)"', form[0])) | {"id": secrets.token_hex(16)}


def send(served, decision, **more):
    return json.loads(served.ask("/do/decision", decision | more).text)


def open_titles(project):
    return {item["title"] for item in project.json("triage")["items"]}


def heard(project):
    return outbox.take(project.workspace.state, "32", 9999)


def test_a_copy_of_a_decision_does_nothing_even_after_a_newer_answer_and_a_restart(project, served):
    yes = seen(served, "Choose the paper") | {"do": "answer", "choice": "Yes, go ahead"}
    with ThreadPoolExecutor(4) as pool:
        assert {one["state"] for one in pool.map(lambda _: send(served, yes), range(4))} == {"sent"}
    assert len(heard(project)) == 1
    item = next(one.item for one in project.board().pending if one.item.waits_on_user)
    save_answer(project.workspace, item, CardAnswer("No", "confirmed", "Too dear"))
    with Served("web") as again:
        late = seen(again.sign_in(), "Choose the paper")["id"]
        assert send(again, yes)["state"] == "sent"
        assert "It is now “No”" in send(again, yes, id=late)["message"]
    assert ["Too dear" in told for told in heard(project)] == [True]


def test_an_undo_that_overtakes_its_decision_cancels_it(project, served):
    close = seen(served, "Order tape") | {"do": "close"}
    assert send(served, close, undo="yes")["state"] == send(served, close)["state"] == "undone"
    assert "Order tape" in open_titles(project)


def test_an_undo_takes_back_only_the_decision_that_it_names(project, served):
    tape, footer = seen(served, "Order tape"), seen(served, "Fix the footer")
    project.run("triage", "keep", tape["item"])
    assert send(served, tape, do="close")["state"] == "refused"
    assert send(served, footer, do="close")["state"] == "sent"
    project.run("triage", "close", tape["item"])
    for decision in (tape, footer, footer):
        assert send(served, decision, undo="yes")["state"] == "undone"
    assert open_titles(project) == {"Choose the paper", "Fix the footer"}


def test_an_open_loop_is_closed_and_opened_again(project, served):
    project.session("33", "Other", banks=[(ago(60), "**Open loops:**\n- Ring the printer")])
    close = seen(served, "Ring the printer") | {"do": "close"}
    assert send(served, close)["state"] == "sent" and "Ring the printer" not in open_titles(project)
    assert send(served, close, undo="yes")["state"] == "undone" and "Ring the printer" in open_titles(project)


def test_a_decision_may_build_on_the_devices_own_earlier_one(project, served):
    keep = seen(served, "Order tape") | {"do": "keep"}
    send(served, keep)
    assert send(served, keep, id="a" * 32, do="close")["state"] == "refused"
    assert send(served, keep, id="b" * 32, do="close", after=keep["id"])["state"] == "sent"
    assert "Order tape" not in open_titles(project)


def test_an_answer_that_was_heard_is_neither_undone_nor_told_again(project, served):
    yes = seen(served, "Choose the paper") | {"do": "answer", "choice": "Yes, go ahead"}
    no = yes | {"id": "a" * 32, "choice": "No", "after": yes["id"]}
    send(served, yes)
    assert len(heard(project)) == 1
    assert (send(served, no)["state"], send(served, no, undo="yes")["state"]) == ("sent", "undone")
    stays = send(served, yes, undo="yes")
    assert (stays["state"], heard(project)) == ("sent", []) and "already been told" in stays["message"]


def test_a_second_copy_of_a_press_gets_the_first_ones_answer(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    with Served("web") as served, asking(project, thread, "Bash", {"command": "make"}):
        served.sign_in()
        form = {"request": held(project)["id"], "do": "allow", "once": "a"}
        first, second = (json.loads(served.ask("/do/answer", form).text) for _ in range(2))
        assert first["ok"] and second == first
        after_restart = served.ask("/do/answer", form | {"once": "b", "tried_in": "another run"})
        assert "restarted" in json.loads(after_restart.text)["message"]


@pytest.mark.parametrize(
    "written",
    [
        "- [ ] Pick a font (waiting on you)\r\n  - two are on the desk\r\n- [ ] Other\r\n",
        "1. [ ] Other\n2. [ ] Pick a font (waiting on you)",
        "### Pick a font\n\nStatus: waiting on you\n\n### Other\n\nStatus: READY\n",
        "| Task | Status | Notes |\n| --- | --- | --- |\n| Pick a font | waiting on you | two |\n",
        "| Status | Task |\n| --- | --- |\n| waiting on you | Pick a font |\n",
    ],
)
def test_an_answer_with_no_session_is_written_into_its_item_and_taken_out_again(project, written):
    path = project.root / REGISTRY
    path.write_bytes(written.encode())
    item = next(one.item for one in project.board().pending if one.item.waits_on_user)
    before = open_titles(project)
    for note in ("first", "a | b\n# DONE (session 9) --> <b> ”"):
        save_answer(project.workspace, item, CardAnswer("No", "confirmed", note))
    text = path.read_text("utf-8")
    assert (text.count("Answered on"), "No - a" in text, open_titles(project)) == (1, True, before)
    save_answer(project.workspace, item, CardAnswer())
    assert path.read_bytes() == written.encode()
