"""What hooks add to the timeline, and what they tell a thread."""

import time

import pytest

from cockpit.core.timeline.fields import utc
from cockpit.features.handoff.heartbeat import LIMIT
from support.gstack import Gstack, on_branch
from support.project import ago


@pytest.fixture
def gstack(project):
    on_branch(project, "feat/cart")
    return Gstack(project)


@pytest.fixture
def thread(project):
    made = project.thread(1000)
    project.session(threads=[made])
    return made


def typed(project, thread, skill, prompt="p1"):
    project.hook("UserPromptExpansion", thread, command_name=skill, prompt_id=prompt)


def told(project, thread, source="startup"):
    answer = project.hook("SessionStart", thread, source=source)
    return answer["hookSpecificOutput"]["additionalContext"]


def test_a_skill_run_is_two_rows_that_gstack_can_read(project, gstack, thread):
    for _ in ("from the plugin", "from the settings"):
        typed(project, thread, "deploy")
    for _ in range(2):
        project.hook("Stop", thread, prompt_id="p1")
    started, completed = gstack.rows()
    assert (started["skill"], started["event"], completed["event"]) == ("deploy", "started", "completed")
    assert (completed["outcome"], completed["session"]) == ("success", started["session"])
    assert completed["duration_s"].isdigit() and completed["ts"].endswith("Z")
    assert (gstack.folder / "timeline.jsonl").read_text().count('"branch":"feat/cart"') == 2
    (entry,) = project.json("timeline")["entries"]
    assert (entry["session"], entry["thread"], entry["branch"]) == ("32", thread.id, "feat/cart")


@pytest.mark.parametrize(
    ("event", "outcome"), [("Interrupt", "abort"), ("StopFailure", "error"), ("SessionEnd", "unknown")]
)
def test_the_outcome_is_how_the_turn_ended(project, gstack, thread, event, outcome):
    project.hook("PostToolUse", thread, tool_name="Skill", tool_input={"skill": "qa"}, tool_use_id="t1")
    project.hook(event, thread)
    assert [row.get("outcome") for row in gstack.rows()] == [None, outcome]


def test_a_late_stop_leaves_the_next_turns_run_open(project, gstack, thread):
    for skill, prompt in (("lost", "p0"), ("first", "p1"), ("second", "p2")):
        typed(project, thread, skill, prompt)
    project.hook("Stop", thread, prompt_id="p1")
    assert [(row["skill"], row["outcome"]) for row in gstack.rows()[1::2]] == [
        ("lost", "unknown"),
        ("first", "success"),
    ]


def test_a_run_that_gstack_logged_is_not_doubled_but_a_later_one_is_recorded(project, gstack, thread):
    gstack.run("qa", ago(5))
    typed(project, thread, "gstack-review")
    typed(project, thread, "qa")
    gstack.event("review", "started", time.time())
    project.hook("Stop", thread, prompt_id="p1", last_assistant_message="Two problems.")
    assert [row["skill"] for row in gstack.rows() if row.get("source") == "cockpit"] == ["qa", "qa"]
    assert not (gstack.folder / "reviews").exists()


def test_outside_a_workspace_nothing_is_written(project):
    stray = project.thread()
    typed(project, stray, "qa")
    project.hook("Stop", stray)
    project.hook("SessionStart", stray, source="compact")
    assert not (project.home / ".gstack").exists()
    assert not (project.home / "cockpit/state").exists()


def test_a_bank_and_a_compaction_each_show_once_with_their_branch(project, gstack, thread):
    project.run("bank", "32", "--note", "Bids capped.", thread=thread)
    told(project, thread, "compact")
    thread.compact(time.time())
    compaction, bank = project.json("timeline")["entries"]
    assert [(e["kind"], e["branch"], e["session"], e["outcome"]) for e in (compaction, bank)] == [
        ("compaction", "feat/cart", "32", "success"),
        ("bank", "feat/cart", "32", "success"),
    ]
    assert bank["path"] == "memory/working-context/session-32-work.md"
    assert not [row for row in gstack.rows() if row["event"] in ("started", "completed")]


