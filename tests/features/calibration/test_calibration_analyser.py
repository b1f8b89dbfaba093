"""Cleaning a transcript, the gates, and how much of a model's answer is believed."""

import json
import shutil
import time

import pytest

from cockpit.base.workspace.migrations import DONE
from cockpit.core.sessions.bindings import set_binding
from cockpit.features.calibration.observations import MEMORY_DIMENSIONS, ROW_DIMENSIONS, VERDICTS
from cockpit.features.calibration.records import Delivery
from cockpit.features.calibration.store import writing
from cockpit.features.calibration.turns import read_turns, summary_of
from support import model_api
from support.calibration import (
    CAUSE,
    QUOTE,
    RELATED,
    add,
    all_ignored,
    corrected,
    idle,
    ids_in,
    profile,
    stored,
    talk,
    told,
    use_model,
)
from support.memory import needs_model
from support.mock_api import text_of
from support.model_api import Fault, no_backend
from support.shared import DATA, needs_data

api, model = model_api.api, model_api.model


def analyse(project, model, thread, answer, *options):
    model.plays(json.dumps(answer))
    return project.json("calibration", "analyse", thread.path, *options)["threads"][0]


def due(project, *options):
    return [one["thread"] for one in project.json("calibration", "list-idle", *options)["threads"]]


def test_extract_keeps_only_what_was_said_and_has_five_flags(project):
    thread, at = project.thread(), time.time() - 7200
    thread.prompt(
        at, "fix login<system-reminder>secret</system-reminder><cairn_context a='1'>old</cairn_context>"
    )
    thread.reply(at + 1, {"type": "thinking", "thinking": "hmm"})
    thread.call(at + 2, "Bash", {"command": "make test"})
    thread.reply(at + 3, "Looking.")
    thread.reply(at + 4, 'Patched.\n[cm]: # "{}"')
    thread.prompt(at + 5, "<command-name>/cost</command-name>")
    thread.prompt(at + 3000, "No, that’s not what I asked")
    thread.row("assistant", at + 3001, isSidechain=True, message={"content": "from a subagent"})
    thread.reply(at + 3002, "Sorry.")
    thread.prompt(at + 3600, "thanks")

    def texts(*options):
        return [turn["text"] for turn in project.json("calibration", "extract", thread.id, *options)["turns"]]

    said = ["fix login", "Looking.\nPatched.", "No, that’s not what I asked", "Sorry.", "thanks"]
    assert texts() == said
    assert texts("--with-tools")[1] == '[tool Bash] {"command": "make test"}\n[result] ok\nLooking.\nPatched.'
    assert texts("--corrections-only") == texts("--turn-range", "2-3") == said[1:3]
    assert texts("--last-N-minutes", "15") == texts("--turn-range", "3-") == said[2:]
    assert project.run("calibration", "extract", thread=thread).stdout.startswith("[1] USER:\nfix login\n")
    project.run("calibration", "extract", thread.id, "--turn-range", "5-2", code=2)
    assert "gone.jsonl" in project.run("calibration", "extract", "gone.jsonl", code=1).output


@needs_data
def test_the_tally_agrees_with_the_turns_of_real_transcripts():
    paths = [path for path in DATA.rglob("*.jsonl") if "transcripts" in path.parts]
    turns = {path: read_turns(path) for path in paths}
    assert sum(map(len, turns.values())) > 20
    for path in paths:
        numbers = [turn.number for turn in turns[path]]
        assert numbers == [turn.number for turn in read_turns(path, tools=True)]
        assert summary_of(path).turns == max(numbers, default=0)
        assert not any("<system-reminder>" in turn.text for turn in turns[path])


