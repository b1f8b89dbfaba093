"""What the page says of a reply or a bank is what happened."""

import json
import subprocess
import sys
import time

import pytest

from cockpit.base.system.waiting import soon
from cockpit.core.launch.start import refuse_if_open
from cockpit.core.requests import queue
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.survey import Survey
from support.project import ago
from support.web import Served


@pytest.fixture
def thread(project):
    made = project.thread(1000)
    project.session(threads=[made])
    return made


def showing(served, path, words):
    assert soon(lambda: words in served.ask(path).text, 30)
    return served.ask(path).text


def test_a_reply_on_its_way_is_neither_cancelled_nor_sent_again(project, thread):
    kept = queue.keep(project.workspace, "32", thread.id, "Go on", time.time(), queue.UNDER_WAY)
    with Served("web") as served:
        page = showing(served.sign_in(), "/session?n=32", "is on its way")
        assert "not delivered" not in page and "Send again" not in page
        for verb in ("cancel", "send"):
            refusal = json.loads(served.ask("/do/kept", {"do": verb, "reply": kept.id}).text)
            assert "already on its way" in refusal["message"]
    assert [reply["state"] for reply in project.json("reply")["replies"]] == ["sending"]


def test_a_reply_whose_sender_died_needs_the_user(project, thread):
    sending = (
        "import sys, time; from cockpit.core.requests import queue;"
        "from cockpit.base.workspace.workspace import open_workspace;"
        "queue.keep(open_workspace(), '32', sys.argv[1], 'Go on', time.time(), queue.UNDER_WAY)"
    )
    subprocess.run([sys.executable, "-c", sending, thread.id], check=True)
    with Served("web") as served:
        page = showing(served.sign_in(), "/", "Cockpit stopped while sending it")
    assert "Send again" in page and "Nothing needs you" not in page and "<title>(1)" in page
    assert project.status()["needs_you"] and "✗ not sent" in project.run("status").stdout


def test_a_bank_that_failed_says_so_and_can_be_tried_again(project, thread):
    fork = project.thread(1000)
    set_binding(project.workspace, fork.id, session="32", role="bank", parent=thread.id, at=ago(60))
    fork.reply(time.time(), "I could not store it.")
    fork.register(time.time(), "idle")
    with Served("web") as served:
        page = showing(served.sign_in(), "/session?n=32", "stopped without storing an entry")
    assert "banking" not in page and 'value="bank"' in page
    survey = Survey(project.workspace)
    refuse_if_open(survey, "bank", survey.session("32"))
    project.session(threads=[thread], banks=[(ago(1), "It went well.")])
    assert project.board().rows[0].failed_bank is None
