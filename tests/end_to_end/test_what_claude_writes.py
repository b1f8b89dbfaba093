"""What the real `claude` writes when the user rewinds, answers, types ahead and refuses."""

import json
import os
import subprocess
import time

import pytest

from support.mock_api import say, use
from support.rows import said

QUESTION = {"question": "Which box?", "header": "Box", "multiSelect": False}
QUESTION["options"] = [{"label": label, "description": "A box"} for label in ("Red", "Blue")]


def choose(lab, pane, dialog, *keys):
    lab.sees(pane, dialog)
    for key in keys:
        # Claude Code ignores keys on a dialog that has just opened.
        time.sleep(1)
        lab.press(pane, key)


def test_the_conversation_is_what_the_thread_itself_knows(project, lab):
    pane = lab.by_hand("--allowedTools", "Bash(cat *)")
    os.mkfifo(project.root / "gate")
    steps = [use("AskUserQuestion", questions=[QUESTION]), use("Bash", command="cat gate")]
    lab.api.scenes["@@ask"] = lambda _: [*steps, use("Bash", command="touch a"), say("Through.")]
    lab.exchange(pane, "Draft the price list")
    lab.exchange(pane, "Drop the blue range")
    lab.type(pane, "/rewind")
    choose(lab, pane, "Restore the code", "Up", "Enter")
    choose(lab, pane, "Restore conversation", "Enter")
    choose(lab, pane, "─\n❯.Drop the blue", "C-u")
    lab.type(pane, "@@ask")
    choose(lab, pane, "Which box", "Enter")
    choose(lab, pane, "Answered", "Leave the prices", "Enter")
    lab.until(lambda: "enqueue" in next(project.claude.glob("projects/*/*.jsonl")).read_text(), "the queue")
    (project.root / "gate").write_text("open")
    choose(lab, pane, "Do you want to proceed", "Up", "Tab", "Use staging", "Enter")
    thread = lab.thread(pane)["sessionId"]
    lab.until(lambda: "Through." in said(project, thread), "the last answer")
    expected = ["Draft the price list", "Understood.", "@@ask", "Which box?", "Red", "Leave the prices"]
    assert said(project, thread) == [*expected, "Use staging", "Through."]


@pytest.mark.parametrize(
    ("model", "env"),
    [
        ("opus", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}),
        ("opus", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}),
        ("glm-5", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}),
        ("glm-5", {}),
    ],
)
def test_it_compacts_where_the_gauge_says(project, lab, model, env):
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["claude", "-p", "--model", model, *streams], env=lab.env | env, **pipes) as claude:

        def compacts_before(tokens):
            lab.api.tokens, rows = tokens, []
            print(
                json.dumps({"type": "user", "message": {"role": "user", "content": "Go"}}), file=claude.stdin
            )
            while not rows or rows[-1]["type"] != "result":
                rows.append(json.loads(claude.stdout.readline()))
            return any(row.get("subtype") == "compact_boundary" for row in rows), rows[-1]["session_id"]

        (thread,) = {compacts_before(20_000)[1] for _ in range(3)}
        lab.until(
            lambda: any(b'"assistant"' in p.read_bytes() for p in project.claude.glob("projects/*/*.jsonl")),
            "a reply",
        )
        point = project.json("thread", thread, env=env)["context"]["window"] - 33_000
        assert [compacts_before(point + more)[0] for more in (-3000, 3000, 0)] == [False, False, True]
