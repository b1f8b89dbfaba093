"""A session's conversation, read from its end a page at a time."""

import json
import os
import sys
import time

import pytest

from cockpit.agents.blocks import LONGEST_OUTPUT
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.conversation import read_page
from cockpit.core.sessions.status_log import log_bank
from support.project import ago
from support.rollout import Rollout
from support.rows import filed


def row_of(project, number="32"):
    return BoardBuilder(project.workspace).build().row(number)


def whole(row, count=1000):
    page = read_page(row, count=count)
    blocks = page.blocks
    while page.earlier:
        page = read_page(row, page.earlier, count)
        blocks = page.blocks + blocks
    return blocks


def outline(blocks):
    return [(block.kind, block.text) for block in blocks]


def test_words_calls_diffs_and_failures(project):
    thread = project.thread()
    project.session(threads=[thread])
    thread.prompt(ago(9), "Keep *this*\n  as typed")
    edit = {"file_path": str(project.root / "a.py"), "old_string": "x = 1", "new_string": "x = 2"}
    thread.call(ago(8), "Edit", edit)
    first, second = (thread.ask(ago(7), "Bash", {"command": name}) for name in ("make", "pytest"))
    thread.result(ago(6), first, "x" * 50_000 + "built")
    thread.result(ago(6), second, "\x1b[31m1 failed\x1b[0m", failed=True)
    thread.reply(ago(5), "One test **fails**.")
    thread.ask(ago(4), "Bash", {"command": "sleep 9"})
    _, typed, edited, made, tested, answer, running = whole(row_of(project))
    assert (typed.text, answer.text) == ("Keep *this*\n  as typed", "One test **fails**.")
    assert (edited.text, edited.output, edited.is_diff) == ("a.py", "@@\n-x = 1\n+x = 2", True)
    assert made.output.endswith("built")
    assert len(made.output) < LONGEST_OUTPUT + 100
    assert (tested.output, tested.has_failed, made.has_failed) == ("1 failed", True, False)
    assert (running.is_open, tested.is_open) == (True, False)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_pages_of_any_size_give_the_same_conversation_across_threads_and_banks(project, count):
    old, new = project.thread(), project.thread()
    project.session(
        threads=[new, old], banks=[(ago(900), "Long ago"), (ago(70), "Half"), (ago(45), "Cycled")]
    )
    for thread, start in ((old, 100), (new, 40)):
        for step in range(4):
            at = ago(start - 12 * step)
            thread.prompt(at, f"Step {start} {step}")
            calls = [thread.ask(at, "Read", {"file_path": name}) for name in "ab"]
            for call in calls:
                thread.result(at, call)
    row = row_of(project)
    blocks = whole(row)
    assert outline(whole(row, count)) == outline(blocks)
    assert not any(block.is_open for block in whole(row, count))
    assert len({block.id for block in blocks}) == len(blocks)
    told = [block.text or block.label for block in blocks if block.kind != "call"]
    assert told[:9] == [
        *("Long ago", "Thread 1", "Step 100 0", "Step 100 1", "Step 100 2"),
        *("Half", "Step 100 3", "Cycled", "Thread 2"),
    ]


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize(
    ("story", "is_logged"),
    [
        ("Thread 1, Go, Bank", False),
        ("Thread 1, Go, Bank, Thread 2, Resume, More", False),
        ("Bank, Thread 1, Go", True),
        ("Thread 1, Go, Bank, More", True),
        ("Thread 1, Go, Thread 2, Resume, Bank, More", True),
        ("Thread 1, Go, Bank, Thread 2, Resume, Bank again, More", True),
    ],
)
def test_a_bank_has_its_place_within_a_minute(project, story, is_logged, count):
    minute, threads, banks = ago(10) // 60 * 60, [], []
    for place, step in enumerate(story.split(", ")):
        at = minute + 5 + 5 * place
        if step.startswith("Thread"):
            threads.append(project.thread())
        elif step.startswith("Bank"):
            banks.append((at, step))
        else:
            threads[-1].prompt(at, step)
    project.session(threads=threads, banks=banks)
    if is_logged:
        for at, summary in banks:
            log_bank(project.workspace, project.survey().session("32"), None, summary, [], at)
    assert ", ".join(block.text or block.label for block in whole(row_of(project), count)) == story


