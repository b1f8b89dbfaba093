"""What a user adds is listed as it was typed."""

import pytest

from support.backlog import REGISTRY, items
from support.project import HOSTILE, ago

TYPED = [
    *(
        "Order clay",
        "DONE: check the report",
        "None",
        "[x] marks the spot",
        "- dash",
        "--force it",
        "# 1 priority",
    ),
    *(
        "1. Call them",
        "Ship it (2026-01-05)",
        "Status: ask Legal",
        "~~strike~~ prices",
        "Fix `a` and ``b``",
        "`",
    ),
    *(
        "✅ emoji first",
        "Read [the docs](http://x)",
        "Hide <!-- this --> text",
        "<!-- open",
        "Ends with a dot.",
    ),
    *("Invoice - done", "**Bold** move", "a | b", "=======", "می\u200cخواهم", "Dev 👩\u200d💻", "```", "…"),
]


@pytest.mark.parametrize("to", [(), ("--to", "32")])
def test_every_text_is_listed_as_typed_and_can_be_decided(project, to):
    project.session(pending="")
    ids = [project.json("triage", "add", text, *to)["items"][0]["id"] for text in TYPED]
    listed = project.json("triage")["items"]
    assert [(item["title"], item["id"], item["age_days"]) for item in listed] == list(
        zip(TYPED, ids, [0] * 99, strict=False)
    )
    project.run("triage", "keep", *ids)
    project.run("triage", "close", *ids)
    assert [(item["title"], item["open"]) for item in project.json("triage", "--all")["items"]] == [
        (t, False) for t in TYPED
    ]


def test_the_registry_is_created_and_an_archive_at_its_end_does_not_swallow_the_item(project):
    project.run("triage", "add", "First")
    assert project.read(REGISTRY).startswith("# Pending tasks\n\n## Inbox\n\n- [ ] First (added ")
    project.write(REGISTRY, "## Done\r\n- Old\r\n")
    project.run("triage", "add", HOSTILE)
    assert project.read(REGISTRY).startswith("## Done\r\n- Old\r\n\r\n## Inbox\r\n")
    assert [item["open"] for item in items(project).values() if "bold" in item["title"]] == [True]


def test_an_empty_item_is_refused(project):
    assert "empty" in project.run("triage", "add", " ", code=1).stderr
    assert not (project.root / REGISTRY).exists()


def test_open_loops_are_offered_until_they_are_items(project):
    project.session(banks=[(ago(5), "Done.\n\n**Open loops**\n- Rotate the key\n- Ask about VAT")])
    assert project.json("triage", "loops")["loops"] == [{"session": "32", "text": "Ask about VAT"}]
    (added,) = project.json("triage", "loops", "--add")["items"]
    project.run("triage", "close", added["id"])
    assert project.json("triage", "loops")["loops"] == []
