"""Whichever command keeps a note, it goes to the one home of its kind."""

import json

from cockpit.features.memory.reminder_index import prepare_reminders
from cockpit.features.memory.reminders import reminders_for
from support import model_api
from support.calibration import profile

api, model = model_api.api, model_api.model
TITLE = "Kiln glaze export drops trailing zeros"
PITFALL = "**Why:** The sheet casts to float.\n**How to apply:** Export the codes as text."
STORY = "We lost a whole firing to it."


def text_of(project, path):
    return (project.root / path).read_text("utf-8")


def reminders(project):
    prepare_reminders(project.workspace)
    return reminders_for(str(project.workspace.state), "Why does the kiln glaze export drop zeros?", [])


def test_a_remembered_mistake_is_a_pitfall(project):
    project.run("memory", "remember", TITLE, "--as", "lesson")
    assert TITLE in reminders(project)
    assert "pitfalls_general.md" in reminders(project)


def test_a_learning_of_the_type_pitfall_is_brought_up_too(project):
    project.run("learnings", "add", "glaze", TITLE)
    assert reminders(project) == ""
    project.run("learnings", "add", "glaze", TITLE, "--type", "pitfall")
    assert TITLE in reminders(project)


def test_a_pitfalls_story_goes_to_its_detail_file(project):
    path = project.json("memory", "add", "pitfall", TITLE, "--text", f"**Story:** {STORY}\n{PITFALL}")["path"]
    tripwire, detail = text_of(project, path), text_of(project, path.replace(".md", "_detail.md"))
    assert (PITFALL in tripwire, STORY in tripwire, "(pitfalls_general_detail.md)" in tripwire) == (
        True,
        False,
        True,
    )
    assert (STORY in detail, PITFALL in detail) == (True, False)
    assert project.json("memory", "lint")["findings"] == []


def test_a_decision_is_a_dated_fact_that_a_later_one_replaces(project):
    old = project.json("memory", "add", "decision", "Courier", "--text", "Parcels go by the post office.")
    project.run(
        "memory", "add", "decision", "Van", "--text", "Parcels go by van.", "--supersedes", old["path"]
    )
    assert [fact["text"] for fact in project.json("memory", "facts", "parcels")["facts"]] == [
        "Parcels go by van."
    ]
    assert project.json("memory", "lint")["findings"] == []


def test_every_command_writes_a_task_in_one_shape(project):
    project.run("triage", "add", "Order clay")
    project.run("memory", "add", "task", "Mend the wheel", "--text", "# Status: done\n- [x] It wobbles")
    project.run("memory", "remember", "Sweep the yard", "--as", "task")
    titles = ["Order clay", "Mend the wheel", "Sweep the yard"]
    assert sorted(one.item.title for one in project.board().open_items) == sorted(titles)
    assert all(f"\n- [ ] {title} (added " in project.read("pending-tasks-registry.md") for title in titles)


def test_a_thread_cannot_add_to_what_every_project_is_told(project):
    thread, own = project.thread(), project.workspace.claude_folders[0] / "CLAUDE.md"
    own.write_text("Be brief.\n")
    project.run("memory", "add", "global", "Name the client", thread=thread, code=1)
    refusal = project.run("memory", "add", "project", "Name the client", "--into", own, thread=thread, code=1)
    assert "not one of this project's facts" in refusal.stderr
    assert (profile(project), own.read_text()) == ([], "Be brief.\n")


def test_a_full_bank_reaches_every_kind(project, model):
    project.session()
    project.write("memory/MEMORY.md", "# Memory\n- [Bids](project_bids.md)\n")
    project.write("memory/project_bids.md", "# Bids\r\n\r\nThey are capped.\r\n")
    writes = [
        {"destination": "note", "path": "memory/project_bids.md", "title": "Ireland", "text": "Half there."},
        {"destination": "rule", "title": "Round once", "text": "Round at the end.", "paths": ["ads/**"]},
        {"destination": "pitfall", "title": TITLE, "text": f"{PITFALL}\n**Story:** {STORY}"},
        {"destination": "decision", "title": "Courier", "text": "Parcels go by van."},
        {"destination": "learning", "title": "Mondays are slow"},
        {"destination": "preference", "title": "Use metres."},
        {"destination": "global", "title": "Tell every client."},
    ]
    classes = ["decision", "mistake", "guidance", "finding"]
    model.plays(json.dumps({"classes": classes, "writes": writes}), "VERDICT: approve")
    done = project.json("bank-full", "32", "--note", "Bids capped.", "--yes")
    paths = {item["destination"]: item["path"] for item in done["items"]}
    assert (len(done["dropped"]), done["failures"]) == (1, [])
    bids = (project.root / "memory/project_bids.md").read_bytes()
    assert bids.startswith(b"# Bids\r\n\r\nThey are capped.\r\n") and bids.endswith(b"Half there.\r\n")
    assert "ads/**" in text_of(project, paths["rule"])
    assert STORY in project.read("memory/pitfalls_general_detail.md")
    assert "by van" in text_of(project, paths["decision"])
    assert [(one["insight"], one["source"]) for one in project.json("learnings")["items"]] == [
        ("Mondays are slow", "inferred")
    ]
    assert [row["content"] for row in profile(project)] == ["Use metres."]