@pytest.mark.parametrize("count", [1, 100])
def test_what_the_user_went_back_on_is_left_out(project, count):
    chain = filed(project)
    kept = chain.exchange("First", "One")
    chain.exchange("Wrong turn", "Oops")
    chain.last = kept
    chain.exchange("Second", "Two")
    assert [block.text for block in whole(row_of(project), count)][1:] == ["First", "One", "Second", "Two"]


def test_kept_words_outlive_the_transcript_until_they_are_forgotten(project):
    chain = filed(project)
    chain.exchange("Which courier?", "The post office.")
    chain.call("Bash")
    row_of(project)
    chain.path.unlink()
    blocks = whole(row_of(project), 1)
    assert outline(blocks)[1:] == [("typed", "Which courier?"), ("answer", "The post office.")]
    assert "expired" in blocks[0].text
    project.run("forget", chain.id, "--yes")
    assert "courier" not in str(whole(row_of(project)))


def test_a_forgotten_thread_shows_no_words_although_its_transcript_is_there(project):
    chain = filed(project)
    chain.exchange("Which courier?", "The post office.")
    project.run("forget", chain.id, "--yes")
    assert [block.kind for block in whole(row_of(project))] == ["thread"]


def test_damaged_and_half_written_lines_cost_only_themselves(project):
    chain = filed(project)
    chain.prompt("Before")
    odd = {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t", "input": 3}]}}
    with chain.path.open("ab") as file:
        file.write(b"\xff\xfe\n[]\n\r\n" + json.dumps(odd).encode() + b"\r\n")
    chain.reply("Half an emoji \ud83d")
    with chain.path.open("ab") as file:
        file.write(b'{"type":"user","mess')
    words = [block.text for block in whole(row_of(project)) if block.kind in ("typed", "answer")]
    assert words == ["Before", "Half an emoji \ufffd"]


@pytest.mark.skipif(sys.platform == "win32", reason="the folder is named after a POSIX user")
def test_a_running_command_has_its_latest_output(project, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", str(tmp_path))
    thread = project.thread()
    project.session(threads=[thread])
    thread.ask(time.time() - 5, "Bash", {"command": "make"})
    tasks = tmp_path / f"claude-{os.getuid()}" / thread.path.parent.name / thread.id / "tasks"
    tasks.mkdir(parents=True)
    (tasks / "b1.output").write_text("compiling\nlinking\n")
    assert whole(row_of(project))[-1].output == "compiling\nlinking"
    (tasks / "b2.output").write_text("another command's")
    assert whole(row_of(project))[-1].output == ""


@pytest.mark.parametrize("legacy", [True, False])
def test_codex_in_both_dialects(project, legacy):
    rollout = Rollout(project, legacy=legacy)
    rollout.turn("Fix it", "Fixed.", edit="a.py")
    call = {"name": "exec_command", "call_id": "c1", "arguments": json.dumps({"cmd": "pytest"})}
    rollout.line("response_item", type="function_call", **call)
    if not legacy:
        item = {"type": "CommandExecution", "id": "c1", "command": ["sh", "-c", "pytest"], "exit_code": 1}
        rollout.event("item_completed", item=item | {"aggregated_output": "1 failed\n"})
    output = "Process exited with code 1\nOutput:\n1 failed\n"
    rollout.line("response_item", type="function_call_output", call_id="c1", output=output)
    project.session(threads=[rollout])
    _, typed, edited, answer, ran = whole(row_of(project), 1)
    assert (typed.text, edited.text, edited.is_diff, answer.label) == ("Fix it", "a.py", True, "Codex")
    assert (ran.text, ran.output, ran.has_failed) == ("pytest", "1 failed", True)
