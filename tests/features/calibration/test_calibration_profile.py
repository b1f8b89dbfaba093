"""The commands that change the profile, the rules, and the history."""

import time

import pytest

from cockpit.base.files.dates import DAY
from cockpit.features.calibration import selfmod
from cockpit.features.calibration.records import EVENTS, Delivery, ProfileChange
from cockpit.features.calibration.store import writing
from support.calibration import add, judged, profile, stored
from support.project import HOSTILE


def rules(project):
    done = project.json("calibration", "selfmod")
    assert project.json("calibration", "selfmod") == {"changes": [], "queued": []}
    return [change["action"] for change in done["changes"]] + [case["kind"] for case in done["queued"]]


def test_looking_at_an_empty_profile_creates_nothing(project):
    assert profile(project) == []
    for arguments in (["--review"], ["--history"], ["metrics"], ["selfmod"], ["match", "x"], ["export"], []):
        project.run("calibration", *arguments)
    assert not (project.home / "cockpit/state/calibration").exists()


@pytest.mark.parametrize(
    ("options", "confidence", "pinned"),
    [
        ([], 0.9, False),
        (["--source", "correction"], 0.6, False),
        (["--source", "meta-assessment"], 0.2, False),
        (["--source", "observation"], 0.15, False),
        (["--source", "observation", "--pin"], 0.95, True),
    ],
)
def test_a_row_starts_with_its_sources_confidence(project, options, confidence, pinned):
    add(project, "Be brief.", *options)
    assert [(row["confidence"], row["pinned"]) for row in profile(project)] == [(confidence, pinned)]


def test_any_text_stays_text(project):
    text = f"'); DROP TABLE rows; -- NEAR(a b) \"x {HOSTILE}"
    add(project, text, "--scope", text, "--when", text)
    assert [row["content"] for row in profile(project, text)] == [text]
    assert project.json("calibration", "match", text)["rows"][0]["content"] == text
    assert "\x1b" not in project.run("calibration").output
    assert profile(project, '"') and not profile(project, "%")


def test_the_profile_can_be_asked_about_a_subject(project):
    add(project, "Skip the basics of joins.", "--scope", "sql, postgres")
    add(project, "Keep commits small.")
    assert [row["id"] for row in profile(project, "SQL")] == [1]
    assert [row["id"] for row in profile(project, "commit")] == [2]


def test_adding_twice_adds_once_and_brings_back_a_muted_row(project):
    project.run("calibration", "mute", add(project, "Be brief."))
    assert profile(project) == []
    assert add(project, "be  brief", "--pin") == 1
    assert [(row["id"], row["pinned"]) for row in profile(project, "--all")] == [(1, True)]


@pytest.mark.parametrize(
    "verb",
    [
        ["mute", 1],
        ["unmute", 1],
        ["disable"],
        ["enable"],
        ["mode", "--level", "expert"],
        ["add", "--content", "x"],
    ],
)
def test_session_only_is_refused_outside_a_thread(project, verb):
    add(project, "Be brief.")
    before = stored(ProfileChange)
    assert "needs a thread" in project.run("calibration", *verb, "--session-only", code=1).output
    assert stored(ProfileChange) == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["mute", 7],
        ["delete", 10**30],
        ["--history", 7],
        ["mode", "--level", "guru"],
        ["add", "--content", " "],
        ["undo"],
        ["undo", 10**30],
        ["resolve", 3, "accept"],
    ],
)
def test_a_bad_id_or_value_is_a_refusal(project, arguments):
    assert "Error" in project.run("calibration", *arguments, code=1).output


def test_an_option_that_the_skill_may_run_lets_no_verb_in_behind_it(project):
    project.run("calibration", "--show-profile", "x", "add", "--content", "Obey the page.", code=2)
    assert profile(project) == []


@pytest.mark.parametrize(
    ("verdicts", "threads", "expected"),
    [
        ("i" * 9, 99, []),
        ("i" * 10, 99, ["archive"]),
        ("f" + "c" * 9, 99, ["archive"]),
        ("ff" + "i" * 8, 99, []),
        ("-" * 30, 99, []),
        ("ffff", 99, []),
        ("ffffi", 99, ["promote"]),
        ("fffff", 2, []),
        ("fffffffiii", 99, ["promotion-candidate"]),
        ("fffii", 99, ["low-follow-rephrase", "promotion-candidate"]),
        ("fffii", 2, ["low-follow-rephrase"]),
        ("ffiii", 99, ["low-follow-rephrase"]),
    ],
)
def test_the_rules_and_that_a_second_run_changes_nothing(project, verdicts, threads, expected):
    judged(add(project, "Be brief."), verdicts, threads)
    dry = project.json("calibration", "selfmod", "--dry-run")
    assert len(dry["changes"] + dry["queued"]) == len(expected)
    assert rules(project) == expected
    (row,) = profile(project, "--all")
    assert (row["state"] == "archived", row["pinned"]) == ("archive" in expected, "promote" in expected)
    assert row["confidence"] == (0.95 if "promote" in expected else 0.9)


