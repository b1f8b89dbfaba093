"""Tasks as people really type them are read, or reported, and never lost in silence."""

import json
import time

import pytest

from cockpit.core.triage.decisions import Decision, decide
from support.backlog import REGISTRY, day, items, read

OPEN = [
    "- [] ",
    "-[ ] ",
    "- [ ]",
    "-[]",
    "- [  ] ",
    "- [\xa0] ",
    "[ ] ",
    "[] ",
    "☐ ",
    "- ☐ ",
    "⬜ ",
    "🔲 ",
    "- ◻\ufe0f ",
    "* \\[ \\] ",
]
OPEN += [
    "- ［ ］",
    "- 【 】",
    "1.[ ] ",
    "• [ ] ",
    "– [ ] ",
    "-\xa0[ ]\xa0",
    "- [?] ",
    "- [>] ",
    "•",
    "• ",
    "— ",
    "- **[ ]** ",
    "- `[ ]` ",
    "### [ ] ",
]
TICKED = [
    "- [ x] ",
    "- [x ] ",
    "-[X]",
    "- [✔] ",
    "- [✔\ufe0f] ",
    "- [√] ",
    "[x] ",
    "☑ ",
    "- ☒ ",
    "- \\[x\\] ",
    "- ［ｘ］",
    "- **[x]** ",
    "- `[x]` ",
]


@pytest.mark.parametrize("lead", OPEN, ids=ascii)
def test_an_open_task_is_listed_and_can_be_closed(project, lead):
    project.write(REGISTRY, f"{lead}Ring the printer\n{lead}Send the quote\n")
    first, second = (entry.item for entry in read(project))
    assert (first.title, second.title) == ("Ring the printer", "Send the quote")
    decide(project.workspace, [Decision(first, "close")], time.time())
    assert list(items(project)) == ["Send the quote"]


@pytest.mark.parametrize("lead", TICKED, ids=ascii)
def test_a_ticked_task_is_closed(project, lead):
    project.write(REGISTRY, f"{lead}Ring the printer\n")
    assert [(entry.item.title, entry.item.open) for entry in read(project)] == [("Ring the printer", False)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("- [ ] One\n - [ ] Two\n  \n- [x] Three\n - [ ] Four", ["One", "Two", "Four"]),
        ("- [ ] One\n  - [ ] A step", ["One"]),
        ("- [x](https://example.com) is a link", ["x is a link"]),
        ("- Context: the move\n  - [ ] Pack", ["Pack"]),
        ("## Move to the new schema\nStatus: TODO", ["Move to the new schema"]),
        (
            "## Open\n### Update the schema\nSoon.\n### How to ship\nAsk.",
            ["Update the schema", "How to ship"],
        ),
        (
            "## Database schema\n- A fact\n- [ ] Add an index\n### Orders\n- [ ] Split it",
            ["Add an index", "Split it"],
        ),
        ("## Notes\n- A fact\n  - [ ] Check it", ["Check it"]),
        ("## Success criteria\n- [ ] It is fast\n## Database schema\n### Orders\nHas an id.", []),
        ("- 🚀\n- None\n- -", ["🚀"]),
    ],
)
def test_what_counts_as_a_task(project, text, titles):
    project.write(REGISTRY, text)
    assert list(items(project)) == titles
    assert project.run("triage").stderr == ""


@pytest.mark.parametrize(
    "line",
    [
        "> - [ ] Pay",
        "-Pay the rent",
        "TODO: pay",
        "TODO pay",
        "To do: pay",
        "| Who | Job |\n|---|---|\n| Me | [ ] Pay |",
    ],
)
def test_a_line_that_looks_like_a_task_is_reported(project, line):
    project.write(REGISTRY, f"# Tasks\n\n{line}\n")
    assert f"{REGISTRY}:3: this looks like a task" in project.run("triage").stderr


@pytest.mark.parametrize("heading", ["# Tasks", "## Pending", "## To-do", "### Open items"])
@pytest.mark.parametrize("line", ["- Due: tax return", "* **Waiting for:** the quote"])
def test_a_bullet_that_reads_as_a_field_is_reported_and_hides_no_neighbour(project, heading, line):
    project.write(REGISTRY, f"{heading}\n\n- Buy mugs\n{line}\n- [ ] Call the bank\n")
    assert {item["title"] for item in project.json("triage")["items"]} == {"Buy mugs", "Call the bank"}
    assert f"{REGISTRY}:4: this looks like a task" in project.run("triage").stderr


def test_a_bullet_that_reads_as_a_field_may_open_the_list(project):
    project.write(REGISTRY, "## Pending\n\n- Due: tax return\n- Buy mugs\n")
    assert [item["title"] for item in project.json("triage")["items"]] == ["Buy mugs"]
    assert f"{REGISTRY}:3: this looks like a task" in project.run("triage").stderr