def test_a_timeline_that_cannot_be_written_stops_neither_a_bank_nor_recovery(project, thread):
    project.write("history", "not a folder")
    project.configure("[paths]\ntimeline = 'history/timeline'")
    assert "The entry is stored, but" in project.run("bank", "32", "--note", "Kept.").stderr
    assert "Its resume pointer" in told(project, thread, "compact")


@pytest.mark.parametrize("source", ["startup", "compact"])
def test_the_heartbeat_names_the_branchs_newest_artifacts(project, gstack, thread, source):
    tasks = "## Working on: JWT auth\n### Remaining Work\n1. [x] a\n2. [x] b\n3. ~~c~~\n4. d\n5. [ ] e\n"
    gstack.checkpoint("20260601-090000-older.md", "feat/cart")
    gstack.checkpoint("20260602-090000-jwt.md", "feat/cart", tasks)
    gstack.checkpoint("20260603-090000-other-branch.md", "main")
    gstack.checkpoint("20260604-090000-other-session.md", "feat/cart", header="cockpit_session: 25\n")
    gstack.write("ceo-plans/cart.md", "# Cart\n**Branch:** `feat/cart`\n")
    gstack.write("ceo-plans/elsewhere.md", "# Else\nBranch: main\n")
    gstack.add("featcart-reviews.jsonl", {"skill": "review", "timestamp": utc(ago(9)), "status": "clean"})
    text = told(project, thread, source)
    assert "> Last session: JWT auth, 3/5 tasks done\n" in text
    for name in ("ceo-plans/cart.md", "featcart-reviews.jsonl:1", "20260602-090000-jwt.md"):
        assert name in text
    assert not [name for name in ("older", "other-", "elsewhere") if name in text]


def test_with_no_checkpoint_the_last_run_and_the_plans_boxes_speak(project, gstack, thread):
    gstack.run("review", ago(9), "feat/cart")
    gstack.write("ceo-plans/cart.md", "# Cart\n- [x] a\n- [ ] b\n```\n- [ ] sample\n```\n")
    assert "Last session: /review (success), 1/2 tasks done" in told(project, thread)


def test_recovery_stays_within_the_budget(project, gstack, thread):
    path = project.root / "memory/working-context/session-32-work.md"
    path.write_text(path.read_text("utf-8").replace("Switch on the UK ad group.", "🙂" * 9000), "utf-8")
    gstack.checkpoint("20260602-090000-long.md", "feat/cart", "## Working on: " + "🙂" * 50_000)
    for key in "abcd":
        project.run("learnings", "add", key, "🙂" * 5000)
    for source in ("startup", "compact"):
        text = told(project, thread, source)
        assert len(text.encode("utf-16-le")) <= 2 * LIMIT
        assert "20260602-090000-long.md" in text


def test_an_approved_plan_and_a_review_are_kept_and_named(project, gstack, thread):
    for _ in ("from the plugin", "from the settings"):
        plan = {"plan": "# Round once\n- [ ] a\n"}
        project.hook("PostToolUse", thread, tool_name="ExitPlanMode", tool_response=plan, tool_use_id="t1")
    typed(project, thread, "code-review")
    project.hook("Stop", thread, prompt_id="p1", last_assistant_message="The total is rounded twice.")
    (plan,), (review,) = (list((gstack.folder / name).iterdir()) for name in ("plans", "reviews"))
    assert "rounded twice" in review.read_text()
    text = told(project, thread, "compact")
    assert plan.name in text and review.name in text


def test_a_learning_that_an_answer_cites_counts_as_applied(project, gstack, thread):
    project.run("learnings", "add", "round-once", "Round at the end.")
    assert "> - round-once: Round at the end." in told(project, thread)
    answer = "**Prior learning applied: `round-once`** (8/10). Learning applied: made-up."
    for _ in range(2):
        project.hook("Stop", thread, prompt_id="p1", last_assistant_message=answer)
    assert project.json("retro")["learnings_applied"] == [{"key": "round-once", "times": 1}]
