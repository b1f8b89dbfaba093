"""The real `codex` with its shared server: jobs with no terminal, and the approvals of one that has."""

import json
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from cockpit.agents.codex.jobs import running_server
from cockpit.agents.codex.server import connect
from cockpit.core.board.conversation import read_page
from support.codex_lab import leave, real_codex, unfiled
from support.lab import ENTRY
from support.mock_responses import runs, says
from support.private import privately
from support.web import Served


@pytest.fixture
def codex(project, lab):
    with real_codex(project, lab) as api:
        yield api


@pytest.fixture
def cockpit(project, lab):
    """This runs a command outside tmux, where no terminal can be opened."""

    def run(command, *arguments, code=0, **variables):
        argv, env = ["cockpit", command, "--json", *arguments], lab.env | variables
        done = subprocess.run(argv, env=env, cwd=project.root, capture_output=True, text=True, timeout=120)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr if code else json.loads(done.stdout)

    return run


def asks_to_run(command):
    return runs(command, sandbox_permissions="require_escalated", justification="Need it")


def adds(path):
    return runs(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nEOF")


def request(project, lab, words):
    def found():
        return next((one for one in project.json("requests")["requests"] if words in one["text"]), None)

    return lab.until(found, f"a request about {words}")


def settles(project, lab, number, line):
    def found():
        row = project.status(number)
        return row if (row["live"], row["line"]) == ("idle", line) else None

    return lab.until(found, f"an idle thread that said {line}")


def last_output(codex):
    return next(item["output"] for item in reversed(codex.requests[-1]["input"]) if "output" in item)


def running_output(project):
    return "".join(block.output for block in read_page(project.board().rows[0]).blocks if block.is_open)


def runs_in_a_script(command):
    script = f"text(await tools.exec_command({json.dumps({'cmd': command, 'yield_time_ms': 30_000})}));"
    return {"type": "custom_tool_call", "name": "exec", "input": script}


def is_sleeping():
    return any(one.info["cmdline"] == ["sleep", "600"] for one in psutil.process_iter(["cmdline"]))


def unload(thread):
    """This does at once what the server does to an idle thread after a minute."""
    with connect() as server:
        server.call("thread/archive", threadId=thread)
        server.call("thread/unarchive", threadId=thread)


@privately
def test_a_job_is_started_answered_steered_and_closed_with_its_own_variables(project, lab, codex, cockpit):
    start = ["codex", "app-server", "daemon", "start"]
    subprocess.run(start, env=lab.env | {"CLIENT": "another", "THEIRS": "1"}, capture_output=True, check=True)
    shows = runs("echo seen: $CLIENT $THEIRS $COCKPIT_SESSION")
    codex.scenes["@@work"] = lambda _: [shows, asks_to_run("touch a"), asks_to_run("touch b"), says("Done.")]
    codex.scenes["@@show"] = lambda typed: [shows, says(typed)]
    codex.scenes["@@hang"] = lambda _: [runs("sleep 600", yield_time_ms=30_000)]
    limit = {"used-percent": "71", "window-minutes": "300", "reset-at": str(int(time.time()) + 3600)}
    codex.headers = {f"x-codex-primary-{name}": value for name, value in limit.items()}
    project.run("calibration", "add", "--content", "Answer in British English.")

    cockpit("new", "--task", "@@work on\nthe postage", "--agent", "codex", "--model", "big", CLIENT="mine")
    number = project.json("status")["sessions"][0]["id"]
    first = request(project, lab, "touch a")
    told = json.dumps(codex.requests[0]["input"])
    assert (codex.requests[0]["model"], "British English" in told, "catch-up" in told) == ("big", True, False)
    assert f"seen: mine {number}\n" in last_output(codex)
    assert (first["session"], first["answerable"], first["rules"]) == (number, True, [])
    assert project.status(number)["live"] == "needs-you"
    assert "waiting for an answer" in cockpit("stop", number, code=1)
    assert "Only a person" in cockpit("answer", first["id"], "--allow", code=1, CODEX_SANDBOX="1")
    assert cockpit("reply", number, "@@show queued", CLIENT="mine")["state"] == "queued"
    assert cockpit("answer", first["id"], "--allow")["seen"]
    second = request(project, lab, "touch b")
    assert "no longer waiting" in cockpit("answer", first["id"], "--allow", code=1)
    assert cockpit("answer", second["id"], "--deny", "--message", "Not on Fridays")["seen"]
    thread = settles(project, lab, number, "@@show queued")["thread"]
    assert ((project.root / "a").exists(), (project.root / "b").exists()) == (True, False)
    assert "Not on Fridays" in json.dumps(codex.requests[3]["input"])
    assert [(one["name"], one["percent"]) for one in project.json("usage")["limits"]] == [
        ("codex_primary", 71)
    ]

    assert cockpit("reply", number, "@@hang")["state"] == "sent"
    lab.until(is_sleeping, "the command")
    assert "Interrupted" in cockpit("stop", number)["message"]
    lab.until(lambda: not is_sleeping(), "the end of the command")
    assert cockpit("reply", number, "--", "-x @@show 'it'", CLIENT="mine")["state"] == "sent"
    settles(project, lab, number, "-x @@show 'it'")

    unload(thread)
    assert project.status(number)["live"] == "idle"
    assert cockpit("reply", number, "@@show woken", CLIENT="mine")["state"] == "sent"
    settles(project, lab, number, "@@show woken")
    assert f"seen: mine {number}\n" in last_output(codex)

    cockpit("reply", number, "@@hang")
    lab.until(is_sleeping, "the command")
    cockpit("stop", number, "--close")
    lab.until(lambda: not is_sleeping(), "the end of the command")
    assert project.status(number)["live"] == "closed"
    assert cockpit("reply", number, "@@show reopened", CLIENT="later")["state"] == "sent"
    assert settles(project, lab, number, "@@show reopened")["thread"] == thread
    assert f"seen: later {number}\n" in last_output(codex)
    assert len(lab.panes()) == 1


@privately
def test_a_running_command_shows_its_output_also_from_within_a_script(project, lab, codex, cockpit):
    config = Path(lab.env["CODEX_HOME"], "config.toml")
    config.write_text(config.read_text().replace("[features]", "[features]\ncode_mode = true"))
    counts = 'for n in $(seq 600); do echo "{} $n"; sleep 0.1; done'
    codex.scenes["@@count"] = lambda _: [runs(counts.format("mug"), yield_time_ms=30_000)]
    codex.scenes["@@script"] = lambda _: [runs_in_a_script(counts.format("jug"))]
    cockpit("new", "--task", "@@count", "--agent", "codex")
    lab.until(lambda: "mug" in running_output(project), "the command's output")
    cockpit("stop", "1")
    cockpit("reply", "1", "@@script")
    lab.until(lambda: "jug" in running_output(project), "the output of the script's command")
    assert "mug" not in running_output(project)


@privately
def test_a_job_is_attached_cycled_restored_and_banked_from_the_archive(project, lab, codex, cockpit):
    codex.scenes["Answer with a bank entry"] = lambda _: [says(ENTRY)]
    codex.scenes["catch-up"] = lambda _: [says("Caught up.")]
    cockpit("new", "--task", "Cap the bids", "--agent", "codex")
    number = project.json("status")["sessions"][0]["id"]
    first = settles(project, lab, number, "Understood.")
    assert first["unbanked"]["prompts"] == 1

    pane = lab.open("env", "-u", "TMUX", "cockpit", "resume", number)
    lab.sees(pane, "Understood")
    lab.press(pane, "C-d")
    lab.until(lambda: pane not in lab.panes(), "the way back")
    assert project.status(number)["live"] == "idle"

    cockpit("cycle", number)
    second = settles(project, lab, number, "Caught up.")["thread"]
    assert list(project.survey().threads.live) == [second] != [first["thread"]]

    codex.scenes["@@ask"] = lambda _: [asks_to_run("touch a")]
    cockpit("reply", number, "@@ask")
    request(project, lab, "touch a")
    psutil.Process(running_server().pid).kill()
    lab.until(lambda: project.status(number)["live"] == "closed", "the end of the server")
    cockpit("restore", "--original", "--yes")
    assert (project.status(number)["live"], project.status(number)["thread"]) == ("idle", second)
    unload(second)
    assert cockpit("reply", number, "Go on")["state"] == "sent"
    settles(project, lab, number, "Understood.")

    subprocess.run(["codex", "archive", second], env=lab.env, capture_output=True, check=True)
    assert project.status(number)["live"] == "closed"
    assert "Banked" in cockpit("launch", "bank", number, "--wait")["message"]
    assert len(project.survey().session(number).banks) == 2
    assert "archived_sessions" in str(project.survey().threads.path(second))
    assert len(lab.panes()) == 1


@privately
def test_a_terminals_approval_can_be_answered_on_either_side(project, lab, codex, cockpit):
    outside = project.home / "outside.txt"
    steps = [asks_to_run("touch a"), adds(outside), adds(outside), says("Done.")]
    codex.scenes["@@work"] = lambda _: steps
    pane = lab.open("codex", "@@work")
    lab.sees(pane, "Would you like to run")
    first = request(project, lab, "touch a")
    time.sleep(1)
    lab.press(pane, "Enter")
    patch = request(project, lab, f"@@ add {outside}\n+x")
    assert "no longer waiting" in cockpit("answer", first["id"], "--deny", code=1)
    assert cockpit("answer", patch["id"], "--always")["rules"] == [f"apply_patch({outside})"]
    lab.sees(pane, "Done")
    assert ((project.root / "a").exists(), outside.read_text()) == (True, "x\n")

    thread = unfiled(project, lab, "idle")["thread"]
    project.session()
    project.run("adopt", thread, "32")
    assert cockpit("reply", "32", "Two\n\tlines")["state"] == "sent"
    lab.sees(pane, "Understood")
    assert codex.requests[-1]["input"][-1]["content"][0]["text"] == "Two\n\tlines"
    assert "Close it there" in cockpit("stop", "32", "--close", code=1)
    leave(lab, pane)
    assert project.status()["live"] == "closed"

    # The server still has the thread loaded, with the terminal's variables.
    codex.scenes["@@show"] = lambda _: [runs("echo seen: $CLIENT"), says("Shown.")]
    project.configure('terminal = "background"')
    cockpit("reply", "32", "@@show", CLIENT="mine")
    settles(project, lab, "32", "Shown.")
    assert "seen: mine\n" in last_output(codex)


def calls(name, arguments, **more):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)} | more


