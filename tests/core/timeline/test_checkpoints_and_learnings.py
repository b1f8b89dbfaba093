"""Checkpoints and learnings, from the command line."""

import os
import re
import time

import pytest
import yaml

from cockpit.base.files.dates import DAY
from cockpit.core.timeline.checkpoints import WorkState, save_checkpoint
from cockpit.core.timeline.fields import utc
from cockpit.core.timeline.folders import TimelineFolders
from support.gstack import Gstack, need_git, on_branch
from support.project import HOSTILE


@pytest.fixture
def gstack(project):
    on_branch(project, "feat/cart")
    return Gstack(project)


def test_a_saved_checkpoint_is_in_gstacks_format(project, gstack):
    need_git()
    for name in ("src/cart.py", "notes, #1 (é).md"):
        project.write(name, "")
    given = ["--summary", "Half way.\n## Not a section", "--decision", "Round once.", "--done", "Read it"]
    saved = project.json(
        "checkpoint", "save", "Cart: Round/ing!", *given, "--remaining", "A", "--remaining", "B"
    )
    (path,) = (gstack.folder / "checkpoints").iterdir()
    assert re.fullmatch(r"\d{8}-\d{6}-cart-rounding\.md", path.name)
    _, header, body = path.read_text("utf-8").split("---\n")
    fields = yaml.safe_load(header)
    assert (fields["status"], fields["branch"]) == ("in-progress", "feat/cart")
    assert fields["timestamp"].timestamp() == pytest.approx(time.time(), abs=60)
    assert fields["files_modified"] == saved["files"] == ["notes, #1 (é).md", "src/cart.py"]
    assert re.findall(r"(?m)^#{2,3} (.*)", body) == [
        "Working on: Cart: Round/ing!",
        *("Summary", "Decisions Made", "Done", "Remaining Work", "Notes"),
    ]
    assert "1. A\n2. B" in body
    assert (saved["title"], saved["done"], saved["remaining"]) == ("Cart: Round/ing!", 1, 2)


def test_a_checkpoint_is_never_overwritten(project, gstack):
    folders, now = TimelineFolders(project.workspace), time.time()
    first, second = (
        save_checkpoint(folders, WorkState("日本", summary), None, now) for summary in ("One.", "Two.")
    )
    assert first.path.name.endswith("-untitled.md")
    assert re.search(r"-untitled-\w{4}\.md", second.path.name)
    assert "One." in first.path.read_text("utf-8")


def test_an_entry_brings_its_own_title_and_one_without_is_refused(project, gstack):
    saved = project.json("checkpoint", "save", "--entry", "-", input=f"## Working on: Bids\n\n{HOSTILE}")
    assert saved["title"] == "Bids"
    assert "\x1b" not in project.run("checkpoint", "restore").stdout
    assert "needs a title" in project.run("checkpoint", "save", "--entry", "-", input="Text", code=1).stderr


def test_restore_goes_by_name_and_prefers_the_branch(project, gstack):
    assert "no checkpoint yet" in project.run("checkpoint", "restore", code=1).stderr
    assert "no checkpoint yet" in project.run("checkpoint", "restore", "--skill").stdout
    gstack.checkpoint("20260603-090000-c.md", "main", "## Working on: third")
    assert "It is from branch main" in project.run("checkpoint", "restore").stdout
    newer = gstack.checkpoint("20260602-090000-b.md", "feat/cart", "## Working on: second")
    gstack.checkpoint("20260601-090000-a.md", "feat/cart", "## Working on: first")
    os.utime(newer, (1e9, 1e9))
    assert project.json("checkpoint", "restore")["title"] == "second"
    assert project.json("checkpoint", "restore", "FIRST")["text"] == "## Working on: first"
    assert [c["title"] for c in project.json("checkpoint")["checkpoints"]] == ["third", "second", "first"]
    assert len(project.json("checkpoint", "list", "--branch", "main")["checkpoints"]) == 1
    project.run("checkpoint", "restore", "fourth", code=1)


def test_each_session_restores_its_own(project, gstack):
    threads = {number: project.thread(1000) for number in ("25", "32")}
    for number, thread in threads.items():
        project.session(number, threads=[thread])
        project.run("checkpoint", "save", f"Work of {number}", thread=thread)
    assert project.json("checkpoint", "restore", thread=threads["25"])["title"] == "Work of 25"


@pytest.mark.parametrize(
    ("header", "body", "title", "files"),
    [
        ("ticket: 12\nowner: ann\n", "## Working on: rounding", "rounding", []),
        ("files_modified: []  # nothing yet\n", "# Handoff: the cart", "the cart", []),
        (
            "files_modified:\n  - a.py (new, big)\n  - b.py  # wip\n  - c.py — moved\n",
            "",
            "from name",
            ["a.py", "b.py", "c.py"],
        ),
        ("files_modified: [a.py, b.py]\n", "## 作業中：丸め\n### 残り\n1. x", "丸め", ["a.py", "b.py"]),
        ("timestamp: soon\n", "## Zusammenfassung\nText", "from name", []),
    ],
)
def test_irregular_checkpoints(project, gstack, header, body, title, files):
    gstack.checkpoint("20260601-113000-from-name.md", body=body, header=header)
    (found,) = project.json("checkpoint", "list")["checkpoints"]
    assert (found["title"], found["files"], found["ts"][:19]) == (title, files, "2026-06-01T11:30:00")