def test_the_gates(project, model):
    old, older, busy = corrected(project, 20), corrected(project, 90), corrected(project, 10)
    far = corrected(project, 30, project.home)
    short, terse, fork, script = project.thread(), project.thread(), corrected(project), project.thread()
    talk(short, "x" * 900)
    for _ in range(4):
        terse.prompt(time.time(), "ok")
        terse.reply(time.time(), "Fine.")
    set_binding(project.workspace, fork.id, role="bank")
    for _ in range(4):
        script.row("user", time.time(), entrypoint="sdk-cli", message={"content": "run " * 99})
        script.reply(time.time(), "Done.")
    for thread in (short, terse, script):
        assert "--force" in project.run("calibration", "analyse", idle(thread).id, code=1).output
    assert due(project) == [older.id, far.id, old.id]
    assert due(project, "--here", "--idle-minutes", "5") == [older.id, old.id, busy.id]
    assert model.requests == []

    analyse(project, model, short, {}, "--force")
    analyse(project, model, old, {"corrections": [CAUSE]})
    talk(old, "five", "seven", "nine", "eleven")
    assert idle(old).id not in due(project)
    talk(old, "thirteen")
    assert idle(old).id in due(project)
    analyse(project, model, old, {})
    assert f"Row 1\n> {CAUSE['content']}" in model.sent() and "> thirteen" in model.sent()


def test_all_thirteen_dimensions_are_asked_for_and_stored(project, model):
    subjects = (f"{letter}ugs" for letter in "bcdfghlmnjpr")
    answer = {
        name: [{"content": f"Mind the {next(subjects)}.", "quote": QUOTE}]
        for name in (*ROW_DIMENSIONS, *MEMORY_DIMENSIONS)
    }
    thread = corrected(project)
    done = analyse(project, model, thread, answer)
    assert len(answer) + 1 == 13 and len(model.requests) == 1
    assert all(f'"{name}"' in text_of(model.requests[0]["system"]) for name in (*answer, VERDICTS))
    assert [row["confidence"] for row in done["rows"]] == [0.9, 0.6, 0.6, 0.6, 0.2, 0.2, 0.15]
    assert {(row["quote"], row["origin"]) for row in profile(project)} == {(QUOTE, thread.id)}
    (found,) = project.json("recall", "jugs")["results"]
    assert (found["kind"], found["title"]) == ("insight", "Pitfall: Mind the jugs.")
    again = analyse(project, model, corrected(project), answer)
    assert (again["rows"], again["memories"], len(again["dropped"])) == ([], [], 12)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"quote": "always find the root cause"}, "quote"),
        ({"quote": "a long and careful answer"}, "quote"),
        ({"quote": "top patching sympt"}, "quote"),
        ({"quote": "tell me"}, "quote"),
        ({"quote": None}, "quote"),
        ({"content": "The user possibly wants causes first."}, "hedged"),
        ({"content": "They may or may not want causes."}, "hedged"),
        ({"content": " "}, "empty"),
        ({"content": ["x"]}, "malformed"),
    ],
)
def test_a_row_without_evidence_or_with_a_hedge_is_dropped_alone(project, model, change, reason):
    good = {"content": "Ask about what appears to be unused.", "quote": "Stop  patching symptoms — tell me"}
    done = analyse(project, model, corrected(project), {"corrections": [CAUSE | change, good]})
    assert reason in done["dropped"][0]["reason"]
    assert [row["content"] for row in profile(project)] == [good["content"]]


def test_a_dry_run_stores_nothing(project, model):
    thread, answer = corrected(project), {"corrections": [CAUSE], "arc": ["Fixed the login."]}
    for before in ([], [1]):
        done = analyse(project, model, thread, answer, "--dry-run")
        assert (len(done["rows"]), len(done["memories"])) == (1, 1)
        assert ([row["id"] for row in profile(project)], due(project)) == (before, [thread.id])
        add(project, "Be brief.")
    assert project.json("recall", "login", "--no-transcripts")["results"] == []


