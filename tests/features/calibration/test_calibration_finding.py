"""A small profile is told whole, and a larger one is found by keywords in their right sense."""

import json

import pytest

from cockpit.features.calibration import embedder
from support import model_api
from support.calibration import add, ids_in, told
from support.memory import MODEL, needs_model

api, model = model_api.api, model_api.model


def at_start(project, thread):
    answer = project.hook("SessionStart", thread, source="startup")
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def matched(project, prompt):
    return [row["id"] for row in project.json("calibration", "match", prompt)["rows"]]


def test_a_small_profile_is_told_whole_at_the_start_and_a_large_one_by_matching(project):
    row = add(project, "Run the smoke tests first.", "--scope", "deploy")
    thread = project.thread()
    assert "Run the smoke tests first. (Only on: deploy.)" in at_start(project, thread)
    assert told(project, thread, "deploy the service") == ""
    assert ids_in(told(project, project.thread(), "deploy the service")) == [row]
    project.configure("[calibration]\nwhole_profile = 5")
    thread = project.thread()
    assert "smoke" not in at_start(project, thread)
    assert ids_in(told(project, thread, "deploy the service")) == [row]


@pytest.mark.parametrize(
    ("prompt", "comes"),
    [
        ("there is a bug in the importer module", True),
        ("another bug", True),
        ("my daughter has a stomach bug", False),
        ("tell the grandchildren about postgres someday", True),
    ],
)
def test_a_lone_everyday_keyword_is_not_enough(project, prompt, comes):
    add(project, "Find the cause first.", "--scope", "bug, postgres")
    assert bool(matched(project, prompt)) == comes


def test_an_expanded_preference_is_found_by_what_implies_it(project, model):
    more = {"keywords": ["prod", "ship"], "prompts": ["ship it to prod"], "other_senses": ["troops"]}
    model.answer = lambda _: json.dumps(more)
    row = add(project, "Run the smoke tests first.", "--scope", "deploy")
    assert (matched(project, "ship it to prod"), model.requests) == ([], [])
    project.run("calibration", "expand", row)
    assert matched(project, "ship it to prod") == [row]
    assert matched(project, "deploy the troops") == []
    model.answer = lambda _: "No."
    failed = project.run("calibration", "add", "--content", "Be brief.", "--scope", "email", "--expand")
    assert "It is stored without them" in failed.stderr


def test_the_model_is_not_loaded_for_rows_that_have_only_keywords(project, monkeypatch):
    from cockpit.features.calibration.injector import inject

    add(project, "Run the smoke tests first.", "--scope", "deploy")
    monkeypatch.setattr(embedder, "load", lambda _: pytest.fail("it was loaded"))
    assert "smoke" in inject(str(project.root), str(project.root), project.thread().id, "deploy it", 1)


@needs_model
def test_rows_added_by_hand_reach_their_targets():
    from benchmarks.calibration_retrieval import by_hand
    from cockpit.base.search.model import Model

    for name, (found, alarms) in by_hand(Model(MODEL)):
        least, most = (0.4, 0.14) if name == "As typed" else (0.8, 0.1)
        assert (found >= least, alarms <= most) == (True, True), (name, found, alarms)


def test_keywords_work_as_people_type_them(project):
    scopes = ("sql; postgres", "C++", "C#, F#")
    sql, cpp, sharp = (add(project, f"Rule {n}.", "--scope", scope) for n, scope in enumerate(scopes))
    for prompt, row in (
        ("tune postgres", sql),
        ("fix this C++ template", cpp),
        ("tidy this C# class", sharp),
    ):
        assert [one["id"] for one in project.json("calibration", "match", prompt)["rows"]] == [row]
    said = project.run(
        "calibration", "add", "--content", "Pin images.", "--scope", "docker podman helm"
    ).stderr
    assert "Put commas between" in said
