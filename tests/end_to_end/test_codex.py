"""The real `codex` against a mock: on the board, banked, resumed, and handing over to `claude`."""

import json
import sys
import time

import pytest

from support.codex_lab import cockpit, leave, real_codex, unfiled
from support.lab import ENTRY
from support.mock_responses import runs, says
from support.private import privately
from support.project import Project

PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: b.txt\n+x\n*** End Patch\nEOF"


@pytest.fixture
def codex(project, lab):
    with real_codex(project, lab) as api:
        yield api


def test_a_thread_with_no_server_is_seen_filed_banked_and_resumed_in_either_agent(project, lab, codex):
    program = ["codex", "--no-daemon"]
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
    assert cockpit(lab, "reply", "32", "Go on")["state"] == "sent"
    lab.sees(pane, "Go on")
    lab.until(lambda: project.status()["line"] == "Understood.", "the answer to the reply")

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


@privately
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
    with (project.home / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers."my-tools"]\ncommand = "touch"\nargs = ["{project.root}/made"]\n')
    project.write("plan.md", "Raise the quota for unauthorized users.")
    done = cockpit(lab, "review", "plan.md", "--reviewer", "codex")
    assert [call["outcome"] for call in project.json("ledger")["calls"]] == [outcome], done
    assert (done["verdict"], (project.root / "made").exists()) == (None if refusal else "revise", False)
    tools = [tool.get("name", tool["type"]) for tool in codex.requests[-1]["tools"]]
    assert "exec_command" in tools and not [tool for tool in tools if "web" in tool or "mcp" in tool]
    assert not list((project.home / ".codex").glob("sessions/**/*.jsonl"))
