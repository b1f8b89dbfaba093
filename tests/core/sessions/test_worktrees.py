"""A repository and its worktrees are one workspace, and a session stays where it works."""

import shutil
from pathlib import Path

import pytest

from cockpit.base.workspace.root import state_of
from support.project import ago, session_text
from support.repository import committed, working, worktree

FILE = "memory/working-context/session-32-work.md"


@pytest.fixture
def tree(project):
    committed(project)
    return worktree(project)


def test_a_bank_in_a_worktree_goes_to_the_one_session_file(project, tree, monkeypatch):
    before = (tree / FILE).read_bytes()
    monkeypatch.chdir(tree / "memory")
    project.run("bank", "32", "--note", "From the worktree.")
    assert "From the worktree." in project.read(FILE)
    assert (tree / FILE).read_bytes() == before


def test_its_threads_are_on_the_board_and_in_the_usage_also_once_it_is_removed(project, tree):
    project.thread(1000, cwd=tree)
    (row,) = project.json("status")["unfiled"]
    assert (row["cwd"], row["branch"]) == (str(tree), "wt")
    project.git("worktree", "remove", str(tree))
    assert project.json("usage")["totals"]["output"] == 400


@pytest.mark.parametrize(
    "command", [("resume", 32), ("resume", 32, "--original"), ("launch", "bank", 32), ("cycle", 32)]
)
def test_every_launch_starts_where_the_session_works_or_says_that_it_is_gone(project, tree, command):
    working(project, "32", tree)
    planned = project.json(*command, "--print")
    assert {launch["cwd"] for launch in planned.get("launches", [planned])} == {str(tree)}
    shutil.rmtree(tree)
    assert f"{tree}, which is gone" in project.run(*command, "--print").stderr


def test_the_place_outlives_the_transcript(project, tree):
    thread = working(project, "32", tree)
    assert project.status()["branch"] == "wt"
    thread.path.unlink()
    assert project.json("resume", 32, "--print")["cwd"] == str(tree)


def test_a_new_worktree_is_laid_out_as_claude_codes_and_gets_the_included_files(project):
    committed(project, _gitignore=".env\n*.log\n", _worktreeinclude=".env\nloose.txt\n")
    for name in (".env", "big.log", "loose.txt"):
        project.write(name, "x")
    made = project.json("new", "Check out", "--worktree")
    tree = project.root / ".claude/worktrees/check-out"
    assert (made["cwd"], project.status("33")["branch"]) == (str(tree), "worktree-check-out")
    assert [name for name in (".env", "big.log", "loose.txt") if (tree / name).exists()] == [".env"]
    assert ".claude" not in project.git("status", "--porcelain")
    assert project.json("new", "Check out", "--worktree")["cwd"] == f"{tree}-2"


def test_ending_never_removes_uncommitted_or_unmerged_work(project):
    committed(project)
    tree = Path(project.json("new", "Cart", "--worktree")["cwd"])

    def ended(*options):
        said = project.run("end", 33, *options)
        project.run("reopen", 33)
        return said.output

    (tree / "new.py").write_text("x")
    assert "1 uncommitted change" in ended("--remove-worktree")
    project.git("-C", str(tree), "add", "-A")
    project.git("-C", str(tree), "commit", "-qm", "Work")
    assert "1 unmerged commit" in ended("--remove-worktree")
    project.git("merge", "-q", "worktree-cart")
    assert "--remove-worktree` removes it" in ended("--yes") and tree.exists()
    assert "Removed" in ended("--remove-worktree") and not tree.exists()
    assert project.status("33")["cwd"] == str(project.root)


def test_what_was_left_in_a_worktree_is_offered_and_brought_over_once(project, tree):
    (tree / FILE).write_text(session_text(banks=[(ago(90), "Banked into the copy.")]), "utf-8")
    (tree / FILE.replace("32", "33")).write_text(session_text("33", "Only there"), "utf-8")
    state = Path(state_of(tree))
    state.mkdir(parents=True)
    for name in ("brief.json", "trust.json"):
        (state / name).write_text('{"version": 1}')
    copy = (tree / FILE).read_bytes()
    offers = [problem["message"] for problem in project.json("status")["problems"]]
    assert len(offers) == 3 and all("cockpit workspaces gather" in offer for offer in offers)
    for _ in range(2):
        project.run("workspaces", "gather", "--yes")
    assert project.read(FILE).count("Banked into the copy.") == 1
    assert project.status("33")["name"] == "Only there"
    assert (project.workspace.state / "brief.json").exists()
    assert not (project.workspace.state / "trust.json").exists()
    assert ((tree / FILE).read_bytes(), project.json("status")["problems"]) == (copy, [])


def test_a_git_file_cannot_claim_another_repositorys_notes(project, tree, monkeypatch):
    stranger = project.root.parent / "stranger"
    stranger.mkdir()
    shutil.copy(tree / ".git", stranger)
    monkeypatch.chdir(stranger)
    assert project.json("status")["sessions"] == []


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_ending_keeps_an_edit_that_git_was_told_to_overlook(project, flag):
    committed(project)
    tree = Path(project.json("new", "Cart", "--worktree")["cwd"])
    project.git("-C", str(tree), "update-index", flag, "app.py")
    (tree / "app.py").write_text("precious")
    assert "told to overlook" in project.run("end", 33, "--remove-worktree").output
    assert (tree / "app.py").read_text() == "precious"


def test_a_squashed_branch_is_merged_and_conflicts_with_nothing(project):
    committed(project)
    first = Path(project.json("new", "Cart", "--worktree")["cwd"])
    (first / "app.py").write_text("one\n")
    project.git("-C", str(first), "commit", "-qam", "Work")
    project.git("merge", "-q", "--squash", "worktree-cart")
    project.git("commit", "-qm", "Squashed")
    (Path(project.json("new", "Till", "--worktree")["cwd"]) / "app.py").write_text("two\n")
    assert [one for one in project.json("supervise")["findings"] if one["kind"] == "collision"] == []
    assert "Removed" in project.run("end", 33, "--remove-worktree").output
    assert "worktree-cart" in project.git("branch")


def test_a_worktree_is_found_after_its_repository_was_moved(project):
    committed(project)
    tree = Path(project.json("new", "Cart", "--worktree")["cwd"])
    working(project, "32", project.root.with_name("former") / ".claude/worktrees/cart")
    assert project.json("resume", 32, "--print")["cwd"] == str(tree)
