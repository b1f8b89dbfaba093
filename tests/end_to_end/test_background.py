"""The real `claude`, whose supervisor hands one thread's variables to every later job."""

import json
import subprocess

import pytest

from cockpit.core.actions import cycle
from cockpit.core.actions.launch import planned
from support.private import privately


@pytest.fixture
def claude(project, lab):
    def run(*arguments, **more):
        done = subprocess.run(
            ["claude", *arguments],
            env=lab.env,
            cwd=project.root,
            capture_output=True,
            text=True,
            timeout=60,
            **more,
        )
        return done.stdout

    yield run
    run("daemon", "stop", "--any")


@privately
def test_a_thread_is_followed_into_the_background_and_takes_no_later_job_along(project, lab, claude):
    project.session(), project.session("40")
    project.run("install", "--yes")
    pane = lab.open("COCKPIT_SESSION=32", "claude", "--permission-mode", "manual")
    lab.exchange(pane, "Cap the bids")
    first = project.status()["thread"]
    lab.press(pane, "Left")
    lab.until(lambda: project.status()["thread"] != first and project.status()["live"] == "idle", "the move")
    moved = project.status()["thread"]

    claude("--bg", "--name", "unrelated", input="Something else")
    claude("--bg", "--settings", '{"env":{"COCKPIT_SESSION":"40"}}', input="Price the mugs")
    lab.until(lambda: project.status("40")["line"], "the answer of session 40's job")
    lab.until(
        lambda: [row["name"] for row in project.json("status")["unfiled"]] == ["unrelated"], "one stranger"
    )
    assert set(project.survey().filing.members(project.survey().session("32"))) == {first, moved}

    program = project.home / "bin/claude"
    project.configure(f'claude = ["{program}"]')
    with pytest.MonkeyPatch.context() as patch:
        for name, value in lab.env.items():
            patch.setenv(name, value)
        assert project.json("reply", "32", "Carry on")["state"] == "sent"
        lab.until(lambda: "Carry on" in lab.api.conversations()[-1], "the reply")
        (asked, *_) = (one for one in lab.api.requests if one.get("tools") and "Carry on" in json.dumps(one))
        assert "commit before finishing" not in json.dumps(asked)
        lab.until(lambda: project.status()["live"] == "idle", "the answer")
        survey = project.survey()
        cycle.close_banked(survey, planned(survey, "bank", "32"))
    lab.until(lambda: project.status()["live"] == "closed", "the end of the job")