@privately
def test_a_question_and_a_subagents_request_are_answered_and_no_foreign_key_is_used(
    project, lab, codex, cockpit
):
    config = project.home / ".codex/config.toml"
    text = config.read_text().replace("[features]", "[features]\ndefault_mode_request_user_input = true")
    config.write_text(text.replace('name = "mock"', 'name = "mock"\nenv_key = "MOCK_KEY"'))
    lab.env["MOCK_KEY"] = "ours"
    options = [{"label": label, "description": "A colour"} for label in ("Red", "Blue")]
    question = {"id": "box", "header": "Box", "question": "Which box?", "options": options}
    codex.scenes["@@work"] = lambda _: [
        calls("request_user_input", {"questions": [question]}),
        calls("spawn_agent", {"message": "@@help"}, namespace="multi_agent_v1"),
        says("Started."),
    ]
    codex.scenes["@@help"] = lambda _: [asks_to_run("touch helped"), runs("sleep 600", yield_time_ms=30_000)]

    cockpit("new", "--task", "@@work", "--agent", "codex")
    assert cockpit("answer", request(project, lab, "Which box?")["id"], "--choice", "blue")["seen"]
    asked = request(project, lab, "touch helped")
    assert (asked["session"], "Blue" in json.dumps(codex.requests[1]["input"][-1])) == ("1", True)
    with Served("web") as served:
        assert "touch helped" in served.sign_in().ask("/").text
        assert "Allowed" in served.ask("/do/answer", {"request": asked["id"], "do": "allow"}).text
    lab.until(is_sleeping, "the subagent's next command")
    assert (project.root / "helped").exists()
    cockpit("stop", "1", "--close")
    lab.until(lambda: not is_sleeping(), "the end of the subagent")

    lab.tmux("set-environment", "-g", "MOCK_KEY", "theirs")
    pane = lab.open("sh", "-c", "cockpit new --task Hello --agent codex; sleep 600")
    lab.sees(pane, "started with another MOCK_KEY")
    thread = settles(project, lab, "2", "Understood.")["thread"]
    assert not project.survey().threads.live[thread].is_shared