@needs_model
def test_a_paraphrase_of_a_deleted_row_is_not_learned_again(project, model):
    use_model(project)
    project.run(
        "calibration", "delete", add(project, "Before changing code, find the bug's root cause and say it.")
    )
    done = analyse(project, model, corrected(project), {"corrections": [CAUSE]})
    assert (done["rows"], done["dropped"][0]["reason"]) == ([], "it repeats row 1")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Do squash commits before merging a branch.", "Do not squash commits before merging a branch."),
        ("Indent with tabs, not spaces.", "Indent with spaces, not tabs."),
    ],
)
def test_the_opposite_of_a_row_waits_for_the_user(project, model, old, new):
    add(project, old)
    analyse(
        project,
        model,
        corrected(project),
        {"instructions": [{"content": new, "quote": QUOTE, "general": True}]},
    )
    for answer, live in (("accept", 2), ("dismiss", 1)):
        (case,) = project.json("calibration", "--review")["items"]
        assert (case["kind"], case["row"], case["other"]) == ("conflict", 1, 2)
        assert ids_in(told(project, project.thread())) == [1]
        project.run("calibration", "resolve", case["id"], answer)
        assert ids_in(told(project, project.thread())) == [live]
        project.run("calibration", "undo")


def test_a_row_for_one_project_replaces_a_wider_one_only_there(project, model):
    add(project, "Do squash commits before merging.")
    finding = {
        "content": "Do not squash commits before merging.",
        "quote": QUOTE,
        "general": True,
    }
    analyse(project, model, corrected(project), {"instructions": [finding]})
    project.run("calibration", "resolve", 1, "accept")
    assert ids_in(told(project, project.thread())) == [2]
    assert ids_in(told(project, project.thread(), cwd=str(project.home))) == [1]


def test_what_a_model_learned_stays_in_its_workspace_until_the_user_makes_it_global(
    project, model, monkeypatch
):
    project.session()
    project.git("init", "-q")
    project.git("init", "-q", "clients/clinic")
    analyse(project, model, corrected(project), {"corrections": [CAUSE | {"general": True}]})

    def hears(folder):
        return ids_in(told(project, project.thread(cwd=folder), cwd=str(folder)))

    assert [hears(project.root), hears(project.root / "clients/clinic"), hears(project.home)] == [[1], [], []]
    monkeypatch.chdir(project.home)
    moved = project.root.rename(project.root.with_name("moved"))
    project.root.mkdir()
    assert [hears(moved), hears(project.root)] == [[1], []]
    project.run("calibration", "edit", 1, "--global", thread=project.thread(1000, cwd=moved), code=1)
    project.run("calibration", "edit", 1, "--global")
    assert hears(project.root) == [1]


def test_a_deleted_row_does_not_come_back_in_the_negative(project, model):
    project.run("calibration", "delete", add(project, "Do not end lines with semicolons."))
    analyse(
        project,
        model,
        corrected(project),
        {"instructions": [{"content": "End lines with semicolons.", "quote": QUOTE}]},
    )
    assert profile(project) == []


def test_an_outage_never_drops_a_thread(project, model):
    first, second = corrected(project, 90), corrected(project)
    model.answer = lambda request: Fault("mid-stream")
    for _ in range(4):
        assert len(project.json("calibration", "cron", code=1)["failed"]) == 2
    assert due(project) == [first.id, second.id]


@pytest.mark.parametrize(("source", "live"), [("observation", [2]), ("explicit", [1])])
def test_the_model_may_replace_a_guess_but_not_what_the_user_laid_down(project, model, source, live):
    add(project, "Patch quickly.", "--here", "--source", source)
    thread = corrected(project)
    told(project, thread)
    analyse(project, model, thread, {"corrections": [CAUSE | {"replaces": 1}]})
    assert sorted(row["id"] for row in profile(project)) == live


