"""Removing a worktree never destroys the only copy of anything."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.repository import committed

IGNORED = (".env", "data/orders.db", "deep/er/debug.log")


def new_tree(project):
    return Path(project.json("new", "Cart", "--worktree")["cwd"])


@pytest.fixture
def tree(project):
    committed(project, _gitignore=".env\ndata/\n*.log\nvendor/\n")
    made = new_tree(project)
    for name in IGNORED:
        project.write(made / name, "only copy")
    return made


def ended(project):
    return project.run("end", 33, "--remove-worktree", "--yes").output


def copies(folder):
    return [(folder / name).read_text() for name in IGNORED]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the trash is not in the test's own home")
def test_ignored_files_are_named_and_go_to_the_trash(project, tree):
    # The library settles on its trash when it is imported, so this needs a process of its own.
    command = [sys.executable, "-m", "cockpit", "end", "33", "--remove-worktree", "--yes"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (folder,) = (project.home / ".local/share/Trash/files").iterdir()
    assert all(word in said for word in (".env", "data/", "deep/", "trash", folder.name))
    assert (copies(folder / "cart"), os.listdir(tree.parent)) == (["only copy"] * 3, [])
    assert "worktree-cart" not in project.git("branch")


def test_with_no_trash_they_stay_in_a_folder_that_is_named(project, tree, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr("send2trash.send2trash", refuse)
    said = ended(project)
    (folder,) = tree.parent.iterdir()
    assert str(folder) in said and not tree.exists()
    assert copies(folder / "cart") == ["only copy"] * 3


@pytest.mark.parametrize("reason", ["another checkout in vendor/lib", "locked", "git status failed"])
def test_a_worktree_that_stays_keeps_every_file(project, tree, reason):
    if reason == "locked":
        project.git("worktree", "lock", str(tree))
    elif reason == "git status failed":
        project.write(".git/worktrees/cart/index", "damaged")
    else:
        project.git("init", "-q", str(tree / "vendor/lib"))
    assert reason in ended(project)
    assert (copies(tree), os.listdir(tree.parent)) == (["only copy"] * 3, ["cart"])


def test_a_commit_on_no_branch_holds_the_worktree_until_it_has_one(project, tree):
    for step in ("checkout -q --detach", "commit -q --allow-empty -m Trial", "checkout -q worktree-cart"):
        project.git("-C", str(tree), *step.split())
    commit = project.git("-C", str(tree), "rev-parse", "--short", "HEAD@{1}").strip()
    assert f"{commit}, which is on no branch" in ended(project)
    project.git("branch", "trial", commit)
    assert "Removed" in ended(project)


@pytest.mark.parametrize("layout", ["a submodule", "a separate git folder"])
def test_an_unmerged_commit_is_seen_wherever_the_git_folder_is(project, layout):
    committed(project)
    if layout == "a submodule":
        elsewhere = project.root.parent / ".git/modules/shop"
        project.git("init", "-q", str(project.root.parent))
        elsewhere.parent.mkdir()
        shutil.move(project.root / ".git", elsewhere)
        project.write(".git", "gitdir: ../.git/modules/shop\n")
        project.git("config", "core.worktree", "../../../shop")
    else:
        project.git("init", "-q", "--separate-git-dir", str(project.root.parent / "shop.git"))
    tree = new_tree(project)
    project.git("-C", str(tree), "switch", "-q", "--detach")
    (tree / "app.py").write_text("total = 1\n")
    project.git("-C", str(tree), "commit", "-qam", "Totals")
    assert [file["path"] for file in project.json("diff", "33")["files"]] == ["app.py"]
    assert "1 unmerged commit" in ended(project) and tree.exists()
    project.git("merge", "-q", project.git("-C", str(tree), "rev-parse", "HEAD").strip())
    assert "Removed" in ended(project) and not tree.exists()
