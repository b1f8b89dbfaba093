"""Starting and stopping work, where no agent has to run."""

import contextlib
import json
import sys
import time

import pytest

from cockpit.agents.agent import Job, NoBackground
from cockpit.agents.claude import background, command, job_settings
from cockpit.agents.claude.sample import Transcript
from cockpit.agents.records import Activity, Process
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions import steering
from cockpit.core.actions.answer import install_offer
from cockpit.core.actions.start_work import name_for
from cockpit.core.launch import start
from cockpit.core.launch.terminals import NoTerminal
from cockpit.core.requests import queue
from cockpit.core.sessions.bindings import set_binding
from support.project import ago


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("Please fix the login page. It hangs.", "Fix the login page"),
        ("\n# migrate the orders table to the new schema and tell me", "Migrate the orders table to the new"),
        ("```\nparse.py crashes\n```", "parse.py crashes"),
        ("x" * 90, "X" + "x" * 39),
        ("?!", "Task"),
        ("please \u3000.", "Task"),
        ("1. fix the totals\n2. ship it", "Fix the totals"),
        ("- [ ] fix it. Then ship", "Fix it"),
        ("Bug: the cart hangs. Find out why", "Bug: the cart hangs"),
        ("請求書を直して。それからテスト", "請求書を直して"),
        ("Use password=hunter2hunter2", "Use password=[masked]"),
    ],
)
def test_a_session_is_named_after_its_task(task, name):
    assert name_for(task) == name


@pytest.fixture
def started(project, monkeypatch):
    """This stands in for Claude Code's background service, and lists the jobs that it is given."""
    jobs = []

    def start_job(_, workspace, job, named):
        thread = Transcript(project.claude, job.cwd)
        named(thread.id)
        thread.prompt(time.time() + 1, job.prompt)
        thread.register(time.time(), "busy")
        jobs.append(job)

    project.configure(f"[launch]\nclaude = [{json.dumps(sys.executable)}]")
    monkeypatch.setattr(background.ClaudeBackground, "start", start_job)
    return jobs


def test_only_a_session_with_a_record_spends_a_turn_on_catching_up(project, started):
    project.run("new", "--task", "/etc/hosts is wrong")
    project.run("new", "Shop", "--task", "Count the mugs", "--objective", "Keep stock")
    assert [job.prompt for job in started] == ["Task: /etc/hosts is wrong", "/cockpit:resume 2"]
    assert "Count the mugs" in project.run("catch-up", "2").stdout


def test_a_pending_item_goes_to_its_own_session_unless_that_is_running(project, started):
    project.session()
    (item,) = project.json("triage")["items"]
    assert project.json("new", "--item", item["id"])["id"] == "32"
    assert project.json("new", "--item", item["id"])["name"] == item["title"]
    assert item["title"] in started[1].prompt and item["path"] in started[1].prompt
    assert "No open item" in project.run("new", "--item", "nothing", code=1).stderr


def test_a_task_that_cannot_start_makes_no_session(project):
    assert "was not found" in project.run("new", "--task", "Count the mugs", code=1).stderr
    assert "empty" in project.run("new", "--task", " ", code=1).stderr
    assert not project.survey().sessions


def test_a_terminal_that_does_not_open_gives_way_to_the_background(project, started, monkeypatch):
    def refuse(*_, **__):
        raise NoTerminal("The xterm terminal did not open: no display")

    project.session()
    monkeypatch.setattr("cockpit.core.actions.launch.prefers_background", lambda _: False)
    monkeypatch.setattr("cockpit.core.actions.launch.choose_terminal", lambda _: "xterm")
    monkeypatch.setattr(start, "open_terminal", refuse)
    assert "in the background instead" in project.run("launch", "resume", "32", "--wait").stderr
    assert [job.kind for job in started] == ["fresh"]