def test_checkpoints_without_a_header_as_a_copy_and_in_the_plugins_folder(project, gstack):
    gstack.write("checkpoints/20260601-090000-bare.md", "Just text.")
    gstack.write("checkpoints/latest.md", "Just text.")
    plugin = project.claude / "plugins/data/gstack-tools/projects/shop/checkpoints"
    plugin.mkdir(parents=True)
    (plugin / "20260602-090000-plugged.md").write_text("Other text.")
    assert [c["title"] for c in project.json("checkpoint")["checkpoints"]] == ["plugged", "bare"]


def test_the_skills_hide_no_built_in(project):
    project.session()
    project.run("install", "--yes")
    names = set(os.listdir(project.root / ".claude/skills"))
    assert {"save-checkpoint", "restore-checkpoint"} <= names
    assert "checkpoint" not in names


def learn(gstack, key, days=0, **more):
    row = {"skill": "review", "type": "pitfall", "key": key, "insight": "Round once.", "confidence": 8}
    gstack.add("learnings.jsonl", row | {"source": "observed", "ts": utc(time.time() - days * DAY)} | more)


def shown(project, field, *command):
    return [item[field] for item in project.json("learnings", *command)["items"]]


def test_confidence_decays_only_for_what_was_observed_or_inferred(project, gstack):
    for key, days, more in [
        ("fresh", 29.9, {}),
        ("month", 30, {}),
        ("quarter", 95, {"source": "inferred"}),
        ("ancient", 900, {}),
        ("stated", 900, {"source": "user-stated"}),
        ("unrated", 1, {"confidence": 0, "source": "cross-model"}),
    ]:
        learn(gstack, key, days, **more)
    before = gstack.rows("learnings.jsonl")
    assert list(zip(shown(project, "key"), shown(project, "confidence"), strict=True)) == [
        *(("fresh", 8), ("stated", 8), ("month", 7)),
        *(("unrated", 5), ("quarter", 5), ("ancient", 0)),
    ]
    assert gstack.rows("learnings.jsonl") == before


def test_the_latest_time_wins_for_each_key_and_type(project, gstack):
    moment = utc(time.time())
    learn(gstack, "k", insight="wins", ts=moment)
    learn(gstack, "k", insight="ties, but is the later line", ts=moment)
    learn(gstack, "k", 5, insight="is older")
    learn(gstack, "k", 1, insight="another type", type="tool")
    learn(gstack, "")
    assert shown(project, "insight") == ["wins", "another type"]
    assert "learnings.jsonl:5: skipped this line: it has no key" in project.run("learnings").stderr


def test_search_takes_any_word_in_key_insight_or_files(project, gstack):
    learn(gstack, "vat-rate", 1, insight="x")
    learn(gstack, "b", 2, files=["src/Cart.py"], insight="x")
    learn(gstack, "c", 3, insight="Postcodes need a space.", type="tool")
    learn(gstack, "d", 4)
    assert shown(project, "key", "search", "VAT cart", "postcode") == ["vat-rate", "b", "c"]
    assert shown(project, "key", "list", "--type", "pitfall", "--limit", 2) == ["vat-rate", "b"]


def test_only_what_the_user_adds_is_trusted(project, gstack):
    assert "Added" in project.run("learnings", "add", "k", "Mine.", "--file", "a.py").stdout
    assert "Updated" in project.run("learnings", "add", "k", "A model's.", thread=project.thread()).stdout
    assert [(row["source"], row["trusted"]) for row in gstack.rows("learnings.jsonl")] == [
        ("user-stated", True),
        ("observed", False),
    ]
    assert "only letters" in project.run("learnings", "add", "a b", "x", code=1).stderr
    project.run("learnings", "add", "k", "x", "--confidence", 11, code=2)


def test_recall_finds_learnings_plans_and_checkpoints_at_their_lines(project, gstack):
    learn(gstack, "k", 5, insight="Superseded.")
    learn(gstack, "k")
    gstack.write("ceo-plans/cart.md", "# Cart\nOne page.")
    gstack.checkpoint("20260601-090000-a.md")
    found = project.json("recall", "cart round superseded")["results"]
    assert {(hit["path"].rpartition("/")[2], hit["line"], hit["title"], hit["text"]) for hit in found} == {
        ("learnings.jsonl", 2, "Learning: k (pitfall)", "Round once."),
        ("cart.md", 1, "Plan: Cart", "# Cart\nOne page."),
        ("20260601-090000-a.md", 6, "Checkpoint: cart rounding", "## Working on: cart rounding"),
    }
