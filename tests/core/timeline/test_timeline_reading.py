"""gstack's files as they are found in use, and the timeline that is made of them."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from cockpit.core.timeline.fields import utc
from cockpit.features.retro.chronicle import Chronicle
from support.gstack import Gstack
from support.project import HOSTILE, ago
from support.shared import DATA, needs_data

T = datetime(2026, 6, 1, 9, tzinfo=UTC).timestamp()


@pytest.fixture
def gstack(project):
    return Gstack(project)


def listed(project, *fields, only=()):
    """Oldest first."""
    entries = project.json("timeline", "--limit", 0, *only)["entries"][::-1]
    return [tuple(e[name] for name in fields) if fields[1:] else e[fields[0]] for e in entries]


def test_a_duration_may_be_text_a_number_empty_or_missing(project, gstack):
    for n, more in enumerate([{"duration_s": "312"}, {"duration_s": 40}, {"duration_s": ""}, {}]):
        gstack.event("qa", "completed", T + n, **more)
    assert listed(project, "duration_s") == [312, 40, None, None]


def test_a_run_is_one_entry_however_its_rows_pair(project, gstack):
    gstack.run("review", T)
    gstack.event("ship", "completed", T + 100, outcome="success")
    gstack.event("qa", "started", T + 200, session="9-9")
    gstack.event("qa", "completed", T + 300, session="the qa pass", outcome="error")
    gstack.event("plan", "started", T + 400)
    gstack.event("plan", "completed", T + 86_400, session="another day", outcome="abort")
    assert listed(project, "skill", "outcome") == [
        ("review", "success"),
        ("ship", "success"),
        ("qa", "error"),
        ("plan", "unfinished"),
        ("plan", "abort"),
    ]


def test_overlapping_runs_keep_their_own_outcomes(project, gstack):
    gstack.event("qa", "started", T, session="a")
    gstack.event("qa", "started", T + 1, session="b")
    gstack.event("qa", "completed", T + 2, session="a", outcome="error")
    gstack.event("qa", "completed", T + 3, session="b", outcome="success")
    assert listed(project, "outcome") == ["error", "success"]


def test_a_run_closed_by_the_stop_hook_and_again_by_the_skill_counts_once(project, gstack):
    gstack.event("qa", "started", T)
    gstack.event("qa", "completed", T + 5, outcome="unknown", source="stop-hook")
    assert listed(project, "outcome") == ["unknown"]
    gstack.event("qa", "completed", T + 90, outcome="success")
    assert listed(project, "outcome") == ["success"]


def test_invented_outcomes_are_kept_and_blank_branches_are_unknown(project, gstack):
    gstack.run("a", T, "", "clean")
    gstack.run("b", T + 100, "unknown", "success-with-concerns")
    gstack.event("c", "completed", T + 200, None, 7, outcome=None)
    assert listed(project, "branch", "outcome") == [
        (None, "clean"),
        (None, "success-with-concerns"),
        (None, "unknown"),
    ]


def test_bad_lines_are_named_and_the_rest_is_read(project, gstack):
    gstack.run("qa", T)
    gstack.add(
        "timeline.jsonl", "{oops", "[1]", {"skill": "x", "event": "started", "ts": "0001-01-01T00:00:00Z"}
    )
    gstack.add("timeline.jsonl", {"skill": "ship", "event": "completed", "ts": (T + 100) * 1000})
    assert listed(project, "skill", "line") == [("qa", 2), ("ship", 6)]
    assert (
        "timeline.jsonl:3: skipped this line: it is not JSON (and 2 more)" in project.run("timeline").stderr
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_log_saved_on_windows(project, gstack, encoding):
    row = {"skill": "qa", "event": "completed", "branch": "café", "ts": utc(T)}
    gstack.write("timeline.jsonl", (json.dumps(row, ensure_ascii=False) + "\r\n").encode(encoding))
    assert listed(project, "branch") == ["café"]


def test_reviews_with_any_status_and_counts_of_any_type(project, gstack):
    statuses = [
        "clean",
        "issues_found",
        "issues_open",
        "SUCCESS",
        "passed",
        "complete",
        "completed",
        "skipped",
    ]
    rows = [{"status": status} for status in statuses]
    rows += [{"issues_found": 2, "pr": 7}, {"issues_found": "3", "pr": "#7", "overall_score": "9/10"}]
    rows += [{"issues_found": True}, {"findings": [{"a": 1}]}, {"skill": "autoplan-voices"}]
    gstack.add(
        "main-reviews.jsonl", *({"skill": "review", "timestamp": utc(T + n)} | r for n, r in enumerate(rows))
    )
    assert listed(project, "outcome") == [*map(str.lower, statuses), None, None, None, None]
    assert listed(project, "title")[-4:] == ["2 findings", "3 findings", None, "1 finding"]


def test_review_times_without_a_zone_with_an_offset_or_keyed_ts(project, gstack, zone):
    zone("EET-2")
    times = [{"timestamp": "2026-06-01T11:00:00"}, {"timestamp": "2026-06-01T04:00:00-05:00"}, {"ts": utc(T)}]
    gstack.add("main-reviews.jsonl", *({"skill": "review"} | when for when in times))
    assert listed(project, "ts") == ["2026-06-01T11:00:00+02:00"] * 3


def test_a_pretty_printed_review_is_rejoined_and_scraps_are_counted(project, gstack):
    pretty = json.dumps(
        {"skill": "pretty", "timestamp": utc(T), "findings": [{"at": 1}, {"at": 2}]}, indent=2
    )
    scraps = ["{", '  "skill": "torn",']
    gstack.add("main-reviews.jsonl", pretty, *scraps, {"skill": "after", "timestamp": utc(T + 1)})
    assert listed(project, "skill", "title", "line") == [("pretty", "2 findings", 1), ("after", None, 15)]
    assert (
        "main-reviews.jsonl:13: skipped this line: it is not JSON (and 1 more)"
        in project.run("timeline").stderr
    )


def test_both_spellings_of_a_branchs_review_file(project, gstack):
    for n, name in enumerate(["featx", "feat-x", "main"]):
        gstack.add(f"{name}-reviews.jsonl", {"skill": name, "timestamp": utc(T + n)})
    assert listed(project, "skill", only=["--branch", "feat/x"]) == ["featx", "feat-x"]
    gstack.run("qa", T + 9, "feat/x")
    assert listed(project, "branch") == ["feat/x", "feat/x", "main", "feat/x"]


@needs_data
def test_a_real_review_file(project, gstack):
    gstack.folder.mkdir(parents=True)
    shutil.copy(next(DATA.glob("gstack/*/dot-gstack/main-reviews.jsonl")), gstack.folder)
    assert listed(project, "kind", "branch", "outcome") == [("review", "main", "clean")] * 3


def test_health_rows_with_invented_or_missing_categories_and_a_whole_score(project, gstack):
    gstack.add(
        "health-history.jsonl",
        {
            "ts": utc(T),
            "score": 8.7,
            "typecheck": 10,
            "lint": 4,
            "test": 10,
            "deadcode": None,
            "duration_s": 4,
        },
        {"ts": utc(T + 1), "score": 9, "validate": 10, "deploy_test": 7},
    )
    assert [(row["score"], row["categories"]) for row in project.json("health", "--history")["history"]] == [
        (8.7, {"typecheck": 10, "lint": 4, "test": 10}),
        (9, {"validate": 10, "deploytest": 7}),
    ]


def test_plans_and_reviews_in_each_of_their_places(project, gstack):
    gstack.write(
        "ceo-plans/2026-06-01-cart.md", "---\nstatus: ACTIVE\n---\n# Cart\nBranch: feat/x | Mode: HOLD\n"
    )
    gstack.write("ann-feat-y-design-20260601-090000.md", "# Design: wish list\n")
    gstack.write("eng-reviews/a.md", "# Cart architecture\n")
    gstack.write("design-reviews/b.md", "No heading.\n")
    gstack.write("specs/broken.md", b"\0\0\0\0binary\0")
    assert set(listed(project, "kind", "branch", "title")) == {
        ("plan", "feat/x", "Cart"),
        ("plan", "feat-y", "Design: wish list"),
        ("review", None, "Cart architecture"),
        ("review", None, "b"),
    }
    assert "broken.md: it holds NUL bytes" in project.run("timeline").stderr


def test_the_usage_log_fills_in_the_time_before_the_timeline(project, gstack):
    gstack.run("ship", T)
    rows = [("qa", T - 9000, "shop"), ("other", T - 8000, "blog"), ("ship", T, "shop")]
    gstack.add(
        "../../analytics/skill-usage.jsonl", *({"skill": s, "ts": utc(t), "repo": r} for s, t, r in rows)
    )
    assert listed(project, "skill") == ["qa", "ship"]


def test_without_gstack_or_hooks_the_past_comes_from_session_files_and_transcripts(project):
    thread = project.thread(1000, ago(50))
    thread.call(ago(40), "Skill", {"skill": "review"})
    thread.compact(ago(30))
    project.session(threads=[thread], banks=[(ago(20), "Bids capped.")])
    assert listed(project, "kind", "skill", "session") == [
        ("skill", "review", "32"),
        ("compaction", None, "32"),
        ("bank", None, "32"),
    ]
    assert not (project.home / ".gstack").exists()


def test_a_transcript_gives_gstacks_run_its_session(project, gstack):
    thread = project.thread(1000, ago(50))
    thread.call(ago(40), "Skill", {"skill": "gstack-review"})
    project.session(threads=[thread])
    gstack.run("review", ago(39.5), "feat/x")
    assert listed(project, "skill", "session", "branch", "outcome") == [("review", "32", "feat/x", "success")]


def test_filters(project, gstack):
    project.session("038b", banks=[(ago(10), HOSTILE)])
    gstack.run("qa", ago(9000), "feat/x")
    gstack.run("qa", ago(3))
    gstack.run("ship", ago(2))
    assert listed(project, "kind", only=["--session", "38b"]) == ["bank"]
    assert listed(project, "branch", only=["--skill", "/qa"]) == ["feat/x", "main"]
    assert listed(project, "branch", only=["--skill", "qa", "--days", 2]) == ["main"]
    assert "\x1b" not in project.run("timeline", "--kind", "bank").stdout
    assert "3 older" in project.run("timeline", "--limit", 1).stdout
    project.run("timeline", "--session", "x", code=2)


def test_a_chronicle_follows_a_log_that_grows_or_is_replaced(project, gstack):
    gstack.event("qa", "started", T)
    chronicle, survey = Chronicle(project.workspace), project.survey()
    first = chronicle.read(survey)
    assert chronicle.read(survey) is first
    gstack.event("qa", "completed", T + 1, outcome="error")
    assert [entry.outcome for entry in chronicle.read(survey)] == ["error"]
    gstack.write("timeline.jsonl", "")
    assert chronicle.read(survey) == []
