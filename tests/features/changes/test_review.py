"""What is new since the last review, and that what a review says of a branch agrees with git."""

import hashlib
import os
import sys
import time

import pytest

from cockpit.base.files.errors import CockpitError
from cockpit.core.review.review import mark_reviewed, read_review
from support.branches import commit, on_a_branch
from support.repository import committed, ran, working, worktree

shell_lines = pytest.mark.skipif(sys.platform == "win32", reason="the repository's programs are shell lines")


def new(project):
    return {f["path"]: (f["added"], f["removed"]) for f in project.json("diff", 32, "--new")["files"]}


def waiting(project):
    return project.board().row("32").to_review


def test_finished_work_waits_for_review_through_a_bank_and_then_only_what_is_new_shows(project):
    tree, thread = on_a_branch(project)
    commit(project, tree, app_py="def total():\n    return 2\n")
    project.run("bank", 32, "--note", "Done.")
    assert (waiting(project), project.status()["to_review"]) == ("+2 −1", True)
    project.run("diff", 32, "--reviewed")
    assert (waiting(project), new(project)) == ("", {})
    commit(project, tree, guest_py="guests = True\nlimit = 3\n")
    assert (waiting(project), new(project)) == ("+1 −0", {"guest.py": (1, 0)})
    assert " guests = True\n+limit = 3" in project.run("diff", 32, "--new").stdout
    assert len(project.json("diff", 32)["files"]) == 2
    thread.register(time.time(), "busy")
    assert waiting(project) == ""


def test_work_that_is_undone_is_new_and_what_the_main_branch_brings_is_not(project):
    tree, _ = on_a_branch(project)
    project.run("diff", 32, "--reviewed")
    commit(project, project.root, other_py="x\n")
    project.git("-C", str(tree), "merge", "-q", "--no-edit", "main")
    assert new(project) == {}
    commit(project, tree, guest_py=None)
    assert new(project) == {"guest.py": (0, 1)}


def test_in_the_main_checkout_a_bank_is_no_review_and_a_neighbours_edit_is_not_its_own(project):
    committed(project)
    one, other = working(project, "32"), working(project, "33")
    one.call(time.time() - 30, "Edit", {"file_path": str(project.write("app.py", "x\n"))})
    project.run("bank", 32, "--note", "Done.")
    assert waiting(project) == "+1 −2"
    project.run("diff", 32, "--reviewed")
    other.call(time.time(), "Edit", {"file_path": str(project.write("app.py", "x\ny\n"))})
    assert new(project) == {}
    one.call(time.time() + 1, "Edit", {"file_path": str(project.write("app.py", "x\ny\nz\n"))})
    assert new(project) == {"app.py": (2, 0)}


def test_a_file_and_its_copy_in_a_worktree_count_as_one(project):
    committed(project)
    thread = working(project, "32")
    for name in ("app.py", ".claude/worktrees/cart/app.py"):
        thread.call(time.time() - 30, "Edit", {"file_path": str(project.root / name)})
    assert project.board().row("32").unbanked.files == (".claude/worktrees/cart/app.py",)


def test_only_what_a_person_was_shown_is_marked(project):
    tree, thread = on_a_branch(project)
    survey = project.survey()
    seen = read_review(survey, survey.session("32")).seen
    (tree / "guest.py").write_text("guests = None\n")
    with pytest.raises(CockpitError, match="while you were reading"):
        mark_reviewed(survey, survey.session("32"), seen)
    assert "Only a person" in project.run("diff", 32, "--reviewed", thread=thread, code=1).stderr
    assert waiting(project)


def test_a_branch_shows_its_commits_distance_and_conflicts_without_writing_to_the_repository(project):
    on_a_branch(project)
    commit(project, project.root, guest_py="guests = False\n")
    before = sorted((project.root / ".git/objects").rglob("*"))
    shown = project.json("diff", 32)
    assert [one["subject"] for one in shown["commits"]] == ["Let guests pay"]
    assert [shown[key] for key in ("ahead", "behind", "conflicts", "merged")] == [1, 1, ["guest.py"], False]
    assert sorted((project.root / ".git/objects").rglob("*")) == before