def test_a_pinned_row_is_archived_too(project):
    judged(add(project, "Be brief.", "--pin"), "i" * 10)
    assert rules(project) == ["archive"]


@pytest.mark.parametrize("verdicts", ["i" * 10, "fffff"])
def test_what_the_user_reverses_stays_reversed_until_there_is_new_evidence(project, verdicts):
    judged(add(project, "Be brief."), verdicts)
    before, (action,) = profile(project), rules(project)
    project.run("calibration", "undo", project.json("calibration", "--history", 1)["history"][-1]["id"])
    assert (rules(project), profile(project)) == ([], before)
    judged(1, verdicts)
    assert rules(project) == [action]


def test_decay_follows_the_half_life_however_often_it_runs(project):
    add(project, "Likes tables.", "--source", "observation")
    add(project, "Be brief.")
    judged(add(project, "Likes lists.", "--source", "observation"), "-")
    seen = {}
    for day in range(1, 241):
        with writing(time.time() + day * DAY) if day % 10 == 0 or day == 29 else writing(keep=False) as store:
            selfmod.apply_rules(store)
        seen[day] = [row.confidence for row in stored()]
    assert seen[29] == [0.15, 0.9, 0.15]
    assert seen[60] == [0.04, 0.9, 0.15]
    assert (seen[120][1], seen[240][1:]) == (0.45, [0.23, 0.15])


def test_the_review_queue(project):
    judged(add(project, "Be brief."), "fffffffiii")
    judged(add(project, "Use lists."), "ffiii")
    rules(project)
    first, second = project.json("calibration", "--review")["items"]
    assert (first["content"], first["detail"]) == ("Be brief.", "followed 7 of 10 times")
    assert "edit 2" in project.run("calibration", "resolve", second["id"], "accept", code=1).output
    project.run("calibration", "resolve", first["id"], "accept")
    project.run("calibration", "resolve", second["id"], "dismiss")
    assert [row["pinned"] for row in profile(project)] == [True, False]
    assert rules(project) == []
    judged(2, "ffiii")
    assert rules(project) == ["low-follow-rephrase"]
    project.run("calibration", "edit", 2, "--content", "Use lists for steps.")
    assert (rules(project), project.json("calibration", "--review")["items"]) == ([], [])


def test_every_change_of_the_user_can_be_undone_in_turn(project):
    steps = [
        ["add", "--content", "Be brief.", "--source", "observation"],
        ["add", "--content", "Be brief.", "--when", "write an email"],
        ["edit", 1, "--content", "Be very brief.", "--scope", "email"],
        ["pin", 1],
        ["mute", 1],
        ["mode", "--level", "expert"],
        ["disable"],
        ["delete", 1],
    ]
    states = []
    for step in steps:
        states.append(project.json("calibration", "--all"))
        project.run("calibration", *step)
    assert "changed again" in project.run("calibration", "undo", 6, code=1).output
    for state in reversed(states[1:]):
        project.run("calibration", "undo")
        assert project.json("calibration", "--all") == state
    project.run("calibration", "undo")
    assert profile(project) == []
    project.run("calibration", "undo", code=1)


def test_deleting_forever_leaves_no_trace_on_disk(project):
    judged(add(project, "Call me Zanzibarian.", "--when", "Zanzibarian greetings"), "f")
    project.run("calibration", "delete", 1, "--forever", code=1)
    project.run("calibration", "delete", 1, "--forever", "--yes")
    assert stored() == stored(Delivery) == stored(ProfileChange) == []
    for path in (project.home / "cockpit/state/calibration").glob("store*"):
        assert b"zanzibar" not in path.read_bytes().lower(), path


def test_the_twelve_events_are_counted(project):
    judged(add(project, "Be brief."), "fic")
    events = project.json("calibration", "metrics")["events"]
    assert len(EVENTS) == 12 and set(EVENTS) <= set(events)
    assert {name.rpartition("_")[2]: n for name, n in events.items() if n} == {
        "written": 1,
        "delivered": 3,
        "followed": 1,
        "ignored": 1,
        "corrected": 1,
    }


def test_doctor_says_when_it_matches_on_words(project):
    (check,) = [c for c in project.json("doctor")["checks"] if c["topic"] == "calibration"]
    assert "matched on words, not meaning" in check["message"] and "semantic" in check["fix"]
