"""The real `claude` in the background: starting work, steering it and ending it with no terminal."""

import contextlib
import json
import os
import re
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from cockpit.agents.claude import background, job_settings
from cockpit.base.system.process_tree import still_runs
from cockpit.base.system.pseudo_terminal import HiddenTerminal, drawn
from cockpit.cli.prompter import TerminalPrompter
from cockpit.core.actions import steering
from cockpit.core.actions.launch import Launcher
from cockpit.core.requests import sending
from support.mock_api import say, use
from support.private import privately


@pytest.fixture
def desk(project, lab, monkeypatch):
    """The commands of this test run with the lab's variables, outside tmux."""
    for name, value in lab.env.items():
        monkeypatch.setenv(name, value)
    lab.api.scenes["@@sleep"] = lambda _: [use("Bash", command="sleep 600"), say("Slept.")]
    project.write(
        ".claude/settings.json", '{"permissions": {"allow": ["Bash(sleep *)", "Bash(printenv *)"]}}'
    )
    return Desk(project, lab)


class Desk:
    def __init__(self, project, lab):
        self.project, self.lab = project, lab

    def reaches(self, live, number="1"):
        self.lab.until(lambda: self.project.status(number)["live"] == live, f"session {number} to be {live}")

    def says(self, words, number="1"):
        self.lab.until(lambda: words in (self.project.status(number)["line"] or ""), words)
        self.reaches("idle", number)

    def plays(self, trigger, *steps):
        self.lab.api.scenes[trigger] = lambda _: [*steps, say(f"Through with {trigger[2:]}.")]
        return trigger

    def request(self):
        def answerable():
            return [one for one in self.project.json("requests")["requests"] if one["answerable"]]

        return self.lab.until(answerable, "a request")[0]

    def heard(self):
        return self.lab.api.conversations()[-1]

    def process(self, number="1"):
        survey = self.project.survey()
        return survey.threads.live[survey.current(survey.session(number))]

    def running(self):
        return set(self.project.survey().threads.live)

    def sleeps(self):
        return any(process.name() == "sleep" and "600" in process.cmdline() for process in _alive())


def _alive():
    return (p for p in psutil.process_iter(["name", "status"]) if p.info["status"] != psutil.STATUS_ZOMBIE)


def claude(*arguments):
    return subprocess.run(["claude", *arguments], input="", capture_output=True, text=True, check=True).stdout