@pytest.mark.parametrize("how", ["--ff", "--no-ff", "--squash"])
def test_a_merged_branch_says_so(project, how):
    on_a_branch(project)
    project.git("merge", "-q", "--no-edit", how, "worktree-cart")
    project.git("commit", "-q", "--allow-empty", "-m", "After")
    assert (project.json("diff", 32)["merged"], waiting(project)) == (True, "")
    assert project.run("diff", 32).stdout.startswith("worktree-cart is merged into main.\n")


def test_a_branch_that_only_followed_the_main_one_is_not_merged(project):
    committed(project)
    tree = worktree(project)
    working(project, "32", tree)
    commit(project, project.root, other_py="x\n")
    project.git("-C", str(tree), "merge", "-q", "main")
    assert project.json("diff", 32)["merged"] is False


def test_a_submodule_that_moved_is_a_change(project):
    tree, _ = on_a_branch(project)
    project.git("clone", "-q", ".", str(tree / "lib"))
    project.git("-C", str(tree), "add", "lib")
    project.run("diff", 32, "--reviewed")
    commit(project, tree / "lib", app_py="mended\n")
    assert list(new(project)) == ["lib"]


@shell_lines
def test_a_merge_driver_is_not_run_so_its_conflict_is_unknown(project):
    on_a_branch(project, _gitattributes="guest.py merge=own\n")
    commit(project, project.root, guest_py="guests = False\n")
    project.git("config", "merge.own.driver", f"touch {project.home / 'ran'}")
    assert project.json("diff", 32)["conflicts"] is None
    assert not (project.home / "ran").exists()


@shell_lines
def test_a_filtered_file_is_unchanged_changed_or_unknown(project):
    tree, _ = on_a_branch(project, _gitattributes="*.dat filter=turn\n*.bin filter=lfs\n")
    pointer = (
        f"version https://git-lfs.github.com/spec/v1\\noid sha256:{hashlib.sha256(b'film').hexdigest()}\\n"
    )
    project.git("config", "filter.turn.clean", "tr a-z n-za-m")
    project.git("config", "filter.lfs.clean", f"cat >/dev/null; printf '{pointer}'")
    commit(project, tree, same_bin="film", other_bin="film", touched_dat="tea\n", longer_dat="tea\n")
    project.git("config", "filter.turn.smudge", "tr a-z n-za-m")
    project.git("merge", "-q", "worktree-cart")
    ran(working(project, "32", tree), "touch same.bin")
    (tree / "other.bin").write_text("clip")
    (tree / "longer.dat").write_text("coffee\n")
    for name in ("same.bin", "other.bin", "touched.dat"):
        os.utime(tree / name, (time.time() + 5,) * 2)
    shown = project.json("diff", 32)
    assert [file["path"] for file in shown["files"]] == ["longer.dat", "other.bin"]
    assert shown["unknown"] == ["touched.dat"]


def test_the_diff_agrees_with_git_on_what_is_untracked_or_unrelated(project):
    tree, _ = on_a_branch(project)

    def counts():
        return {one["path"]: (one["added"], one["removed"]) for one in project.json("diff", 32)["files"]}

    project.git("-C", str(tree), "rm", "-q", "--cached", "app.py")
    project.git("init", "-q", str(tree / "cloned"))
    expected = {"app.py": (0, 2), "cloned": (None, None), "guest.py": (1, 0)}
    assert counts() == expected
    project.git("-C", str(tree), "checkout", "-q", "--orphan", "anew")
    project.git("-C", str(tree), "commit", "-qm", "Begin anew")
    assert counts() == expected


def test_a_git_that_fails_is_not_taken_for_no_change(project):
    tree, _ = on_a_branch(project)
    project.git("merge", "-q", "worktree-cart")
    (tree / "app.py").write_text("more\n")
    project.write(".git/worktrees/cart/index", "damaged")
    assert "index" in project.run("diff", 32, code=1).stderr
