"""The app in a terminal, with the real `claude` in the background."""

import json
import time

from support.codex_lab import real_codex
from support.mock_api import say, use
from support.mock_responses import runs, says
from support.private import privately


def open_app(project, lab):
    """The app does not know that it is in tmux, which is only the test's terminal."""
    project.session("7", "Legal")
    app = lab.open("-u", "TMUX", "-u", "TMUX_PANE", "cockpit")
    lab.sees(app, "Not started yet")
    return app


def write(lab, app, key, box, words):
    lab.press(app, key)
    lab.sees(app, box)
    lab.press(app, "-l", words)
    lab.press(app, "Enter")


def answer(lab, app, shown, key):
    lab.sees(app, shown)
    time.sleep(1.1)
    lab.press(app, key)


@privately
def test_a_task_is_started_watched_steered_entered_and_closed(project, lab):
    count = "for n in 1 2 3; do echo shelf $((n * 111)); done; sleep 600"
    lab.api.scenes["Count the shelves"] = lambda _: [use("Bash", command=count)]
    lab.api.scenes["Only the top"] = lambda _: [say("The top one has **nine** mugs.")]
    app = open_app(project, lab)
    write(lab, app, "N", "What is the task", "Count the shelves")
    answer(lab, app, "a allow", "a")
    lab.sees(app, r"(?s)You +Count the shelves.*● running.*│ shelf 333")
    lab.press(app, "C-x")
    lab.sees(app, "Interrupted Session 8")
    write(lab, app, "m", "Reply to 8", "Only the top")
    lab.sees(app, "Claude +The top one has nine mugs")

    lab.press(app, "Enter")
    lab.until(lambda: "Conversation" not in lab.screen(app) and "❯" in lab.screen(app), "the thread's screen")
    project.session("9", "Made meanwhile")
    time.sleep(1)
    lab.press(app, "C-z")
    lab.sees(app, "(?s)Conversation.*9 Made meanwhile")

    lab.press(app, "C-k")
    lab.sees(app, "Close the thread of 8")
    lab.press(app, "y")
    lab.sees(app, "8 Count the shelves · closed")
    assert len(lab.panes()) == 2


@privately
def test_a_dialog_that_holds_up_a_start_is_shown_and_answered_in_the_thread(project, lab):
    project.write(".mcp.json", json.dumps({"mcpServers": {"stock": {"command": "true"}}}))
    lab.api.scenes["Count the shelves"] = lambda _: [say("There are four.")]
    app = open_app(project, lab)
    write(lab, app, "N", "What is the task", "Count the shelves")
    lab.sees(app, "(?s)Its terminal shows.*stock")
    lab.press(app, "Enter")
    lab.until(lambda: "Conversation" not in lab.screen(app) and "stock" in lab.screen(app), "the dialog")
    time.sleep(1)
    lab.press(app, "Enter")
    lab.sees(app, "There are four")
    lab.press(app, "C-z")
    lab.sees(app, "Claude +There are four")


@privately
def test_a_codex_task_is_watched_answered_and_entered(project, lab):
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: mugs.txt\n+nine\n*** End Patch\nEOF"
    asking = runs("touch counted", sandbox_permissions="require_escalated", justification="Need it")
    with real_codex(project, lab) as codex:
        steps = [runs("echo shelf $((3 * 111)); exit 2"), asking, runs(patch), says("It has **nine**.")]
        codex.scenes["Count the shelves"] = lambda _: steps
        app = open_app(project, lab)
        lab.press(app, "N")
        lab.sees(app, "What is the task")
        lab.press(app, "-l", "Count the shelves")
        lab.press(app, "Tab", "Tab", "Space", "Enter")
        lab.sees(app, "(?s)✗ failed.*│ shelf 333.*│ touch counted")
        answer(lab, app, "a allow", "a")
        lab.sees(app, r"(?s)Ran touch counted.*Edited mugs.txt +\+1.*Codex +It has nine")
        assert lab.screen(app).count("Ran touch counted") == 1
        lab.press(app, "Enter")
        lab.until(
            lambda: "Conversation" not in lab.screen(app) and "nine" in lab.screen(app), "its own screen"
        )
