"""The whole product with the real `claude` and tmux."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from cockpit.agents.claude.locate import encode_folder
from cockpit.base.files.dates import local_day
from cockpit.core.sessions.bindings import read_binding
from support.mock_api import say, use
from support.project import ago
from support.repository import committed

SESSION = "memory/working-context/session-32-work.md"
OWN_HOOK = """\
import json, pathlib, sys, time
event = json.load(sys.stdin)
if sys.argv[1] == "log":
    line = {"session": 32, "ts": time.time(), "task_subject": event["tool_input"]["description"]}
    with open(".claude/fanout-log.jsonl", "a") as log:
        log.write(json.dumps(line) + "\\n")
else:
    path, key = pathlib.Path(event["tool_input"]["file_path"]), "continuationSessionIds:\\n"
    if path.name.startswith("session-") and event["session_id"] not in path.read_text():
        path.write_text(path.read_text().replace(key, f"{key}  - {event['session_id']}  # own hook\\n"))
"""


def own_setup(project, lab):
    """A workspace with its own /bank, thread-register hook and fan-out logger."""
    project.write(".claude/commands/bank.md", "Append a dated entry to session $ARGUMENTS by hand.\n")
    project.write(".claude/own.py", OWN_HOOK)
    groups = [
        {
            "matcher": tools,
            "hooks": [{"type": "command", "command": f"{sys.executable} .claude/own.py {job}"}],
        }
        for tools, job in (("Write|Edit", "register"), ("Agent", "log"))
    ]
    settings = {"hooks": {"PostToolUse": groups}, "permissions": {"allow": ["Edit(memory/**)"]}}
    project.write(".claude/settings.local.json", json.dumps(settings))
    path, stamp = str(project.root / SESSION), time.strftime("%Y-%m-%d %H:%M")
    entry = f"Earlier work.\n\n### Bank entry — {stamp}\nBids capped at 40p, by hand."
    lab.api.scenes["Append a dated entry"] = lambda _: [
        use("Read", file_path=path),
        use("Edit", file_path=path, old_string="Earlier work.", new_string=entry),
        say("Banked."),
    ]


def open_app(lab):
    app = lab.open("cockpit")
    lab.sees(app, "32 .*Targeting")
    return app


def resume(lab, app, number="32"):
    known = len(lab.threads())
    lab.press(app, *number, "r")
    thread = lab.until(lambda: lab.threads()[known:], "a resumed thread")[0]
    lab.sees(thread["pane"], "Understood")
    return thread


def delegate(lab, pane):
    agent = use("Agent", description="Check the bids", prompt="Look", run_in_background=False)
    lab.api.scenes["Delegate it"] = lambda _: [agent]
    lab.exchange(pane, "Delegate it")
    lab.sees(pane, "Finished")


@pytest.mark.parametrize("own", [False, True], ids=["plain", "own-commands-and-hooks"])
def test_resume_bank_and_wrap_up_from_the_app(project, lab, own):
    project.session("25", "Marketing")
    project.session(banks=[(ago(600), "Earlier work.")])
    if own:
        own_setup(project, lab)
    lab.api.tokens = 164_000
    app = open_app(lab)

    thread = resume(lab, app)
    pane = thread["pane"]
    assert "## The file says" in lab.api.conversations()[0]
    assert "> Switch on the UK ad group." in lab.api.conversations()[0]
    assert thread["name"] == "32 Targeting"
    assert thread["sessionId"] in project.read(SESSION)
    lab.sees(app, r"32 Targeting .* 41%")

    delegate(lab, pane)
    assert project.status()["fanout_today"] == 1
    assert len(project.read(".claude/fanout-log.jsonl").splitlines()) == 1

    marker = project.root / "ran.txt"
    lab.api.scenes["Run it"] = lambda _: [use("Bash", command=f"touch {marker}")]
    lab.type(pane, "Run it")
    lab.sees(app, "32 Targeting · ▲ needs you")

    lab.tmux("select-window", "-t", app)
    windows = lab.panes()
    lab.press(app, "r")
    lab.sees(app, "Enter goes there")
    lab.press(app, "Enter")
    lab.until(lambda: lab.tmux("display-message", "-p", "#{pane_id}") == pane, "a jump to the live pane")
    assert lab.panes() == windows

    lab.press(app, "b")
    lab.sees(app, "Banked to session 32")
    lab.sees(app, "32 Bids capped at 40p")
    lab.until(lambda: lab.panes() == windows, "the fork's window to close")
    assert project.read(SESSION).count("### Bank entry") == 2
    status = project.status()
    assert (status["live"], status["thread"]) == ("needs-you", thread["sessionId"])
    assert (status["threads"], status["unbanked"]) == ([thread["sessionId"]], {"prompts": 0, "files": 0})
    assert project.json("status")["unfiled"] == []

    lab.press(app, "w")
    lab.sees(app, "Wrapped up session 32")
    digest = project.read(f"memory/daily/{local_day(time.time())}.md")
    assert "## Session 32 — Targeting" in digest
    assert "Watch the clicks." in digest
    assert lab.thread(pane, "waiting")["waitingFor"] == "permission prompt"
    assert not marker.exists()
    assert not [check for check in project.json("doctor")["checks"] if "failure" in check["message"]]


def test_a_bank_fork_may_only_bank_and_a_failed_bank_stops_the_cycle(project, lab):
    project.session()
    project.write(".claude/settings.local.json", '{"permissions": {"allow": ["Bash(touch *)"]}}')
    marker = project.root / "strayed.txt"
    lab.api.scenes["Do not clear, compact, commit"] = lambda _: [use("Bash", command=f"touch {marker}")]
    app = open_app(lab)
    thread = resume(lab, app)
    lab.exchange(thread["pane"], "Some work")
    lab.sees(app, "1 prompt")
    lab.press(app, "c")
    lab.sees(app, "stopped without")
    assert "This fork only banks" in lab.api.conversations()[-1]
    assert not marker.exists()
    assert "### Bank entry" not in project.read(SESSION)
    assert [entry["name"] for entry in lab.threads()] == ["32 Targeting", "bank-32"]


def test_a_thread_started_by_hand_is_followed_through_bank_clear_and_compact(project, lab):
    project.session()
    (project.claude / "settings.json").write_text(
        '{"statusLine": {"type": "command", "command": "echo mine"}}'
    )
    project.run("install", "--yes")
    pane = lab.by_hand()
    first = lab.thread(pane)["sessionId"]
    lab.exchange(pane, "Some work")
    lab.exchange(pane, "/bank 32")
    lab.sees(pane, "Stored")
    assert "Bids capped at 40p" in project.read(SESSION)

    lab.type(pane, "/clear")
    second = lab.until(lambda: {lab.thread(pane)["sessionId"]} - {first}, "a new thread").pop()
    assert "> Watch the clicks." in lab.exchange(pane, "More work")
    lab.until(lambda: second in project.read(SESSION), "the new thread in the header")
    assert re.search(rf"- {second}  # \d{{4}}-\d\d-\d\d clear", project.read(SESSION))
    status = project.workspace.state / "status" / f"{second}.json"
    lab.sees(pane, r"mine\s+32 Targeting · context 8% · 1 prompt unbanked")

    lab.type(pane, "/compact")
    lab.until(lambda: project.status()["context"]["compacted"], "the compaction")
    seen = lab.exchange(pane, "After the compaction")
    assert "The story so far." in seen
    assert seen.count("> Watch the clicks.") == 1

    lab.api.tokens = 250_000
    delegate(lab, pane)
    (line,) = map(json.loads, project.read(".claude/fanout-log.jsonl").splitlines())
    assert (line["session"], line["tool"], line["task_subject"]) == ("32", "Agent", "Check the bids")
    assert line["parent_session"] == second
    assert project.status()["threads"] == [first, second]

    lab.until(lambda: '"warn"' in status.read_text(), "the end of the turn to be noted")
    lab.exchange(pane, "Carry on")
    lab.sees(pane, "context is at 63%")
    assert lab.exchange(pane, "And again").count("Type /bank 32 and then /compact") == 1
    assert "  # Session" in lab.exchange(pane, "/board")


def test_cycle_banks_opens_a_fresh_thread_and_closes_the_old(project, lab):
    project.session()
    project.run("install", "--yes")
    app = open_app(lab)
    old = resume(lab, app)
    assert lab.api.conversations()[0].count("Its resume pointer:") == 1
    lab.exchange(old["pane"], "Some work")
    lab.sees(app, "1 prompt")
    lab.press(app, "c")
    lab.sees(app, "Close the old thread")
    lab.press(app, "y")
    lab.sees(app, "Closed the old thread")
    lab.until(lambda: len(lab.threads()) == 1, "only the fresh thread")
    fresh = lab.threads()[0]
    lab.sees(fresh["pane"], "Understood")
    assert "> Watch the clicks." in lab.api.conversations()[-1]
    assert "Some work" not in lab.api.conversations()[-1]
    assert project.status()["threads"] == [old["sessionId"], fresh["sessionId"]]
    assert project.status()["thread"] == fresh["sessionId"]
    lab.until(lambda: project.json("ledger")["cycles"][0]["after"], "the reply to reach the transcript")
    assert [(c["before"], c["after"]) for c in project.json("ledger")["cycles"]] == [(32_000, 32_000)]


def test_what_stands_reaches_the_fork_the_fresh_thread_and_a_compacted_one(project, lab):
    project.session(banks=[(ago(90), "Earlier.\n\n**User said**\n- Keep bids in pence.")])
    app = open_app(lab)
    lab.exchange(resume(lab, app)["pane"], "Some work")
    shell = lab.open("PS1=$ ", "sh")
    lab.press(shell, "cockpit cycle 32 --task 'Add the VAT column' --yes --close", "Enter")
    lab.sees(shell, "Closed the old thread")
    (fresh,) = lab.until(lambda: len(lab.threads()) == 1 and lab.threads(), "only the fresh thread")
    lab.sees(fresh["pane"], "Understood")
    assert any(re.search(r"\[\w{7}\] Keep bids in pence", seen) for seen in lab.api.conversations())
    told = ("- Add the VAT column", "- Keep bids in pence.", "> - Check {")
    assert [lab.api.conversations()[-1].count(line) for line in told] == [1, 1, 1]
    lab.type(fresh["pane"], "/compact")
    lab.until(lambda: project.status()["context"]["compacted"], "the compaction")
    seen = lab.exchange(fresh["pane"], "After the compaction")
    assert [seen.count(line) for line in told] == [1, 1, 1]


def test_restore_brings_back_what_was_killed(project, lab):
    for number in ("25", "32", "47"):
        project.session(number)
    app = open_app(lab)
    threads = [resume(lab, app, number) for number in ("25", "32", "47")]
    lab.exchange(threads[0]["pane"], "Work that was never banked")
    lab.until(lambda: project.status("25")["unbanked"]["prompts"], "the prompt to reach the transcript")
    lab.type(threads[2]["pane"], "/exit")
    lab.until(lambda: len(lab.threads()) == 2, "one thread to exit")
    lab.press(app, "q")
    lab.until(lambda: app not in lab.panes(), "the app to quit")
    for thread in threads[:2]:
        os.kill(thread["pid"], signal.SIGKILL)
    lab.until(lambda: not lab.threads(), "the threads to die")

    app = open_app(lab)
    lab.sees(app, "2 sessions cut off")
    lab.press(app, "R")
    lab.sees(app, "25 Targeting +original reloads 32k tokens; 1 prompt unbanked")
    lab.press(app, "Down", "Space", "Enter")
    lab.until(lambda: len(lab.threads()) == 2, "both sessions")
    fresh, original = lab.threads()
    assert (fresh["name"], original["sessionId"]) == ("25 Targeting", threads[1]["sessionId"])
    lab.sees(fresh["pane"], "Understood")
    assert "Work that was never banked" in lab.api.conversations()[-1]
    assert project.json("restore", "--print") == {"launches": []}


def test_end_of_day_wraps_up_each_session_into_one_digest(project, lab):
    project.session("25", "Marketing", banks=[(time.time(), "Newsletter drafted.")])
    project.session()
    app = open_app(lab)
    lab.exchange(resume(lab, app)["pane"], "Some work")
    lab.sees(app, "1 prompt")
    lab.press(app, "W")
    lab.sees(app, r"(?s)wrap up +32 Targeting.*digest +25 Marketing")
    lab.press(app, "Enter")
    lab.sees(app, "2 of 2 sessions")
    digest = project.read(f"memory/daily/{local_day(time.time())}.md")
    assert re.findall(r"## Session (\d+)", digest) == ["32", "25"]


def test_with_no_terminal_the_app_runs_claude_in_place(project, lab):
    project.session()
    project.configure('terminal = "none"')
    app = open_app(lab)
    assert resume(lab, app)["pane"] == app
    lab.type(app, "/exit")
    lab.sees(app, "32 Targeting · closed .*8%")


def test_claude_resume_runs_here_and_refuses_a_live_session(project, lab):
    project.session()
    project.configure('model = "claude-sonnet-4-6"\neffort = "low"')
    pane = lab.open("CLAUDECODE=1", "CLAUDE_CODE_CHILD_SESSION=1", "claude-resume", "32")
    lab.sees(pane, "Understood")
    request = next(request for request in lab.api.requests if request.get("tools"))
    assert (request["model"], request["output_config"]["effort"]) == ("claude-sonnet-4-6", "low")
    lab.until(lambda: project.status()["context"], "a transcript")
    assert project.status()["context"]["window"] == 200_000
    assert pane in project.run("resume", "32", code=1).stderr


def test_cycle_keep_thread_and_restore_from_the_command_line(project, lab):
    project.session()
    shell = lab.open("PS1=$ ", "sh")

    def run(command, shown):
        # What the last command printed may be what this one is to print.
        lab.press(shell, "clear", "Enter")
        lab.sees(shell, r"\A\$\Z")
        lab.press(shell, f"cockpit {command}", "Enter")
        lab.sees(shell, shown)

    run("launch resume 32 --wait", "is open in tmux pane")
    (old,) = lab.threads()
    lab.sees(old["pane"], "Understood")
    run("cycle 32 --keep-thread", "Nothing is unbanked")
    lab.press(shell, "y", "Enter")
    lab.sees(shell, r"(?s)Banked to session 32.*type /compact")
    lab.until(lambda: len(lab.threads()) == 1, "the fork to close")
    run("cycle 32 --close --yes", "Closed the old thread")
    (fresh,) = lab.until(lambda: lab.threads() if len(lab.threads()) == 1 else None, "one thread")
    assert (fresh["pid"] != old["pid"], project.status()["banks"]) == (True, 2)
    lab.sees(fresh["pane"], "Understood")
    os.kill(fresh["pid"], signal.SIGKILL)
    lab.until(lambda: not lab.threads(), "the thread to die")
    run("restore --yes --original", "is open in tmux pane")
    assert [thread["sessionId"] for thread in lab.threads()] == [fresh["sessionId"]]


def test_a_bank_stays_behind_enter_finds_the_wrap_up_and_an_unfiled_thread_is_restored(project, lab):
    def shown():
        return lab.tmux("display-message", "-p", "#{pane_id}")

    project.session()
    app = open_app(lab)
    lab.exchange(resume(lab, app)["pane"], "Some work")
    lab.sees(app, "1 prompt")
    lab.tmux("select-window", "-t", app)
    windows, focused = lab.panes(), set()
    lab.press(app, "b")
    lab.until(lambda: lab.panes() != windows, "the bank's window")
    lab.until(lambda: focused.add(shown()) or lab.panes() == windows, "that window to close")
    assert (focused, project.status()["banks"]) == ({app}, 1)

    lab.press(app, "w")
    lab.sees(app, "Wrapped up session 32")
    (fork,) = set(lab.panes()) - set(windows)
    lab.thread(fork)
    lab.tmux("select-window", "-t", app)

    pane = lab.by_hand()
    lab.exchange(pane, "Reconcile the payouts")
    lab.sees(app, "A test thread")
    lab.press(app, "3", "2", "Enter")
    lab.until(lambda: shown() == fork, "a jump to the wrap-up")

    stray = lab.thread(pane)
    os.kill(stray["pid"], signal.SIGKILL)
    lab.sees(app, "cut off")
    lab.press(app, "R")
    lab.sees(app, r"\[x\] original +A test thread +unfiled")
    lab.press(app, "Enter")
    lab.sees(app, "“A test thread” is open")
    (again,) = [thread for thread in lab.threads() if thread["sessionId"] == stray["sessionId"]]
    lab.sees(again["pane"], "Reconcile the payouts")
    assert [row["thread"] for row in project.json("status")["unfiled"]] == [stray["sessionId"]]


def test_a_long_folder_name_is_cut_and_hashed_as_claude_does(lab, project):
    deep = project.root / ("é" * 110) / ("b" * 110) / "😀"
    deep.mkdir(parents=True)
    subprocess.run(
        ["claude", "-p", "Hello"], cwd=deep, env=lab.env, input=b"", capture_output=True, check=True
    )
    assert [folder.name for folder in (project.claude / "projects").iterdir()] == [encode_folder(deep)]


def test_a_thread_of_claudes_own_worktree_is_cycled_in_that_worktree_with_its_hooks(project, lab):
    committed(project)
    project.run("install", "--yes")
    tree = project.root / ".claude/worktrees/cart"
    pane = lab.by_hand("-w", "cart")
    lab.exchange(pane, "Round the totals")
    project.run("adopt", lab.thread(pane)["sessionId"], "32")
    assert (project.status()["cwd"], project.status()["branch"]) == (str(tree), "worktree-cart")
    lab.open("cockpit", "cycle", "32", "--yes")
    fresh = lab.until(
        lambda: [t for t in lab.threads() if t.get("name") == "32 Targeting"], "a fresh thread"
    )[0]
    assert (fresh["cwd"], project.status()["banks"]) == (str(tree), 1)
    lab.until(lambda: read_binding(project.workspace, fresh["sessionId"]).seen_open == "hook", "its hooks")
