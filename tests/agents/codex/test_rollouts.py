"""Codex's rollouts, in both dialects."""

import csv
import os
import shutil
import subprocess
import sys
import time

import pytest
import zstandard

from cockpit.agents.codex.live import Writers
from cockpit.agents.transcript import Tail
from support.rollout import Rollout
from support.rows import said


@pytest.fixture(params=[False, True], ids=["paginated", "legacy"])
def rollout(project, request):
    made = Rollout(project, legacy=request.param)
    project.session(threads=[made])
    return made


def spent(project):
    usage = project.json("usage")
    assert usage["totals"]["input"] == 0
    rows = csv.DictReader(project.run("usage", "--csv").stdout.splitlines())
    assert sum(int(row["codex_tokens"]) for row in rows) == sum(usage["codex"]["totals"].values())
    return usage["codex"]["totals"]["input"] + usage["codex"]["totals"]["cache_read"]


def test_a_thread_has_its_context_work_words_and_tokens(project, rollout):
    rollout.turn("Price the mugs", edit="prices.csv")
    rollout.turn("And the cups", "Keep the saucers?", 230_000)
    row = project.status()
    assert (row["agent"], row["unbanked"], row["line"]) == (
        "codex",
        {"prompts": 2, "files": 1},
        "Keep the saucers?",
    )
    assert [row["context"][key] for key in ("window", "percent", "level")] == [258_400, 89, "critical"]
    assert said(project, rollout.id) == ["Price the mugs", "Done.", "And the cups", "Keep the saucers?"]
    assert spent(project) == 231_000
    assert project.json("thread", rollout.path)["agent"] == "codex"


def test_it_is_closed_only_where_codex_would_have_left_a_lock(project, rollout):
    rollout.turn("Go")
    assert project.status()["live"] == "unknown"
    stale = project.home / f".codex/thread-writer-locks/{rollout.id}.lock"
    stale.parent.mkdir()
    stale.touch()
    assert project.status()["live"] == "closed"


@pytest.mark.skipif(sys.platform != "linux", reason="needs waitid")
def test_a_killed_codex_has_ended_even_if_its_terminal_never_collects_it(project, rollout):
    lock = project.home / f".codex/thread-writer-locks/{rollout.id}.lock"
    lock.parent.mkdir(parents=True)
    program, writers = shutil.copy(shutil.which("bash"), project.home / "codex"), Writers()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, "-c", 'exec 3>"$0"; echo; read', lock], **pipes) as codex:
        codex.stdout.readline()
        assert [process.pid for process in writers.running(lambda _: Tail())] == [codex.pid]
        codex.kill()
        os.waitid(os.P_PID, codex.pid, os.WEXITED | os.WNOWAIT)
        assert writers.running(lambda _: Tail()) == []


def test_a_rolled_back_turn_is_paid_for_but_not_said(project, rollout):
    rollout.turn("Keep this")
    rollout.turn("Not this")
    rollout.event("thread_rolled_back", num_turns=1)
    rollout.turn("But this")
    assert said(project, rollout.id)[::2] == ["Keep this", "But this"]
    assert (project.status()["unbanked"]["prompts"], spent(project)) == (2, 3000)


def test_forks_subagents_and_imports_count_nothing_twice(project, rollout):
    turn, legacy = rollout.turn("Go"), rollout.legacy
    rollout.turn("From Claude", turn="external-import-turn-1")
    fork = Rollout(project, legacy=legacy, ts=rollout.ts + 5, forked_from_id=rollout.id)
    fork.turn("Go", turn=turn)
    fork.turn("On", tokens=200)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": rollout.id}}}
    helper = Rollout(project, legacy=legacy, source=source, subagent_history_start_ordinal=10)
    helper.turn("Handed down")
    helper.turn("Look", tokens=30, edit="notes.md")
    assert spent(project) == 1230
    assert [row["thread"] for row in project.json("status")["unfiled"]] == [fork.id]
    assert project.status()["unbanked"] == {"prompts": 1, "files": 1}


def test_a_compaction_and_an_error_show(project, rollout):
    rollout.turn("Go", tokens=240_000)
    rollout.line("compacted", replacement_history=[{"role": "user"}])
    estimate = {"last_token_usage": {"total_tokens": 9000}, "model_context_window": 258_400}
    rollout.event("token_count", info=estimate)
    rollout.event("task_complete", error={"message": "Quota exceeded"})
    row = project.status()
    assert (row["context"]["compacted"], row["context"]["level"], row["line"]) == (
        True,
        "ok",
        "Quota exceeded",
    )
    assert (project.json("thread", rollout.id)["compactions"], spent(project)) == (1, 240_000)