def test_a_task_may_have_the_title_of_a_section(project):
    project.write(REGISTRY, "# Tasks\n\n### Inbox\n- **Status:** Pending\n- Empty it\n")
    assert [item["title"] for item in project.json("triage")["items"]] == ["Inbox"]


def test_a_summary_or_a_roadmap_adds_no_tasks(project):
    project.write(
        REGISTRY,
        "## Totals\n- **High**: 2 tasks (both late)\n\n"
        "## High\n### 1. Paint\nStatus: TODO\n### 2. Sand\nStatus: TODO\n### 3. Oil\nStatus: DONE\n\n"
        "## Plan\n- Walls (Tasks 1-2)\n- Task 2 first\n- Sand (an hour)\n"
        "- Floor (Task 9)\n- Oil\n- [ ] Doors (Task 1)",
    )
    assert list(items(project)) == ["Paint", "Sand", "Floor (Task 9)", "Doors (Task 1)"]


@pytest.mark.parametrize(
    "remark",
    [
        "(added\xa0{0}, waiting on you)",
        "(added  {0}, waiting  on\tyou)",
        "(added {0},waiting on you)",
        "( added:{0} ; waiting on you )",
        "（added {0}，waiting on you）",
        "(waiting on you,{0})",
        "(urgent, added {0}, waiting on you)",
        "(added {0.day} {0:%B}, waiting on you)",
        "(added {0:%b} {0.day}, waiting on you)",
    ],
    ids=ascii,
)
def test_spacing_costs_a_task_neither_its_date_nor_its_wait(project, remark):
    project.write(REGISTRY, f"- [ ] Rotate the key {remark.format(day(40))}\n")
    (item,) = items(project).values()
    assert (item["age_days"], "escalate" in item["flags"]) == (40, True)


def test_one_decision_that_cannot_apply_stops_no_other(project):
    project.session(pending="- [ ] One\n- [ ] Two")
    decisions = [{"id": "Two", "action": "defer", "until": "2001-01-01"}, {"id": "One", "action": "close"}]
    project.write("inbox/board/a.json", json.dumps({"dashboard": "board", "decisions": decisions}))
    assert "Two" in project.run("triage", "inbox", "--apply", "--yes", code=1).stderr
    assert [item["title"] for item in project.json("triage")["items"]] == ["Two"]


@pytest.mark.parametrize("lead", ["a. ", "iv) ", "1.1 ", "→ "], ids=ascii)
def test_a_box_after_an_unknown_bullet_is_reported(project, lead):
    project.write(REGISTRY, f"Use [ ] for what is open.\n\n{lead}[ ] Ring the printer\n")
    said = project.run("triage").stderr
    assert (said.count("looks like a task"), f"{REGISTRY}:3" in said) == (1, True)


def test_a_refusal_closes_a_question_does_not_and_a_wait_gives_the_age(project):
    table = "| Task | Status |\n|--|--|\n| One | Won't do |\n| Two | Done? no |\n"
    project.write(REGISTRY, f"{table}\n- [ ] Chase (waiting on you since {day(40)})\n")
    assert {item["title"]: item["age_days"] for item in project.json("triage")["items"]} == {
        "Two": 0,
        "Chase": 40,
    }


def test_round_boxes_remarks_and_a_step_under_a_closed_item(project):
    lines = ["- ( ) Rotate the key", "- Note: ask Sam", "- (x) Order boxes", "\ufeff- [ ] Call Sam"]
    lines += ["- [x] Move the office", "  - [ ] Tell the bank"]
    project.write("pending-tasks-registry.md", "\n".join(["# Pending", "", *lines, ""]))
    done = project.run("triage", "--json")
    items = json.loads(done.stdout)["items"]
    assert [item["title"] for item in items] == ["Rotate the key", "Call Sam"]
    assert "registry.md:8" in done.stderr and "Tell the bank" in done.stderr
    project.run("triage", "close", *(item["id"] for item in items))
    assert "- (x) Rotate the key" in project.read("pending-tasks-registry.md")
    assert "\ufeff- [x] Call Sam" in project.read("pending-tasks-registry.md")


def test_a_closing_summary_restates_a_task_in_fewer_words(project):
    text = "# Plan\n\n## Bugs\n\n### 1. Unused verbose flag\nIt does nothing.\n\n## Quick wins\n\n"
    project.write("pending-tasks-registry.md", text + "1. Remove verbose flag\n2. Test the verbose flag\n")
    titles = [item["title"] for item in project.json("triage")["items"]]
    assert sorted(titles) == ["Test the verbose flag", "Unused verbose flag"]
