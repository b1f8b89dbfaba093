"""What a session changed, and that reading it runs nothing and locks nothing."""

import os
import sys
import time

import pytest

from cockpit.base.workspace import diffs
from support.repository import committed, ran, working, worktree


def files(project, *arguments):
    listed = project.json("diff", *arguments)["files"]
    return {file["path"]: (file["added"], file["removed"], file["guess"]) for file in listed}


def test_a_worktree_shows_its_whole_branch_with_new_binary_and_huge_files(project, monkeypatch):
    committed(project)
    tree = worktree(project)
    working(project, "32", tree)
    monkeypatch.setattr(diffs, "LARGEST", 1000)
    (tree / "app.py").write_bytes(b"def total():\n    return 2\n")
    project.git("-C", str(tree), "commit", "-qam", "Two")
    for name, data in {"né w.txt": b"a\nb\n", "logo.png": b"\x89\0", "huge.txt": b"x\n" * 600}.items():
        (tree / name).write_bytes(data)
    project.write("on-main.txt", "x")
    project.git("add", "on-main.txt")
    project.git("commit", "-qm", "Elsewhere")
    unknown = (None, None, False)
    expected = {"app.py": (1, 1, False), "né w.txt": (2, 0, False), "logo.png": unknown, "huge.txt": unknown}
    assert files(project, 32) == expected
    assert "-    return 1\n+    return 2" in project.run("diff", 32).stdout


def test_in_a_shared_checkout_each_gets_its_own_files_and_a_shell_edit_is_a_guess(project):
    committed(project, lib_py="a\n")
    one, other = working(project, "32"), working(project, "33")
    one.call(time.time() - 30, "Edit", {"file_path": str(project.write("app.py", "x\n"))})
    ran(other, "sed -i s/a/b/ lib.py")
    project.write("lib.py", "b\n")
    assert (files(project, 32), files(project, 33)) == ({"app.py": (1, 2, False)}, {"lib.py": (1, 1, True)})
    assert project.status("33")["unbanked"]["files"] == 1
    project.run("bank", 33, "--note", "Done.")
    assert (files(project, 33), project.status("33")["unbanked"]["files"]) == ({}, 0)


def test_a_file_that_nobodys_command_could_have_changed_is_nobodys(project):
    committed(project)
    ran(working(project, "32"), "ls", ago=3600)
    project.write("app.py", "by hand\n")
    assert files(project, 32) == {}


def test_a_shell_edit_collides_with_an_edit(project):
    committed(project)
    one, other = working(project, "32"), working(project, "33")
    one.call(time.time() - 30, "Edit", {"file_path": str(project.root / "app.py")})
    ran(other, "black app.py")
    project.write("app.py", "x\n")
    (finding,) = project.json("supervise")["findings"]
    assert (finding["kind"], finding["sessions"]) == ("collision", ["32", "33"])
    assert "a guess" in " ".join(finding["evidence"])


def test_two_worktrees_that_differ_in_one_file_are_a_coming_merge_conflict(project):
    committed(project)
    for number, name in (("32", "left"), ("33", "right")):
        tree = worktree(project, name)
        working(project, number, tree)
        (tree / "app.py").write_text(name)
        (tree / "same.txt").write_text("same")
    (finding,) = project.json("supervise")["findings"]
    assert finding["message"].startswith(
        "A merge conflict is coming: sessions 32 and 33 both change app.py, on"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the repository's programs are shell lines")
def test_reading_runs_none_of_the_repositorys_programs_and_leaves_its_index(project):
    committed(project, _gitattributes="* filter=f diff=d\n")
    tree, mark = worktree(project), project.home / "ran"
    for number, cwd in (("32", tree), ("33", project.root)):
        ran(working(project, number, cwd), "git commit app.py")
        (cwd / "app.py").write_text("def total():\n    return 3\n")
    for key in ("filter.f.clean", "filter.f.process", "diff.d.textconv", "diff.d.command", "diff.external"):
        project.git("config", key, f"touch {mark}; cat")
    project.git("config", "core.fsmonitor", f"touch {mark}; false")
    project.write(".git/hooks/post-index-change", f"#!/bin/sh\ntouch {mark}").chmod(0o755)
    indexes = {path: path.stat().st_mtime_ns for path in (project.root / ".git").rglob("index")}
    for number in (32, 33):
        assert "+    return 3" in project.run("diff", number).stdout
    for command in ("status", "supervise", "brief"):
        project.run(command)
    assert not mark.exists()
    assert indexes == {path: path.stat().st_mtime_ns for path in indexes}


def test_a_file_that_a_command_moved_is_there_under_its_new_name(project):
    committed(project)
    os.utime(project.root / "app.py", (1e9, 1e9))
    ran(working(project, "32"), "mv app.py shop.py")
    (project.root / "app.py").rename(project.root / "shop.py")
    assert files(project, 32) == {"app.py": (0, 2, True), "shop.py": (2, 0, True)}


def test_a_bank_does_not_hand_its_files_to_a_neighbour(project):
    committed(project)
    ran(working(project, "40"), "ls", ago=30)
    path = project.write("main.py", "x = 1\n")
    working(project, "41").call(time.time() - 1, "Write", {"file_path": str(path)})
    project.run("bank", 41, "--note", "Wrote it.")
    assert project.json("diff", 40)["files"] == []