def job_in(project, *arguments):
    argv = ("claude", "Go", "--session-id", "x", *arguments)
    return Job("fresh", "", "Work", "Go", argv, {"COCKPIT_SESSION": "1"}, project.root)


def test_an_old_claude_code_is_not_asked_for_a_job(project, monkeypatch):
    monkeypatch.setattr(command, "installed_version", lambda _: (2, 1, 200))
    with pytest.raises(NoBackground, match="285 or later"):
        background.ClaudeBackground().start(project.workspace, job_in(project), print)


@pytest.mark.parametrize(
    ("starts", "is_awake", "removed"),
    [
        (["mine"], False, 0),
        (["copy"], True, 1),
        (["copy", "copy", "mine"], False, 2),
        (["copy"] * 5, False, 5),
    ],
    ids=["stopped", "woken by another", "still ending", "never ending"],
)
def test_a_thread_is_woken_and_no_copy_of_it_stays(project, monkeypatch, starts, is_awake, removed):
    left, asked, named = list(starts), [], []
    monkeypatch.setattr(command, "installed_version", lambda _: background.OLDEST_VERSION)
    monkeypatch.setattr(background, "_start_job", lambda *_: (f"job of {left[0]}", left.pop(0)))
    monkeypatch.setattr(background, "_ask", lambda _, __, *words: asked.append(words))
    monkeypatch.setattr(background, "soon", lambda *_: is_awake)
    job = Job("reopen", "mine", "Work", "", ("claude",), {}, project.root)
    wakes = is_awake or "mine" in starts
    with contextlib.nullcontext() if wakes else pytest.raises(CockpitError, match="earlier process"):
        background.ClaudeBackground().start(project.workspace, job, named.append)
    assert named == (["mine"] if wakes else [])
    assert not left and asked == [("rm", "job of copy")] * removed


def test_a_job_keeps_the_users_own_settings(project):
    project.write(
        "mine.json", '{"model": "opus", "env": {"A": "1"}, "worktree": {"bgIsolation": "worktree"}}'
    )
    job, path = job_in(project, "--settings=mine.json", "--effort", "low"), project.home / "job.json"
    options, own = background._options(project.workspace, job)
    job_settings.write_settings(path, job, job.env, own)
    assert options == ["--effort", "low"]
    assert json.loads(path.read_text()) == {
        "model": "opus",
        "env": {"A": "1", "COCKPIT_SESSION": "1"},
        "worktree": {"bgIsolation": "none"},
    }


def test_a_job_that_was_stopped_for_being_idle_was_not_cut_off(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    set_binding(project.workspace, thread.id, seen_open="hook", at=time.time())
    assert project.board().rows[0].interrupted
    set_binding(project.workspace, thread.id, in_background=True)
    assert not project.board().rows[0].interrupted


def test_a_reply_that_the_user_pasted_is_no_longer_reported_as_failed(project):
    thread = project.thread(9000, at=ago(60))
    project.session(threads=[thread])
    for text in ("Keep the old\ntable", "yes"):
        queue.keep(project.workspace, "32", thread.id, text, ago(10), "there is no way in")
    thread.prompt(ago(5), "Keep the old table")
    thread.prompt(ago(4), "Use yesterday's rows")
    assert [reply.text for reply in project.board().rows[0].replies] == ["yes"]


def test_the_user_is_told_beforehand_what_cannot_be_done_from_here(project):
    plain = Process(0, "thread", Activity.IDLE)
    assert "left arrow" in steering.why_no_reply(plain)
    assert steering.why_no_reply(Process(0, "thread", Activity.IDLE, job="c44e3ab2")) == ""
    assert "cockpit install" in install_offer(project.workspace)
    project.run("install", "--yes")
    assert install_offer(project.workspace) == ""


def test_a_thread_cannot_stop_another(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    assert "Only a person" in project.run("stop", "32", thread=thread, code=1).stderr
    assert "not running" in project.run("stop", "32").stdout
