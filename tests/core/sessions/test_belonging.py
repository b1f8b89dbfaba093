"""A thread belongs where it was put: jobs, teammates, reviewers and programs' threads."""

import json
import sys
import time
from pathlib import Path

import pytest

from cockpit.core.actions import cycle
from cockpit.core.actions.launch import planned
from support.project import ago
from support.repository import committed
from support.rollout import Rollout


def job(project, thread, **state):
    """This shows the thread as a background job, and returns the variables that its hooks get."""
    folder = project.claude / "jobs" / thread.id[:8]
    folder.mkdir(parents=True)
    (folder / "state.json").write_text(json.dumps({"sessionId": thread.id} | state))
    thread.register(ago(1), "idle", kind="bg", jobId=thread.id[:8])
    return {"CLAUDE_JOB_DIR": str(folder), "COCKPIT_SESSION": "32", "COCKPIT_ROOT": str(project.root)}


def test_a_job_joins_a_session_by_its_own_settings_and_never_by_an_inherited_variable(project):
    project.session(), project.session("40")
    stranger, started = project.thread(1000), project.thread(1000)
    settings = json.dumps({"env": {"COCKPIT_SESSION": "40"}})
    inherited = job(project, stranger) | {"COCKPIT_ROLE": "bank"}
    project.hook("SessionStart", stranger, source="fork", env=inherited)
    env = job(project, started, respawnFlags=["--name", "x", "--settings", settings])
    project.hook("SessionStart", started, source="startup", env=env | {"COCKPIT_SESSION": "40"})
    assert (project.status()["thread"], project.status("40")["thread"]) == (None, started.id)
    assert [row["thread"] for row in project.json("status")["unfiled"]] == [stranger.id]


@pytest.mark.parametrize("is_filed", [True, False])
def test_a_thread_is_followed_into_the_background(project, is_filed):
    old, moved, spare = project.thread(9000), project.thread(), project.thread()
    project.session(threads=[old] if is_filed else [])
    old.register(ago(1), "idle", parkedJobId=moved.id[:8])
    spare.register(ago(1), "idle", kind="bg", spare=True)
    job(project, moved, movedFromSessionId=old.id)
    status = project.json("status")
    rows = [row for row in (*status["sessions"], *status["unfiled"]) if row["thread"]]
    assert [(row["thread"], row["live"], row["context"]["tokens"]) for row in rows] == [
        (moved.id, "idle", 9000)
    ]


def test_a_cycle_banks_a_moved_thread_and_closes_its_job_with_claude_stop(project):
    old, moved, said = project.thread(9000), project.thread(), project.home / "said"
    project.session(threads=[old])
    job(project, moved, movedFromSessionId=old.id)
    lines = [
        "import os, sys",
        f"open({str(said)!r}, 'w').write(' '.join(sys.argv[1:]))",
        f"os.remove({str(moved.registry_path)!r})",
    ]
    program = project.write("claude.py", "\n".join(lines))
    project.configure(f"[launch]\nclaude = {json.dumps([sys.executable, str(program)])}")
    survey = project.survey()
    bank = planned(survey, "bank", "32")
    assert bank.parent == old.id
    # A signal would end this very process, whose id the entry has borrowed.
    cycle.close_banked(survey, bank)
    assert said.read_text() == f"stop {moved.id[:8]}"


def test_a_teammate_works_for_its_leads_session(project):
    lead, teammate = project.thread(1000), project.thread()
    project.session(threads=[lead])
    teammate.path.write_text("")
    survey = project.survey()
    order = {"role": "user", "content": "<teammate-message>Run the checks</teammate-message>"}
    teammate.row("user", ago(5), message=order, teamName=f"session-{lead.id[:8]}", agentName="qa")
    teammate.call(ago(4), "Write", {"file_path": str(project.root / "checks.py")})
    teammate.register(ago(1), "busy")
    survey.refresh()
    assert (survey.payer_of(teammate.id), project.json("status")["unfiled"]) == ("32", [])
    assert [(one["id"], one["output"]) for one in project.json("usage")["sessions"]] == [("32", 800)]
    assert project.status()["unbanked"]["files"] == 1


def test_a_codex_guardian_works_for_its_parents_session(project):
    parent = Rollout(project)
    parent.turn("Round the totals")
    Rollout(project, parent_thread_id=parent.id, source={"subagent": {"other": "guardian"}}).turn(
        "Judge the zebra"
    )
    project.session(threads=[parent])
    assert [(one["id"], one["output"]) for one in project.json("usage")["codex"]["sessions"]] == [("32", 20)]
    assert project.json("recall", "--speaker", "you", "zebra")["results"] == []


def test_a_scheduled_heartbeat_is_not_the_users_time(project):
    rollout = Rollout(project, ts=time.time() - 9000)
    for prompt in ("Watch the deploy", *["<heartbeat>\nLook at it\n</heartbeat>"] * 3):
        rollout.turn(prompt)
        rollout.ts += 600
    project.session(threads=[rollout])
    assert (round(project.json("usage")["hours"] * 60), project.status()["unbanked"]["prompts"]) == (1, 1)


@pytest.mark.parametrize("entrypoint", ["sdk-py", "sdk-ts"])
@pytest.mark.parametrize(("said", "minutes", "listed"), [({}, 0, 0), ({"origin": {"kind": "human"}}, 11, 1)])
def test_an_sdk_prompt_counts_only_if_its_row_says_that_a_person_typed_it(
    project, entrypoint, said, minutes, listed
):
    thread = project.thread()
    thread.row("system", ago(31), entrypoint=entrypoint)
    for at in (ago(30), ago(20)):
        message = {"role": "user", "content": "Review it"}
        thread.row("user", at, message=message, entrypoint=entrypoint, promptSource="sdk", **said)
        thread.reply(at + 1, "Done.")
    assert (round(project.json("usage")["hours"] * 60), len(project.json("status")["unfiled"])) == (
        minutes,
        listed,
    )


def test_a_programs_prompt_in_a_persons_thread_is_not_the_users_time(project):
    thread = project.thread(1000, at=ago(30))
    thread.row("user", ago(20), message={"role": "user", "content": "Nightly"}, entrypoint="sdk-cli")
    assert round(project.json("usage")["hours"] * 60) == 1


def test_a_thread_in_a_worktree_gets_the_hooks_that_only_the_main_checkout_has(project):
    committed(project)
    project.run("install", "--yes")
    project.run("new", "Cart", "--worktree")

    def hooks(number):
        argv = project.json("resume", number, "--print")["argv"]
        return json.loads(Path(argv[argv.index("--plugin-dir") + 1], "hooks/hooks.json").read_text())["hooks"]

    assert (hooks(32), "PermissionRequest" in hooks(33)) == ({}, True)
