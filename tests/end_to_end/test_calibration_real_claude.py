"""From a correction to a later thread's request, with the real `claude` and the real embedding model."""

import json
import os
import subprocess

from cockpit.features.calibration.turns import summary_of
from support.calibration import CAUSE, QUOTE, RELATED, UNRELATED, all_ignored, profile, use_model
from support.memory import needs_model
from support.mock_api import say, use

_WORDY = [say("I changed a few things until the error went away. " * 8)]


def transcript(project, thread):
    return next(project.claude.glob(f"projects/*/{thread}.jsonl"), None)


def analyse(project, lab, thread, turns):
    """In a process of its own, through `claude -p` and the mock."""
    lab.until(
        lambda: (path := transcript(project, thread)) and summary_of(path).turns >= turns, "the transcript"
    )
    command = ["cockpit", "calibration", "analyse", thread, "--model", "claude:sonnet", "--json"]
    done = subprocess.run(command, env=lab.env, cwd=project.root, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@needs_model
def test_a_correction_reaches_a_later_thread_until_it_is_ignored_ten_times(project, lab):
    project.session()
    use_model(project)
    project.configure("[calibration]\nwhole_profile = 0")
    project.run("install", "--yes")
    lab.api.scenes |= dict.fromkeys(("login fails", QUOTE, RELATED, UNRELATED), lambda _: _WORDY)
    pane = lab.by_hand()
    lab.exchange(pane, "login fails, fix it")
    lab.exchange(pane, f"No, {QUOTE}.")
    lab.api.scenes = {"# The conversation": lambda _: [say(json.dumps({"corrections": [CAUSE]}))]}
    assert analyse(project, lab, lab.thread(pane)["sessionId"], 4)["threads"][0]["rows"][0]["quote"] == QUOTE
    assert project.json("calibration", "match", RELATED)["semantic"]

    threads = []
    lab.api.scenes = dict.fromkeys((RELATED, UNRELATED), lambda _: _WORDY)
    for _ in range(5):
        pane = lab.by_hand()
        threads.append(lab.thread(pane)["sessionId"])
        assert CAUSE["content"] not in lab.exchange(pane, UNRELATED)
        assert lab.exchange(pane, RELATED).count(CAUSE["content"]) == 1
        lab.type(pane, "/compact")
        lab.sees(pane, "Compacted")
        assert CAUSE["content"] in lab.exchange(pane, RELATED).partition("The story so far.")[2]
        lab.until(lambda: summary_of(transcript(project, threads[-1])).turns >= 6, "the last answer")
        os.kill(lab.thread(pane)["pid"], 15)
    assert profile(project)[0]["delivered"] == 10

    lab.api.scenes = {"# Deliveries to judge": lambda text: [say(all_ignored(text))]}
    changes = [[change["action"] for change in analyse(project, lab, t, 6)["changes"]] for t in threads]
    assert changes == [[], [], [], [], ["archive"]]
    assert CAUSE["content"] not in lab.exchange(lab.by_hand(), RELATED)


def test_the_skill_sets_the_mode_for_its_own_thread_without_a_permission_prompt(project, lab, monkeypatch):
    monkeypatch.setenv("PATH", lab.env["PATH"])
    project.session()
    project.run("install", "--yes")
    command = "cockpit calibration mode --level expert --session-only"
    lab.api.scenes["Stop explaining basics"] = lambda _: [use("Bash", command=command), say("Noted.")]
    pane = lab.by_hand()
    lab.type(pane, "/calibrate skip the basics for now")
    lab.sees(pane, "Noted")
    assert "The user is an expert" in lab.exchange(pane, "go on")
    assert project.json("calibration")["summary"]["mode"] is None
