"""The real `codex` against a mock: on the board, banked, resumed, and handing over to `claude`."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from support.lab import ENTRY
from support.mock_responses import MockResponses, runs, says
from support.project import Project

PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: b.txt\n+x\n*** End Patch\nEOF"


@pytest.fixture
def codex(project, lab):
    program = os.environ.get("COCKPIT_TEST_CODEX")
    if not program:
        reason = "needs COCKPIT_TEST_CODEX naming a `codex` installed from npm for tests"
        pytest.fail(reason) if os.environ.get("COCKPIT_TEST_REQUIRE") else pytest.skip(reason)
    api, home = MockResponses(), project.home / ".codex"
    (project.home / "bin/codex").symlink_to(os.path.abspath(program))
    (project.home / "bin/node").symlink_to(shutil.which("node"))
    home.mkdir()
    (home / "config.toml").write_text(f"""
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{api.url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
[features]
plugins = false
# The sandbox briefly puts a .git in each folder that it may write. One in /tmp would look like the root
# of every other test's workspace.
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects."{project.root}"]
trust_level = "trusted"
""")
    project.git("init", "-q")
    yield api
    stop_server(project, lab)
    api.close()


def stop_server(project, lab):
    if not (project.home / ".codex/app-server-daemon").exists():
        return
    subprocess.run(["codex", "app-server", "daemon", "stop"], env=lab.env, capture_output=True, timeout=60)
    for record in (project.home / ".codex").glob("app-server-daemon/*.pid"):
        with contextlib.suppress(psutil.Error, ValueError, KeyError):
            psutil.Process(json.loads(record.read_text())["pid"]).kill()


def cockpit(lab, *arguments):
    """In a pane, where it can open others."""
    out = lab.project.home / "out.json"
    out.unlink(missing_ok=True)
    lab.open("sh", "-c", f'cockpit "$@" --json > {out}.part 2>&1; mv {out}.part {out}', "-", *arguments)
    lab.until(out.exists, f"the end of {arguments}")
    assert out.read_text().startswith("{"), out.read_text()
    return json.loads(out.read_text())


def unfiled(project, lab, live):
    def row():
        return next((row for row in project.json("status")["unfiled"] if row["live"] == live), None)

    return lab.until(row, f"a Codex thread that is {live}")


def leave(lab, pane):
    lab.press(pane, "-l", "/quit")
    time.sleep(1)
    lab.press(pane, "Enter")
    lab.until(lambda: pane not in lab.panes(), "the end of Codex")


@pytest.mark.parametrize("program", [["codex", "--no-daemon"], ["codex"]], ids=["alone", "in the server"])
def test_a_thread_is_seen_filed_banked_and_resumed_in_either_agent(project, lab, codex, program):
    project.configure(f"codex = {json.dumps(program)}")
    asking = runs("touch c.txt", sandbox_permissions="require_escalated", justification="Need it")
    codex.scenes["@@work"] = lambda _: [
        runs("echo hi > a.txt"),
        runs(PATCH),
        asking,
        says("Postage is capped."),
    ]
    codex.scenes["Answer with a bank entry"] = lambda _: [says(ENTRY)]
    codex.scenes["Cockpit: resume"] = lambda typed: [runs(typed.split("`")[1]), says("Caught up.")]
    project.session()
    pane = lab.open(*program, "@@work on the postage")
    lab.sees(pane, "Would you like to run")
    assert unfiled(project, lab, "unknown")["line"] == "May be asking to run touch c.txt"
    time.sleep(1)
    lab.press(pane, "Enter")
    row = unfiled(project, lab, "idle")
    assert (row["agent"], row["context"]["tokens"], row["context"]["window"]) == ("codex", 30_020, 258_400)

    project.run("adopt", row["thread"], "32")
    assert project.status()["unbanked"] == {"prompts": 1, "files": 3}
    assert project.json("thread", row["thread"])["agent"] == "codex"
    assert "Postage is capped." in project.run("recall", "postage capped", "--transcripts").output
    usage = project.json("usage")
    assert usage["codex"]["totals"] == {
        "input": 400,
        "output": 80,
        "cache_creation": 0,
        "cache_read": 119_600,
    }
    assert usage["totals"]["output"] == 0
    assert "Not delivered" in project.run("reply", "32", "Go on", code=1).output

    assert "Banked to session 32" in cockpit(lab, "launch", "bank", "32", "--wait")["message"]
    assert "@@work on the postage" in json.dumps(codex.requests[-1])
    assert "- `b.txt`" in project.survey().session("32").last_bank.body
    assert project.status()["unbanked"] == {"prompts": 0, "files": 0}
    assert [row["id"] for row in project.json("usage")["codex"]["sessions"]] == ["32"]
    leave(lab, pane)
    assert project.status()["live"] == "closed"

    before = set(lab.panes())
    fresh = cockpit(lab, "launch", "resume", "32", "--wait")["thread"]
    lab.until(lambda: project.status()["line"] == "Caught up.", "the catch-up")
    assert (project.status()["thread"], project.status()["unbanked"]["prompts"]) == (fresh, 0)
    assert "Rotate the key" in codex.requests[-1]["input"][-1]["output"]
    leave(lab, (set(lab.panes()) - before).pop())

    assert cockpit(lab, "reply", "32", "And the returns?")["state"] == "sent"
    lab.until(lambda: project.status()["live"] == "idle", "the reopened thread")
    leave(lab, (set(lab.panes()) - before).pop())

    cockpit(lab, "launch", "resume", "32", "--agent", "claude", "--wait")
    lab.until(lambda: "Bids capped at 40p" in json.dumps(lab.api.conversations()), "Claude's catch-up")
    lab.until(lambda: project.status()["agent"] == "claude", "Claude's thread on the board")


def test_a_thread_of_the_shared_server_closes_with_its_terminal(project, lab, codex):
    pane = lab.open("codex", "Hello")
    thread = unfiled(project, lab, "idle")["thread"]
    assert project.survey().threads.live[thread].is_shared
    leave(lab, pane)
    assert unfiled(project, lab, "closed")["thread"] == thread


def test_the_shared_server_gives_no_thread_the_first_ones_workspace(project, lab, codex):
    blog = Project(project.root.with_name("blog"), project.home)
    blog.git("init", "-q")
    blog.session(pending="- [ ] Publish the post")
    project.session(pending="- [ ] Cap the postage")
    with (project.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{blog.root}"]\ntrust_level = "trusted"\n')
    asks = f"{sys.executable} -m cockpit triage"
    codex.scenes["Cockpit: resume"] = lambda typed: [
        runs(f"echo root=$COCKPIT_ROOT; {typed.split('`')[1]}; {asks}; {asks} --root {project.root}"),
        says("Caught up."),
    ]
    for one in (project, blog):
        cockpit(lab, "launch", "resume", "32", "--agent", "codex", "--wait", "--root", str(one.root))
        lab.until(
            lambda one=one: "Caught up." in one.run("status", "--json", "--root", one.root).output, "its turn"
        )
    read = codex.requests[-1]["input"][-1]["output"]
    assert f"root={project.root}" in read and "only its own workspace" in read
    assert (read.count("Publish the post"), "Cap the postage" in read) == (2, False)


@pytest.mark.parametrize(
    ("refusal", "outcome"),
    [
        (None, "ok"),
        ((401, {"message": "Missing bearer or basic authentication in header"}), "auth"),
        ((429, {"type": "usage_limit_reached", "plan_type": "plus"}), "rate-limit"),
        ((429, {"type": "insufficient_quota", "code": "insufficient_quota"}), "rate-limit"),
        ((400, {"message": "No such model"}), "failed"),
    ],
)
def test_codex_is_a_ready_made_reviewer(project, lab, codex, refusal, outcome):
    codex.refusal = refusal
    codex.scenes["Raise the quota"] = lambda _: [runs(f"touch {project.root}/made"), says("VERDICT: revise")]
    project.write("plan.md", "Raise the quota for unauthorized users.")
    done = cockpit(lab, "review", "plan.md", "--reviewer", "codex")
    assert [call["outcome"] for call in project.json("ledger")["calls"]] == [outcome], done
    assert (done["verdict"], (project.root / "made").exists()) == (None if refusal else "revise", False)
    assert not list((project.home / ".codex").glob("sessions/**/*.jsonl"))
