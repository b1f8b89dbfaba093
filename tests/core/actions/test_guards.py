"""The guards around other people's processes and words, tested without the real agents."""

import json
import subprocess
import sys
import time

import pytest

from cockpit.base.files.errors import CockpitError
from cockpit.base.system import process_tree
from cockpit.core.actions import cycle
from cockpit.core.actions.launch import planned
from cockpit.core.requests import queue, sending
from support import model_api
from support.calibration import CAUSE, add, corrected, ids_in, told
from support.project import ago
from support.rollout import Rollout

api, model = model_api.api, model_api.model


@pytest.fixture
def ended(monkeypatch):
    """These are the processes that a cycle would have ended."""
    pids = []
    monkeypatch.setattr(process_tree, "end_process", pids.append)
    return pids


@pytest.fixture
def idle(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    thread.register(ago(1), "idle")
    return thread


def test_a_cycle_does_not_close_a_thread_with_work_newer_than_its_bank(project, idle, ended):
    survey = project.survey()
    bank = planned(survey, "bank", "32")
    assert cycle.closable(survey, bank).thread == idle.id
    idle.prompt(ago(2), "One more thing")
    idle.reply(ago(1), "Done.")
    assert cycle.closable(survey, bank) is None
    with pytest.raises(CockpitError, match="stays open"):
        cycle.close_banked(survey, bank)
    assert ended == []


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a link give a process its name")
@pytest.mark.parametrize(("word", "may_end"), [("resume", True), ("app-server", False)])
def test_a_cycle_never_ends_codexs_shared_server(project, word, may_end):
    rollout = Rollout(project)
    rollout.turn("Price the mugs")
    project.session(threads=[rollout])
    lock, codex = project.home / f".codex/thread-writer-locks/{rollout.id}.lock", project.home / "codex"
    lock.parent.mkdir()
    codex.symlink_to("/bin/sh")
    holding = [codex, "-c", f"exec 3>'{lock}'; echo; read line", word]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        survey = project.survey()
        assert survey.threads.live[rollout.id].pid == process.pid
        assert (cycle.closable(survey, planned(survey, "bank", "32")) is not None) == may_end


@pytest.mark.parametrize("budget", [0, 600], ids=["at a prompt", "at the start"])
def test_one_clients_preferences_stay_out_of_anothers_threads(project, budget):
    project.configure(f"[calibration]\nwhole_profile = {budget}")
    project.session()
    shared, own = add(project, "Be brief."), add(project, "Never name the supplier.", "--here")

    def heard(folder):
        thread = project.thread(cwd=folder)
        started = project.hook("SessionStart", thread, source="startup", cwd=str(folder))
        at_start = started.get("hookSpecificOutput", {}).get("additionalContext", "")
        return sorted(ids_in(at_start + "\n" + told(project, thread, cwd=str(folder))))

    # Its name begins with the other's, which a comparison of mere text would miss.
    clinic = project.root.with_name("shop-clinic")
    clinic.mkdir()
    assert (heard(project.root), heard(clinic)) == ([shared, own], [shared])


def test_what_is_learned_from_one_clients_thread_is_not_told_to_anothers(project, model):
    clinic = project.root.with_name("clinic")
    clinic.mkdir()
    for root in (project.root, clinic):
        project.run("workspaces", "add", root)
    model.plays(json.dumps({"instructions": [CAUSE | {"general": True}]}))
    project.run("calibration", "analyse", corrected(project).path)
    assert ids_in(told(project, project.thread())) == [1]
    assert told(project, project.thread(cwd=clinic), cwd=str(clinic)) == ""


class Pane:
    """This stands in for a tmux pane that shows Claude Code's input box."""

    id = "%1"

    def __init__(self, thread, typed):
        self.thread, self.typed = thread, typed

    def takes_keys(self):
        return True

    def screen(self):
        return f"{'─' * 20}\n❯\xa0{self.typed}\n{'─' * 20}\n"

    def paste(self, text):
        self.typed += text
        return True

    def tmux(self, *_):
        self.thread.prompt(time.time() + 0.1, self.typed)
        self.typed = ""


@pytest.mark.parametrize("draft", ["", "half a thought"])
def test_a_reply_is_never_pasted_over_a_draft(project, idle, monkeypatch, draft):
    pane = Pane(idle, draft)
    monkeypatch.setattr(sending, "pane_of", lambda _: pane)
    queue.keep(project.workspace, "32", idle.id, "Go on", ago(1), "")
    assert sending.send_next(project.survey(), idle.id)
    reasons = [reply["reason"] for reply in project.json("reply")["replies"]]
    assert (pane.typed, reasons) == (draft, ["there is a draft in its input box"] if draft else [])