def test_a_delivery_is_judged_once_and_a_followed_prompt_is_learned(project, model):
    analyse(project, model, corrected(project), {"corrections": [CAUSE]})
    thread, other = corrected(project), project.thread()
    assert ids_in(told(project, thread, RELATED)) == ids_in(told(project, other, RELATED)) == [1]
    verdicts = [
        {"delivery": n, "outcome": "Followed", "evidence": "It named the cause."} for n in (1, 1, 2, 9)
    ]
    for _ in range(2):
        analyse(project, model, thread, {VERDICTS: verdicts}, "--force")
    assert [(d.outcome, d.evidence) for d in stored(Delivery)] == [
        ("followed", "It named the cause."),
        (None, ""),
    ]
    assert [(row["followed"], row["phrasings"][-1]) for row in profile(project)] == [(1, RELATED)]


def test_a_long_thread_fits_the_envelope_and_keeps_its_newest_words(project, model):
    thread = project.thread()
    talk(thread, *(f"prompt {n} " + "word\n" * 900 for n in range(200)), QUOTE)
    done = analyse(project, model, thread, {"corrections": [CAUSE]})
    assert 58_000 < len(model.sent() + text_of(model.requests[0]["system"])) <= 60_000
    assert QUOTE in model.sent() and done["left_out"] > 0 and len(done["rows"]) == 1
    assert project.json("calibration", "metrics")["events"]["analyser_envelope_exceeded"] == 1


@pytest.mark.parametrize("bad", ["I cannot help with that.", '{"other": 1}', Fault("length")])
def test_one_failing_thread_stops_no_other_and_is_not_paid_for_forever(project, model, bad):
    first, second = corrected(project, 90), corrected(project, 30)
    talk(first, "poison")
    idle(first, 90)
    good = json.dumps({"corrections": [CAUSE]})
    model.answer = lambda request: bad if "poison" in json.dumps(request) else good
    done = project.json("calibration", "cron", code=1)
    assert ([f["thread"] for f in done["failed"]], [t["thread"] for t in done["threads"]]) == (
        [first.id],
        [second.id],
    )
    third = corrected(project, 20)
    assert due(project) == [third.id, first.id]
    project.run("calibration", "cron", "--limit", "1")
    for _ in range(2):
        project.run("calibration", "cron", code=1)
    assert due(project) == []
    events = project.json("calibration", "metrics")["events"]
    assert (events["analyser_session_failed"], events["analyser_session_processed"]) == (3, 2)


def test_having_no_model_counts_against_no_thread(project):
    no_backend(project)
    thread = corrected(project)
    for _ in range(4):
        assert "No model is set up" in project.run("calibration", "cron", code=1).output
    assert due(project) == [thread.id]


def test_the_job_takes_this_workspaces_threads_and_then_applies_the_rules(project, model):
    add(project, "Be brief.")
    threads, far = [corrected(project) for _ in range(10)], corrected(project, 99, project.home)
    for thread in threads:
        told(project, thread)
    assert model.requests == []
    model.answer = lambda request: all_ignored(text_of(request["messages"][0]["content"]))
    for state in ("live", "archived"):
        project.run("jobs", "run", "calibration")
        assert profile(project, "--all")[0]["state"] == state
    assert due(project) == [far.id]


@pytest.mark.parametrize("left", ["transcript", "kept file", "nothing"])
def test_what_an_earlier_release_learned_for_everyone_goes_back_to_its_workspace(project, model, left):
    project.session()
    thread = corrected(project)
    analyse(project, model, thread, {"corrections": [CAUSE]})
    with writing() as store:
        store.run("UPDATE rows SET root = ''")
    if left == "kept file":
        project.run("usage")
    if left != "transcript":
        thread.path.unlink()
    if left == "nothing":
        shutil.rmtree(project.home / "cockpit/state/kept", ignore_errors=True)
    (project.home / "cockpit/state" / DONE).unlink()
    project.run("status")
    (row,) = project.json("calibration", "--all")["rows"]
    assert (row["root"], row["state"]) == (
        (None, "muted") if left == "nothing" else (str(project.root), "live")
    )