@privately
def test_a_task_is_started_steered_banked_and_cycled_with_no_window(project, lab, desk):
    project.git("init", "-q")
    project.git("add", ".")
    project.git("commit", "-qm", "First")
    task = (
        f"Please cap the bids at 40p. Then say 'so'\n\t{desk.plays('@@cap', use('Bash', command='touch a'))}"
    )
    started = project.json("new", "--task", task, "--worktree", "--model", "claude-sonnet-4-6")
    first, folder = started["thread"], Path(started["cwd"])
    assert started["name"] == "Cap the bids at 40p"
    assert "has started in the background" in started["message"]
    request = desk.request()
    (asked,) = (one for one in lab.api.requests if one.get("tools"))
    assert asked["model"] == "claude-sonnet-4-6" and task in desk.heard() and "catch-up" not in desk.heard()
    assert "Edit files directly" in json.dumps(asked) and "commit before finishing" not in json.dumps(asked)

    assert "waiting for an answer" in project.run("stop", "1", code=1).stderr
    assert any("touch a" in line for line in steering.screen_of(project.survey(), desk.process()))
    assert project.json("reply", "1", "Then tidy up")["state"] == "queued"
    assert desk.request()["id"] == request["id"]
    project.run("answer", request["id"], "--always")
    lab.until(lambda: "Then tidy up" in desk.heard(), "the queued reply")
    desk.says("Understood")
    assert (folder / "a").exists() and folder != project.root

    words = f"-x stop\n\t“£4” \\ $HOME 😀 {desk.plays('@@more', use('Bash', command='touch b'))}"
    assert project.json("reply", "1", words)["state"] == "sent"
    desk.says("Through with more")
    assert words in desk.heard() and (folder / "b").exists()

    project.run("reply", "1", "Now @@sleep")
    lab.until(desk.sleeps, "the command")
    assert "Interrupted" in project.run("stop", "1").stdout
    assert "no turn to interrupt" in project.run("stop", "1").stdout
    lab.until(lambda: not desk.sleeps(), "the end of the command")

    assert "claude attach" in project.run("resume", "1", "--print", code=1).stderr
    with HiddenTerminal(["cockpit", "resume", "1"], os.environ) as terminal:
        lab.until(lambda: "Interrupted" in "".join(drawn(terminal.output)), "the thread's screen")
        terminal.press("\x1a")
        lab.until(lambda: terminal.has_ended, "the way back")

    project.run("stop", "1", "--close")
    assert desk.running() == set() and not project.board().rows[0].interrupted
    assert project.json("reply", "1", "Wake up and @@sleep")["state"] == "sent"
    assert desk.process().thread == first and desk.process().job
    lab.until(desk.sleeps, "the command")

    # The catch-up quotes the prompts, which must not play their scenes again.
    for trigger in ("@@cap", "@@more", "@@sleep"):
        del lab.api.scenes[trigger]
    assert "--yes" in project.run("cycle", "1", code=1).stderr
    cycled = project.json("cycle", "1", "--yes")
    assert cycled["closed"] and project.status("1")["banks"] == 1
    lab.until(lambda: desk.running() == {cycled["thread"]} and not desk.sleeps(), "the fresh thread alone")
    desk.says("Understood")
    assert "Watch the clicks" in desk.heard() and desk.process().cwd == str(folder)

    prompter = TerminalPrompter(True, False)
    prompter.run(Launcher(project.workspace, prompter, unattended=True).launch("wrap-up", "1", ask=False))
    lab.until(lambda: desk.running() == {cycled["thread"]}, "the end of the wrap-up")

    supervisor = psutil.Process(json.loads((project.claude / "daemon.lock").read_text())["pid"])
    for process in [supervisor, psutil.Process(desk.process().pid), *supervisor.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            process.kill()
    lab.until(lambda: project.board().rows[0].interrupted, "the crash to show")
    project.run("restore", "--original", "--yes")
    assert desk.running() == {cycled["thread"]} and desk.process().job
    assert len(lab.panes()) == 1 and not project.json("status")["unfiled"]


@privately
def test_jobs_keep_to_their_own_variables_and_survive_the_races(project, lab, desk, monkeypatch):
    desk.plays("@@client", use("Bash", command="printenv CLIENT REGION COCKPIT_SESSION"))
    project.session("1", "First", banks=[(1, "Bids capped.")])
    project.run("new", "Second")
    project.run("reply", "1", "Count the mugs", env={"CLIENT": "acme"})
    desk.says("Understood")
    assert "task for this thread:\n- Count the mugs" in desk.heard() and "Bids capped" in desk.heard()
    project.run("reply", "2", "Show @@client", env={"CLIENT": "bolt", "REGION": "north"})
    desk.says("Through with client", "2")
    assert "bolt\nnorth\n2" in desk.heard()

    refused = project.run("new", "--task", "Price the jugs", code=1).stderr
    assert "not set here: CLIENT" in refused and "No terminal" in refused
    assert "Price the jugs" in project.run("catch-up", "3").stdout
    in_tmux = {"TMUX": f"{lab.short}/tmux,0,0", "CLIENT": "acme", "SHOP_TOKEN": "hunter2"}
    fallen = project.run("new", "--task", "Go and @@sleep", env=in_tmux)
    assert "will not write to a file: SHOP_TOKEN" in fallen.stderr and "tmux pane" in fallen.stdout
    assert lab.tmux("display-message", "-p", "#{pane_id}") == lab.panes()[0]
    lab.until(desk.sleeps, "the command")
    lab.tmux("copy-mode", "-t", lab.panes()[1])
    assert "scrolled" in project.run("stop", "4", code=1).stderr
    lab.press(lab.panes()[1], "-X", "cancel")
    assert "Interrupted" in project.run("stop", "4").stdout
    project.run("stop", "4", "--close")
    monkeypatch.setenv("CLIENT", "acme")
    off = project.run("new", "--task", "Anything", env={"CLAUDE_CODE_DISABLE_AGENT_VIEW": "1"}, code=1)
    assert "disabled by CLAUDE_CODE_DISABLE_AGENT_VIEW" in off.stderr

    thread, job, threads = desk.process().thread, desk.process().job, desk.running()

    def first(action, module, name):
        """Do something just before the next call of a function, as another process might."""
        real = getattr(module, name)

        def racing(*arguments):
            monkeypatch.setattr(module, name, real)
            action()
            return real(*arguments)

        monkeypatch.setattr(module, name, racing)

    def stop_it():
        """The job's processes outlast the command, and until they end a resume starts a copy."""
        process = psutil.Process(desk.process().pid)
        ending = [process, process.parent()]
        claude("stop", job)
        lab.until(lambda: not any(map(still_runs, ending)), "the end of the job's processes")

    first(stop_it, sending, "_hand_over")
    assert project.json("reply", "1", desk.plays("@@stopped"))["state"] == "sent"
    desk.says("Through with stopped")
    assert desk.process().job == job

    stop_it()
    first(lambda: claude("--bg", "--resume", thread), job_settings, "write_settings")
    assert project.json("reply", "1", desk.plays("@@woken"))["state"] == "sent"
    desk.says("Through with woken")
    assert desk.running() == threads and sum("@@woken" in one for one in lab.api.conversations()) == 1

    answering = threading.Event()
    lab.api.scenes["@@late"] = lambda _: answering.wait(60) and [use("Bash", command="touch c"), say("Done.")]
    project.run("reply", "1", "Be @@late")
    desk.reaches("working")
    first(lambda: (answering.set(), desk.request()), background.ClaudeBackground, "attachment")
    assert "waiting for an answer" in project.run("stop", "1", code=1).stderr
    project.run("answer", desk.request()["id"], "--allow")
    desk.says("Done")

    def planning(_):
        path = re.findall(r"/\S+/plans/[\w-]+\.md", desk.heard())[-1]
        edit = use("Write", file_path=str(project.root / f"kiln-{Path(path).stem}"), content="Hot")
        return [use("Write", file_path=path, content="# Fire"), use("ExitPlanMode"), edit, say("Fired.")]

    lab.api.scenes["@@plan"] = planning
    config = project.home / "cockpit/config.toml"
    config.write_text(config.read_text().replace('"manual"', '"plan"'))
    project.run("new", "--task", "Make a @@plan")
    assert "auto mode" in project.run("answer", desk.request()["id"], "--auto").stdout
    desk.says("Fired", "6")
    assert [path.read_text() for path in project.root.glob("kiln*")] == ["Hot"]

    project.write(".claude/settings.local.json", '{"permissions": {"disableAutoMode": "disable"}}')
    project.run("new", "--task", "Make another @@plan")
    plan = desk.request()["id"]
    assert "turn auto mode off" in project.run("answer", plan, "--auto", code=1).stderr
    project.run("answer", plan, "--allow")
    lab.until(lambda: desk.request()["tool"] == "Write", "the question before the edit")

    project.write(".mcp.json", '{"mcpServers": {"stock": {"command": "true"}}}')
    assert "until you answer a dialog" in project.run("new", "--task", "Count the stock").stdout
    desk.reaches("needs-you", "8")
    assert any("stock" in line for line in steering.screen_of(project.survey(), desk.process("8")))
    project.run("stop", "8", "--close")
    desk.reaches("closed", "8")


@privately
def test_with_the_background_chosen_a_launch_opens_no_window_even_in_tmux(project, lab, desk, monkeypatch):
    monkeypatch.setenv("TMUX", "a-server-that-must-not-be-asked,1,0")
    project.session("1")
    project.configure('[launch]\nterminal = "background"')
    project.run("launch", "resume", "1")
    desk.reaches("idle")
    assert desk.process().job and len(lab.panes()) == 1
