"""Jobs: when they run, and that all they leave is a draft."""

import json
import plistlib
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from cockpit.base.workspace.job_settings import JobSettings
from cockpit.features.jobs.jobs import Job
from cockpit.features.jobs.runs import run_due
from support import model_api
from support.model_api import Fault, calls
from support.project import ago

api, model = model_api.api, model_api.model


def command_job(project, code, cron="* * * * *", name="report"):
    project.configure(f'[jobs.{name}]\ncron = "{cron}"\ncommand = {json.dumps([sys.executable, "-c", code])}')


def due(project, *when):
    return run_due(project.workspace, datetime(*when).timestamp, threading.Event())


def test_missed_runs_happen_once(project):
    command_job(project, "print('Figures')", "0 7 * * *")
    assert due(project, 2026, 4, 1, 12) == []
    assert due(project, 2026, 4, 2, 6, 59) == []
    (run,) = due(project, 2026, 4, 9, 12)
    assert project.read(run.draft).strip() == "Figures"
    assert due(project, 2026, 4, 9, 13) == []
    assert len(due(project, 2026, 4, 10, 7)) == 1
    assert [run["status"] for run in project.json("jobs", "log")["runs"]] == ["ok", "ok"]


def test_the_repeated_hour_does_not_repeat_a_run(zone):
    zone("GMT0BST,M3.5.0/1,M10.5.0")
    second_time = datetime(2026, 10, 25, 1, 10, fold=1).timestamp()
    assert Job("a", JobSettings(cron="*/5 * * * *")).next_after(second_time) > second_time


def test_runs_never_overlap(project):
    wait = "import os, time\nopen('started', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)"
    command_job(project, wait)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(due, project, 2026, 4, 1, 12)
        try:
            while not ((project.root / "started").exists() or first.done()):
                time.sleep(0.02)
            assert due(project, 2026, 4, 1, 13) == []
            assert project.json("jobs", "run", "report", code=1)["runs"][0]["status"] == "busy"
        finally:
            project.write("go", "")
    assert [run.status for run in first.result()] == ["empty"]


def test_bad_jobs_are_named_and_the_rest_run(project):
    command_job(project, "import sys; print('half'); sys.exit('no figures')")
    project.configure('[jobs.a]\ncron = "61 * * * *"\nprompt = "x"\n[jobs.b]\npromt = "x"\n[jobs."../c"]')
    project.configure('[jobs.elsewhere]\ncron = "* * * * *"\ncommand = "x"\nroot = "~"')
    result = project.run("jobs", "run-due", code=1)
    assert all(words in result.output for words in ("bad minute", "promt", "[jobs.../c]", "no figures"))
    assert "elsewhere" not in result.output
    assert not (project.root / ".claude/drafts").exists()


def test_a_command_does_not_follow_the_user_into_another_repository(project):
    command_job(project, "open('ran', 'w')")
    project.run("jobs", "run-due")
    other = project.home / "cloned"
    other.mkdir()
    assert "runs only in" in project.run("--root", other, "jobs", "run-due").stderr
    assert ((project.root / "ran").exists(), (other / "ran").exists()) == (True, False)


def test_ready_made_jobs_are_off(project, model):
    listed = project.json("jobs", "list")["jobs"]
    assert {job["enabled"] for job in listed} == {False}
    assert (due(project, 2026, 4, 1, 12), due(project, 2026, 5, 1, 12), model.requests) == ([], [], [])


def test_a_jobs_model_can_only_look(project, model):
    project.session()
    model.plays(calls("api", ("pending", {}), ("propose", {"action": "restore"})), "Close it [S1].")
    (run,) = project.json("jobs", "run", "weekly-triage")["runs"]
    assert [tool["name"] for tool in model.requests[0]["tools"]] == ["board", "pending", "bank_log", "recall"]
    assert "[S1] Rotate the key" in project.read(run["draft"])
    assert "no tool 'propose'" in model.sent()
    project.configure('[jobs.news]\ncron = "* * * * *"\nprompt = "What is new?"')
    model.answer = lambda _: Fault("mid-stream")
    (run,) = project.json("jobs", "run-due", code=1)["runs"]
    assert (run["status"], run["draft"]) == ("failed", None)


def test_the_daily_brief_job(project, model):
    project.session(banks=[(ago(5), "Bids capped.")])
    model.plays('{"items": [{"source": "S1", "title": "Check bids"}]}')
    assert "Check bids" in project.read(project.json("jobs", "run", "daily-brief")["runs"][0]["draft"])


def test_a_reflection_is_read_at_the_next_resume(project, model):
    project.session(threads=[project.thread(1000)])
    project.session("33", "Quiet")
    model.plays("Test the feed first.")
    project.run("jobs", "run", "reflection")
    assert "Please start" in model.sent()
    start = project.hook("SessionStart", project.thread(), source="startup", env={"COCKPIT_SESSION": "32"})
    assert "> Test the feed first." in start["hookSpecificOutput"]["additionalContext"]
    assert project.json("jobs", "run", "reflection")["runs"][0]["status"] == "empty"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_upstream_lists_and_logs_but_never_merges(project):
    project.git("init", "-q")
    project.git("commit", "--allow-empty", "-m", "Start")
    theirs = str(project.home / "theirs")
    project.git("clone", "-q", ".", theirs)
    for name in ("first", "second"):
        (project.home / "theirs" / name).write_text(name)
        project.git("-C", theirs, "add", name)
        project.git("-C", theirs, "commit", "-m", f"Add {name}")
    assert "git fetch failed" in project.run("jobs", "run", "upstream", code=1).stdout
    project.git("remote", "add", "upstream", theirs)
    head = project.git("rev-parse", "HEAD")

    def listed():
        return project.read(project.json("jobs", "run", "upstream")["runs"][0]["draft"])

    project.run("jobs", "decide", listed().split("`")[1], "skip", "--why", "Not ours")
    assert ("Add first" in listed(), "Add second" in listed()) == (False, True)
    assert json.loads(project.read(".claude/upstream-decisions.jsonl"))["why"] == "Not ours"
    assert (project.git("rev-parse", "HEAD"), (project.root / "first").exists()) == (head, False)


def test_scheduler_entries(project):
    command_job(project, "print('Figures')")
    entries = {
        s: project.json("jobs", "schedule", "--system", s)["entry"] for s in ("cron", "launchd", "windows")
    }
    assert plistlib.loads(entries["launchd"].encode())["ProgramArguments"][-2:] == ["jobs", "run-due"]
    assert entries["windows"].startswith("Register-ScheduledTask")
    if sys.platform != "win32":
        line = entries["cron"].split(" ", 5)[5]
        subprocess.run(["/bin/sh", "-c", line], env={"HOME": str(project.home)}, cwd=project.home, check=True)
        assert project.json("jobs", "log")["runs"][0]["status"] == "ok"
