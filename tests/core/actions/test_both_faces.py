"""The app and the command line go through the same steps, and end in the same state."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.cli.prompter import TerminalPrompter
from cockpit.core.actions.bank import bank
from cockpit.core.actions.launch import destination
from cockpit.core.actions.wrap_up import wrap_up
from cockpit.core.launch import start
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.interrupted import InterruptionTracker
from cockpit.tui.actions.prompter import DialogPrompter
from support.pilot import driving
from support.project import ago


@pytest.fixture
def opened(project, monkeypatch):
    """In place of a terminal and the agent in it. Lists each title, and whether it opened behind."""
    launches = []

    def open_terminal(name, config, title, cwd, command, *, behind):
        launches.append((title, behind))
        survey, thread = project.survey(), Path(command[-1]).stem
        binding = survey.filing.binding(thread)
        if title.endswith("13"):
            raise CockpitError("The terminal did not open.")
        if not binding.role:
            Transcript(project.claude, project.root, thread).register(time.time(), "idle")
        elif binding.role == "bank":
            bank(survey, survey.session(binding.session), "Bids capped.", caller=thread)
        else:
            wrap_up(survey, survey.session(binding.session), caller=thread)
        set_binding(project.workspace, thread, launched=None)

    project.configure(f'[launch]\nterminal = "tmux"\nclaude = [{sys.executable!r}]'.replace("\\\\", "/"))
    monkeypatch.setattr(start, "open_terminal", open_terminal)
    return launches


@pytest.fixture
def heard(monkeypatch):
    """The titles of the questions and the reports that either face is given. The CLI is on a terminal."""
    log = []
    for face in (DialogPrompter, TerminalPrompter):

        async def confirm(self, question, real=face.confirm):
            log.append(question.title)
            if isinstance(self, TerminalPrompter):
                self.asks = True
            return await real(self, question)

        def report(self, message, tone="done", real=face.report):
            log.append(message.split(" in a terminal")[0])
            real(self, message, tone)

        monkeypatch.setattr(face, "confirm", confirm)
        monkeypatch.setattr(face, "report", report)
    return log


async def test_a_cycle_is_the_same_in_the_app_and_on_the_command_line(project, opened, heard):
    async def in_the_app(number):
        async with driving(project.workspace) as driver:
            await driver.press(*number, "c")
            await driver.sees("Nothing is unbanked")
            await driver.press("y")
            await driver.sees("Close the old thread")
            await driver.press("y")
            await driver.hears("Closed the old thread")

    async def by_command(number):
        project.run("cycle", number, input="y\ny\n")

    results = []
    for number, face in (("71", in_the_app), ("72", by_command)):
        old = project.thread(9000, at=ago(60))
        project.session(number, threads=[old], banks=[(ago(5), "Earlier.")])
        with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
            old.register(ago(50), "idle", pid=process.pid)
            await face(number)
            ended = process.poll() is not None
        status = project.status(number)
        cycles = [one["before"] for one in project.json("ledger")["cycles"] if one["session"] == number]
        state = ended, status["banks"], status["live"], status["thread"] != old.id, cycles
        results.append((repr([heard, opened]).replace(number, "N"), state))
        heard.clear(), opened.clear()
    assert results[0] == results[1]
    steps, state = results[0]
    assert state == (True, 2, "idle", True, [9000])
    assert steps.index("Cycle N Targeting?") < steps.index("Banked to") < steps.index("Close the old")
    assert steps.endswith("[('bank-N', True), ('N Targeting', True)]]")


async def test_a_cycle_with_a_task_shows_what_the_thread_gets_before_it_starts(project, opened):
    for number in ("71", "72"):
        project.session(number, threads=[project.thread(9000)])
    async with driving(project.workspace) as driver:
        await driver.press(*"71")
        driver.app.perform("task")
        await driver.sees("What is the fresh thread")
        await driver.press(*"Ship", "enter")
        await driver.sees("The user's task for this thread:")
        assert opened == [("bank-71", True)]
        await driver.press("y")
        await driver.until(lambda: opened[1:] == [("71 Targeting", True)])
    assert "empty" in project.run("cycle", "72", "--task", " ", code=1).stderr
    project.run("cycle", "72", "--task", "Ship")
    assert opened[2:] == [("bank-72", True), ("72 Targeting", True)]
    for number in ("71", "72"):
        assert "task for this thread:\n- Ship" in project.run("catch-up", number).stdout


def test_without_a_terminal_a_needless_bank_is_not_questioned(project, opened):
    project.session(threads=[project.thread(9000, at=ago(60))], banks=[(ago(5), "Earlier.")])
    done = project.run("launch", "bank", "32", "--wait")
    assert (done.stderr, project.status()["banks"]) == ("", 2)


def test_the_end_of_the_day_goes_on_after_a_failure(project, opened):
    for number in ("13", "32"):
        project.session(number, threads=[project.thread(9000, at=time.time() - 1)])
    project.session("25", banks=[(time.time(), "Drafted.")])
    project.session("40")
    listed = project.json("launch", "end-of-day", "--print")["sessions"]
    assert [(one["session"], one["mode"], one["done"]) for one in listed] == [
        *(("13", "wrap up", False), ("32", "wrap up", False), ("25", "digest", False))
    ]
    assert "--yes" in project.run("launch", "end-of-day", code=1).stderr
    assert opened == []
    done = project.json("launch", "end-of-day", "--yes", code=1)["sessions"]
    assert [(one["done"], one["error"]) for one in done] == [
        *((False, "The terminal did not open."), (True, None), (True, None))
    ]
    digest = project.read(f"memory/daily/{local_day(time.time())}.md")
    assert [f"## Session {number}" in digest for number in ("13", "32", "25")] == [False, True, True]
    project.run("launch", "end-of-day", "32", code=2)
    project.run("launch", "bank", code=2)


def test_an_unfiled_thread_that_was_cut_off_is_reopened_and_stays_unfiled(project, opened):
    thread, elsewhere = project.thread(9000), project.thread(9000, cwd=project.home)
    for each in (thread, elsewhere):
        each.register(ago(1), "idle")
    InterruptionTracker(project.survey()).look()
    for each in (thread, elsewhere):
        each.registry_path.unlink()
    found = project.json("restore", "--print")
    (launch,) = found["unfiled"]
    assert (found["launches"], launch["argv"][1:3]) == ([], ["--resume", thread.id])
    assert "COCKPIT_SESSION" not in launch["env"]
    assert project.json("restore", "--yes")["unfiled"] == [launch]
    assert [(row["thread"], row["live"]) for row in project.json("status")["unfiled"]] == [
        (thread.id, "idle")
    ]


@pytest.mark.parametrize(
    ("role", "fork_state", "own_state", "to_fork"),
    [
        ("wrap-up", "idle", "idle", True),
        ("wrap-up", "busy", "idle", False),
        ("wrap-up", "idle", "waiting", False),
        ("bank", "waiting", "idle", True),
        ("bank", "idle", "idle", False),
    ],
)
def test_enter_goes_to_a_fork_that_waits(project, role, fork_state, own_state, to_fork):
    own, fork = project.thread(9000), project.thread(9000)
    project.session(threads=[own])
    set_binding(project.workspace, fork.id, session="32", role=role, parent=own.id)
    own.register(ago(1), own_state)
    fork.register(ago(1), fork_state)
    assert destination(project.board().rows[0]).thread == (fork if to_fork else own).id


def test_ending_a_session_asks_only_on_a_terminal(project, monkeypatch):
    project.session(), project.session("40")
    assert project.json("end", "40")["status"] == "ENDED"
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    assert "1 pending item will leave triage" in project.run("archive", "32", input="n\n", code=1).stderr
    assert project.status()["status"] == "ACTIVE"
    assert project.json("end", "32", "--yes")["status"] == "ENDED"