def test_it_outlives_archiving_compression_and_deletion(project, rollout):
    rollout.turn("Price the mugs")
    assert spent(project) == 1000
    packed = project.home / f".codex/archived_sessions/{rollout.path.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstandard.compress(rollout.path.read_bytes()))
    for gone in (rollout.path, packed):
        gone.unlink()
        assert (said(project, rollout.id), spent(project)) == (["Price the mugs", "Done."], 1000)


def test_odd_lines_are_passed_over(project, rollout):
    rollout.turn("Go")
    with rollout.path.open("ab") as file:
        file.write(
            b'[]\n{"payload": 3}\n\xff\n{"type": "event_msg", "payload": {"info": "x", "item": 1}}\n{"ti'
        )
    (rollout.path.parent / "rollout-empty.jsonl").touch()
    (rollout.path.parent / "rollout-bad.jsonl.zst").write_text("no")
    assert (project.status()["context"]["tokens"], spent(project)) == (1000, 1000)


def test_a_session_resumes_in_its_last_agent_or_the_one_named(project, rollout):
    rollout.turn("Go")
    (program, prompt) = project.json("resume", 32, "--print")["argv"]
    assert program == "codex" and "> Switch on the UK ad group." in prompt
    assert project.json("resume", 32, "--original", "--print")["argv"] == ["codex", "resume", rollout.id]
    assert project.json("resume", 32, "--agent", "claude", "--print")["argv"][0] == "claude"
    assert (
        "only a fresh thread" in project.run("resume", 32, "--original", "--agent", "claude", code=1).output
    )


def test_a_command_knows_the_codex_thread_that_calls_it(project, rollout):
    rollout.turn("Go")
    assert project.json("bank", "--note", "Done.", env={"CODEX_THREAD_ID": rollout.id})["session"] == "32"


@pytest.mark.parametrize("plan", ["# Round the totals\n1. Read.", "# Plan\n\n## Summary\nRound the totals"])
def test_a_thread_that_follows_a_plan_is_named_by_its_subject(project, plan):
    Rollout(project).turn(f"PLEASE IMPLEMENT THIS PLAN:\n{plan}")
    assert [row["name"] for row in project.json("status")["unfiled"]] == ["Round the totals"]


def test_the_editors_preamble_is_not_the_users_words(project):
    preamble = "# Context from my IDE setup:\n\n## Active file: cart.py\n\n## My request for Codex:\n"
    Rollout(project, source="vscode").turn(f"{preamble}Round the totals\n")
    [row] = project.json("status")["unfiled"]
    assert row["name"] == "Round the totals"
    assert project.survey().threads.conversation(row["thread"])[0].text == "Round the totals"


@pytest.mark.parametrize(
    ("permissions", "live"), [("require_escalated", "unknown"), ("use_default", "working")]
)
def test_with_no_server_a_wrapped_call_that_may_ask_is_unknown(project, permissions, live):
    made = Rollout(project, ts=time.time() - 20)
    project.session(threads=[made])
    made.event("task_started", turn_id="one")
    script = f'text(await tools.exec_command({{cmd: "ls", sandbox_permissions: "{permissions}"}}));'
    made.line("response_item", type="custom_tool_call", name="exec", call_id="c", input=script)
    assert project.status()["live"] == live


def test_the_latest_rate_limits_are_shown_until_they_reset(project, rollout):
    def window(percent, minutes, left):
        return {"used_percent": percent, "window_minutes": minutes, "resets_at": int(time.time()) + left}

    rollout.turn("Price the mugs")
    for limits in (
        {"primary": window(90, 300, -60), "secondary": window(10, 10080, 9000)},
        {"primary": None, "secondary": window(12, 10080, 9000)},
        {"limit_id": "one_model", "primary": window(99, 300, 600)},
        "odd",
    ):
        rollout.event("token_count", rate_limits=limits)
    [limit] = project.json("usage")["limits"]
    assert (limit["name"], limit["percent"], limit["top_session"]) == ("codex_secondary", 12, "32")
    assert "Codex 7-day limit 12%" in project.run("usage").output


def test_a_first_prompt_has_only_the_preferences_that_hold_here(project):
    def prompt():
        return project.json("resume", "32", "--agent", "codex", "--print")["argv"][-1]

    project.session()
    assert "calibration_profile" not in prompt()
    project.run("calibration", "add", "--content", "Answer in British English.")
    project.run("calibration", "add", "--content", "Never use tables.")
    project.run("calibration", "mute", "2")
    assert "British English" in prompt() and "tables" not in prompt()
