"""The always-on notes are measured, and the memory is added to within their baseline."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cockpit.features.remember.kinds import (
    keep,
    new_note,
)
from support.memory import fact, findings, own
from support.project import HOSTILE, ago

PITFALL = "Bids reset.\n\n**Why:** The platform relearns.\n**How to apply:** Take small steps."


def add(project, *arguments, **options):
    return project.json("memory", "add", *arguments, **options)


def refusal(project, *arguments):
    def files():
        return {path: path.read_bytes() for path in project.root.parent.rglob("*.md")}

    before = files()
    message = project.run("memory", "add", *arguments, code=1).stderr
    assert files() == before
    return message


def test_the_budget_lists_files_beside_the_measured_start(project):
    project.write("CLAUDE.md", "x" * 393 + " @b.md")
    project.write("b.md", "---\ntitle: free\n---\n<!-- free -->\n" + "y" * 40)
    project.write(".claude/rules/scoped.md", "---\npaths: a/*\n---\nNot counted.")
    for tokens in (30_000, 34_000, 90_000):
        thread = project.thread(tokens)
        thread.reply(ago(1), "Later.", 200_000)
    shutil.copy(thread.path, project.thread().path)
    budget = project.json("memory", "budget")
    assert [(f["path"], f["tokens"], f["imported_by"]) for f in budget["files"]] == [
        ("CLAUDE.md", 100, None),
        ("b.md", 10, "CLAUDE.md"),
    ]
    assert (budget["tokens"], budget["startup"]) == (110, {"tokens": 34_000, "threads": 3})


def test_growth_fails_the_check_and_shows_in_the_brief(project):
    project.write("CLAUDE.md", "x" * 4000)
    assert "no baseline" in project.run("memory", "budget", "--check").stderr
    project.run("memory", "budget", "--accept")
    project.run("memory", "budget", "--check")
    assert project.json("brief")["at_risk"] == []
    project.write(".claude/rules/new.md", "y" * 400)
    assert "new.md:1: give this rule `paths:`" in project.run("memory", "budget", "--check", code=1).stdout
    (line,) = project.json("brief")["at_risk"]
    assert (line["path"], "100 tokens over" in line["text"]) == (".claude/rules/new.md", True)
    project.write("CLAUDE.md", "x" * 3600)
    project.run("memory", "budget", "--check")


def test_a_worktree_shares_the_memory_of_its_repository(project):
    project.git("init", "-q")
    project.git("commit", "-q", "--allow-empty", "-m", "Start")
    project.git("worktree", "add", "-q", "../branch")
    index = own(project, "MEMORY.md", "- A fact")
    files = project.json("memory", "budget", "--root", project.root.parent / "branch")["files"]
    assert [Path(file["path"]) for file in files] == [index]


def test_a_fact_gets_a_file_and_one_line_in_its_part_of_the_index(project):
    before = "## Project\r\n- [Old](project_old.md)\r\n\r\n## Feedback\r\nNone  "
    index = own(project, "MEMORY.md", before)
    own(project, "project_old.md", fact("Old"))
    done = add(project, "project", "Bid cap", "--text", "Rule one: stay under 40p.\n\nMore.")
    assert Path(done["path"]) == index.with_name("project_bid_cap.md")
    line = "- [Bid cap](project_bid_cap.md) — Rule one: stay under 40p.\r\n"
    assert index.read_bytes().decode() == before.replace("\r\n\r\n", f"\r\n{line}\r\n")
    assert findings(project, 0) == []
    assert project.json("recall", "bids")["results"][0]["path"] == done["path"]


@pytest.mark.parametrize("kind", ["user", "feedback", "reference", "narrative", "rule"])
@pytest.mark.parametrize("title", [HOSTILE, "../../up", "NUL", "???"], ids=["hostile", "up", "nul", "marks"])
def test_any_title_lands_in_its_home_and_lints_clean(project, kind, title):
    project.write("memory/MEMORY.md", "# Index\n")
    done = add(project, kind, title, "--text", 'Said: it\'s #1 "so"\n---\n## More')
    home = {"narrative": "memory/vault", "rule": ".claude/rules"}.get(kind, "memory")
    assert done["path"].rpartition("/")[0] == home
    assert findings(project, 0) == []


def test_a_near_duplicate_is_refused_and_a_neighbour_is_not(project):
    add(project, "feedback", "No force pushes", "--text", "Never force push to the shared main branch.")
    again = ("feedback", "Pushing", "--text", "Do not force push shared branches such as main.")
    assert "feedback_no_force_pushes.md:1 says nearly the same" in refusal(project, *again)
    add(project, "feedback", "Branch names", "--text", "Name each branch after its ticket, in lower case.")
    add(project, *again, "--duplicate")


def test_rules_are_scoped_by_default(project):
    project.write("ads/a.csv", "")
    for arguments, scope in [
        (("Ads", "--text", "Pause what is in `ads/` and `*.sql` first."), '  - "ads/**"\n  - "**/*.sql"\n'),
        (("Voice", "--text", "Use British spelling."), '  - "**/*"\n'),
        (("Types", "--paths", "src/*.py"), '  - "src/*.py"\n'),
    ]:
        done = add(project, "rule", *arguments)
        assert (done["tier"], done["growth"]) == ("path-scoped", 0)
        assert project.read(done["path"]).startswith(f"---\npaths:\n{scope}---\n")
    assert project.json("memory", "budget")["tokens"] == 0


def test_the_always_on_tier_grows_only_by_what_was_cut(project):
    project.write("CLAUDE.md", "x" * 400)
    rule = ("rule", "Voice", "--text", "Use British spelling.", "--always")
    assert "add 8 tokens" in refusal(project, *rule)
    project.write("CLAUDE.md", "x" * 380)
    assert "Cut 3 " in refusal(project, *rule)
    project.write("CLAUDE.md", "x" * 368)
    assert add(project, *rule)["growth"] == 8
    assert project.json("memory", "budget")["tokens"] == 100
    assert "Nothing was written" in refusal(project, "rule", "Prices", "--text", "See @README.md", "--always")


def test_with_a_baseline_index_lines_and_loaded_pitfalls_need_room(project):
    project.write("CLAUDE.md", "@memory/pitfalls_general.md")
    project.write("memory/pitfalls_general.md", "# Pitfalls\n")
    project.run("memory", "budget", "--accept")
    assert "--topic" in refusal(project, "pitfall", "Bids", "--text", PITFALL)
    assert "--no-index" in refusal(project, "project", "Tea is zero-rated")
    assert add(project, "project", "Tea is zero-rated", "--no-index")["index"] is None
    project.run("memory", "budget", "--accept", "--room", 30)
    assert add(project, "pitfall", "Bids", "--text", PITFALL, "--topic", "ads")["tier"] == "on-demand"
    project.run("memory", "budget", "--check")


def test_what_cannot_be_stored_changes_nothing(project):
    assert "**How to apply:**" in refusal(project, "pitfall", "Bids", "--text", "**Why:** So.")
    own(project, "MEMORY.md", "- line\n" * 200)
    assert "is full" in refusal(project, "project", "One more")
    own(project, "MEMORY.md", "- café\n".encode("cp1252"))
    assert "cp1252" in refusal(project, "project", "東京")


def test_a_narrative_keeps_its_earlier_view(project):
    project.write("wiki/.obsidian/app.json", "{}")
    add(project, "narrative", "--file", "-", input="# Paid search\nUK only.")
    add(project, "narrative", "Paid search", "--text", "UK and Ireland.")
    page = project.read("wiki/paid-search.md")
    assert page.startswith("# Paid search\n\n## Current View\n\nUK and Ireland.\n\n## History\n\n### Until 2")
    assert page.endswith("\n\nUK only.\n")


def test_a_task_is_pending_for_the_calling_session(project):
    thread = project.thread(30_000)
    project.session(threads=[thread], pending="")
    project.write("pending-tasks-registry.md", "# Tasks\n\n## Done\n- [x] Old\n")
    add(project, "task", "Renew the domain", "--text", "It lapses in May.", thread=thread)
    assert [(p.item.title, p.item.session) for p in project.board().open_items] == [
        ("Renew the domain", "32")
    ]
    assert "nearly the same" in refusal(project, "task", "renew the domain")


def test_threads_that_add_at_once_lose_nothing(project):
    def one(number):
        return keep(project.workspace, new_note("project", f"Fact{number}", f"Text{number}", 0))

    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(one, range(6)))
    assert len(done[0].index.read_text("utf-8").splitlines()) == 6
    assert findings(project, 0) == []
