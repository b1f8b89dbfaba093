"""Reading pending items and deciding on them."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.core.triage.decisions import Decision, decide, future_day, undo
from support.backlog import REGISTRY, day, items, read
from support.project import session_text
from support.shared import DATA, needs_data

SHAPES = """\
# Tasks

## Notes
- Not a task

## Queue

### P1: Rotate the key
**Status:** 🟢 Ready - soon | **Added:** 2026-01-05
- [x] A step, not a task

```
### Not a heading
**Status:** DONE
```

### 2. Bare heading ##
Some prose.

### Half done
- **Status**: Partially Complete, tests missing but close
- **Session:** 25

### ~~Add cache~~ — SHIPPED

## Lists

- [ ] Box (added 2026-01-05)  
  - a step
* **Bold lead of a task.** More words — NOT STARTED
1. Numbered [DEFERRED] <!-- why -->
- READY: Prefixed (session 25)
- [x] Ticked

| Topic | Current truth |
|---|---|
| Stack | Python |

| Task | Status | Session |
|---|---|---|
| Cell with a \\| bar | to build | 25 |
|Tight||-|

| Item | Effort |
|---|---|
| No status column | S |
"""  # noqa: W291
OPEN = [
    "P1: Rotate the key",
    "Bare heading",
    "Half done",
    "Box",
    "Bold lead of a task",
    "Numbered",
    "Prefixed",
]
OPEN += ["Cell with a | bar", "Tight", "No status column"]


def test_every_shape_of_registry_is_read(project):
    project.write("reference/Pending_Tasks_Registry.md", SHAPES.replace("\n", "\r\n").encode("utf-16"))
    assert sorted(items(project)) == sorted(OPEN)
    assert set(items(project, "--all")) - set(OPEN) == {"Add cache", "Ticked"}


# Model-labelled: how many tasks a reader finds, lines of some that are closed, and stretches with none.
# `misread` are the lines that Cockpit lists although a reader would not.
@needs_data
@pytest.mark.parametrize(
    ("name", "tasks", "closed", "no_tasks_between", "misread"),
    [
        ("dogaaydinn+*/docs/*.md", 31, [], [(1, 26), (451, 642)], []),
        ("haberzero+*/docs/*.md", 12, [236], [(1, 12), (43, 52), (155, 162)], []),
        ("heymoosh+*/*.md", 37, [46], [(1, 30), (100, 131)], [91, 92, 93]),
        ("iamabhshk+*/docs/*.md", 40, [*range(5, 15), 145], [(148, 154), (160, 170)], [176]),
        (
            "garrytan+*/*.md",
            215,
            [514, 770, 864, 1564, 1680, 1821, 2789, 2939],
            [(18, 47), (771, 785)],
            [1570, 2950],
        ),
    ],
    ids=["csharp", "chinese", "tracker", "packlyze", "gstack"],
)
def test_public_registries(project, name, tasks, closed, no_tasks_between, misread):
    project.write(REGISTRY, next((DATA / "registries").glob(name)).read_bytes())
    found = [entry.item for entry in read(project) if entry.item.line not in misread]
    assert len(found) == tasks
    assert set(closed) <= {item.line for item in found if not item.open}
    assert [item.title for item in found for a, b in no_tasks_between if a <= item.line <= b] == []
    chosen = [item for item in found if item.open]
    for verb, value in (("defer", str(day(-9))), ("keep", ""), ("close", "")):
        decide(project.workspace, [Decision(item, verb, value) for item in chosen], time.time())
        undo(project.workspace, time.time())


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (f"- Task (added {day(14)}). Done when: shipped", []),
        (f"- Task (READY, added {day(15)})", ["stale", "no-acceptance"]),
        (f"- Task (IN PROGRESS, added {day(90)})\n  - Acceptance: works", []),
        (f"- Task (added {day(0)}, waiting on you)", ["gated", "no-acceptance"]),
        (f"- Task, needs Sam's approval (added {day(3)})", ["gated", "escalate", "no-acceptance"]),
        (f"- Task (added {day(3)}, waiting on user research)", ["no-acceptance"]),
        (f"- Task (added {day(3)}, waiting on Samsung)", ["no-acceptance"]),
        (f"- Task, waiting\xa0on\xa0Ｓam (added {day(0)})", ["gated", "no-acceptance"]),
        ("- Modal requires user input validation", ["no-acceptance"]),
        ("- No longer waiting on you, can build", ["no-acceptance"]),
        (f"- Ship by {day(90)}", ["no-acceptance"]),
    ],
)
def test_flags(project, text, flags):
    project.write("USER.md", "- **Name:** Sam Example\n")
    project.write(REGISTRY, text)
    assert [item["flags"] for item in items(project).values()] == [flags]


def test_age_says_where_it_comes_from_and_survives_a_decision(project):
    project.write(REGISTRY, f"- Dated (added {day(5)})\n- Committed\n")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start", date=time.time() - 40 * DAY)
    project.write(REGISTRY, "- New\n" + project.read(REGISTRY))
    expected = {"Committed": (40, "git"), "Dated": (5, "own date"), "New": (0, "first seen")}
    for _ in range(2):
        assert {title: (i["age_days"], i["age_source"]) for title, i in items(project).items()} == expected
        project.run("triage", "keep", items(project)["Committed"]["id"])
    assert items(project)["Committed"]["flags"] == ["no-acceptance"]


@pytest.mark.parametrize(
    ("title", "command", "line"),
    [
        ("Box", "close", "- [x] Box (added 2026-01-05)  "),
        ("Box", "keep", f"- [ ] Box (added 2026-01-05) (kept {day(0)})  "),
        ("P1: Rotate the key", "close", "**Status:** 🟢 Done - soon | **Added:** 2026-01-05"),
        ("Half done", "assign --to 32", "- **Session:** 32"),
        ("Bare heading", "close", f"### 2. Bare heading (DONE {day(0)}) ##"),
        ("Numbered", "defer --until 2099-01-02", "1. Numbered [DEFERRED until 2099-01-02] <!-- why -->"),
        ("Bold lead of a task", "escalate", "* **Bold lead of a task.** More words — ESCALATED"),
        ("Cell with a | bar", "close", "| Cell with a \\| bar | done | 25 |"),
        ("Prefixed", "assign --to 32", "- READY: Prefixed (session 32)"),
    ],
)
def test_a_decision_edits_one_line_in_its_own_style(project, title, command, line):
    project.session()
    project.write(REGISTRY, SHAPES)
    key = items(project)[title]["id"]
    project.run("triage", *command.split(), key)
    pairs = zip(SHAPES.split("\n"), project.read(REGISTRY).split("\n"), strict=True)
    assert [new for old, new in pairs if old != new] == [line]
    project.write(REGISTRY, "- Moved down\n\n" + project.read(REGISTRY))
    assert items(project, "--all")[title]["id"] == key


@pytest.mark.parametrize(
    ("text", "command", "after"),
    [
        ("- Move backups (S3)", "assign --to 32", "- Move backups (S3) (session 32)"),
        (
            "### Keys\n**Session:** 1, 2 (ask first)",
            "assign --to 32",
            "**Session:** 32 - was 1, 2 (ask first)",
        ),
        ("### Budget\n**Status:** Waiting on legal", "close", "**Status:** DONE - Waiting on legal"),
        (
            "- Move the\n  backups soon\n  - step",
            "keep",
            f"- Move the\n  backups soon (kept {day(0)})\n  - step",
        ),
        ("|Task|Status|\n|-|-|\n| Parse `a|b` | READY |", "close", "| Parse `a|b` | DONE |"),
    ],
)
def test_a_decision_loses_no_word_and_breaks_no_sentence(project, text, command, after):
    project.session(pending="")
    project.write(REGISTRY, text)
    project.run("triage", *command.split(), *(item["id"] for item in items(project).values()))
    assert project.read(REGISTRY).endswith(after)


def test_an_answer_does_not_carry_over_to_a_new_request_with_the_same_title(project):
    asked = f"- Other\n- Deploy (waiting on you since {day(2)})\n"
    project.write(REGISTRY, asked)
    save_answer(project.workspace, read(project)[0].item, CardAnswer("Yes", "confirmed"))
    for text, flagged in ((asked, False), ("- Other\n", False), (asked, True)):
        project.write(REGISTRY, text)
        assert any("gated" in entry.flags for entry in read(project)) is flagged
    assert project.json("brief")["waits_on_you"][0]["note"] == "2 days"


VERBS = [("close", ""), ("keep", ""), ("escalate", ""), ("defer", "2099-01-02"), ("defer", "2098-01-02")]
VERBS += [("assign", "38B"), ("assign", "7")]


@given(
    steps=st.lists(
        st.tuples(st.sets(st.integers(0, 10), min_size=1, max_size=4), st.sampled_from(VERBS)), max_size=8
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
@settings(
    derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
def test_any_series_of_decisions_then_undo_restores_the_bytes(project, steps, encoding, newline):
    texts = {REGISTRY: SHAPES.rstrip(), "context/sessions/session-32-x.md": session_text()}
    paths = [
        project.write(name, text.replace("\n", newline).encode(encoding)) for name, text in texts.items()
    ]
    history, now = [], time.time()
    for places, (verb, value) in steps:
        before = [path.read_bytes() for path in paths]
        still_open = sorted((p.item for p in read(project) if p.item.open), key=lambda item: item.id)
        chosen = [item for place, item in enumerate(still_open) if place in places]
        decide(project.workspace, [Decision(item, verb, value) for item in chosen], now)
        history += [before] if before != [path.read_bytes() for path in paths] else []
    for before in reversed(history):
        undo(project.workspace, now)
        assert [path.read_bytes() for path in paths] == before
    with pytest.raises(CockpitError, match="nothing to undo"):
        undo(project.workspace, now)


def test_an_item_that_changed_meanwhile_is_refused_and_so_is_its_undo(project):
    project.write(REGISTRY, "- One\n- Two\n")
    seen = [entry.item for entry in read(project)]
    project.write(REGISTRY, "- One\n- Two\n  - new detail\n")
    with pytest.raises(CockpitError, match="changed meanwhile"):
        decide(project.workspace, [Decision(item, "close") for item in seen], time.time())
    project.run("triage", "keep", seen[0].id)
    project.write(REGISTRY, "- One (IN PROGRESS)\n")
    assert "edited since" in project.run("triage", "undo", code=1).stderr
    assert project.read(REGISTRY) == "- One (IN PROGRESS)\n"


def test_a_deferred_item_comes_back_on_its_date(project):
    project.write(REGISTRY, f"- Task (added {day(2)})\n")
    project.run("triage", "defer", items(project)["Task"]["id"], "--until", "3d")
    states = [
        (p.asleep, "stale" in p.flags) for days in (2, 3) for p in read(project, time.time() + days * DAY)
    ]
    assert states == [(True, False), (False, True)]
    for text in ("yesterday", str(day(0)), "01/02/2099"):
        with pytest.raises(CockpitError):
            future_day(text, time.time())


def test_the_trend_counts_added_closed_and_flags(project):
    project.write(REGISTRY, f"- Was here\n- Old (added {day(20)})\n- Gone (DONE {day(2)})\n")
    first = items(project)
    project.write(REGISTRY, project.read(REGISTRY) + "- New\n")
    project.run("triage", "close", first["Was here"]["id"])
    trend = project.json("triage")["trend"]
    moved = {
        entry["day"]: (entry["added"], entry["closed"])
        for entry in trend
        if entry["added"] or entry["closed"]
    }
    assert moved == {str(day(20)): (1, 0), str(day(2)): (0, 1), str(day(0)): (1, 1)}
    assert (trend[-1]["counts"]["open"], trend[-1]["counts"]["stale"], trend[0]["counts"]) == (2, 1, None)


def test_a_decision_that_undo_cannot_record_is_not_made(project):
    project.write(REGISTRY, "- [ ] One\n")
    key = items(project)["One"]["id"]
    (project.workspace.state / "undo.json").mkdir()
    assert "undo.json" in project.run("triage", "close", key, code=1).stderr
    assert project.read(REGISTRY) == "- [ ] One\n"


def test_an_unchanged_item_takes_its_meaning_from_what_changed_around_it(project):
    project.write(REGISTRY, "## Open\n- Other\n- Same (added 01/02/2026)\n")
    before = items(project)["Same"]
    assert len(project.json("status")["problems"]) == len(project.json("status")["problems"]) == 1
    project.write(REGISTRY, "## Done\n- Same\n- Same (added 01/02/2026)\n")
    after = [item for item in project.json("triage", "--all")["items"] if item["line"] == 3]
    assert [(item["open"], item["id"] == before["id"]) for item in after] == [(False, False)]


def test_a_task_that_ends_in_a_line_of_white_space_can_be_decided(project):
    project.write(REGISTRY, "### Move the store\n**Why:** It is slow.\n\t\n")
    project.run("triage", "close", items(project)["Move the store"]["id"])
    assert items(project) == {}
