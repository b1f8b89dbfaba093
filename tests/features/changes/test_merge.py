"""Merging a session's branch: it loses nothing, changes nothing when it stops, and survives a kill."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from cockpit.agents.registry import USUAL_AGENT
from cockpit.tui.app import Cockpit
from support.branches import commit, on_a_branch, program, shell_lines, with_a_forge
from support.pilot import driving

MERGE = ("end", 32, "--merge", "--yes")


def snapshot(project, tree):
    """This is every file of both checkouts, every branch, and what each index holds."""
    paths = [path for top in (project.root, tree) for path in top.rglob("*") if ".git" not in path.parts]
    indexes = [project.git("-C", str(top), "ls-files", "--stage") for top in (project.root, tree)]
    return {path: path.read_bytes() for path in paths if path.is_file()}, project.git("show-ref"), indexes


def refusal(project, tree, *arguments, **options):
    before = snapshot(project, tree)
    said = project.run(*(arguments or MERGE), code=1, **options).stderr
    assert snapshot(project, tree) == before
    return said


def assert_finished(project, tree):
    assert project.git("show", "main:guest.py") == project.read("guest.py") == "guests = True\n"
    assert (tree.exists(), project.git("branch", "--format=%(refname:short)")) == (False, "main\n")
    assert (project.status()["status"], project.status()["cwd"]) == ("ENDED", str(project.root))
    assert "guest.py" not in project.git("status", "--porcelain")
    assert project.json("diff", 32)["merged"] is True


def test_it_merges_ends_closes_and_tidies_and_leaves_other_work_alone(project, monkeypatch):
    tree, thread = on_a_branch(project, lib_py="a\n")
    commit(project, project.root, other_py="x\n")
    project.write("lib.py", "staged\n")
    project.git("add", "lib.py")
    project.write("lib.py", "typed\n")
    thread.register(time.time(), "idle")
    monkeypatch.setattr(type(USUAL_AGENT), "close", lambda *_: thread.registry_path.unlink())
    assert "by a merge commit, which changes 1 file" in refusal(project, tree, "end", 32, "--merge")
    assert "Closed the thread" in project.run(*MERGE).stdout
    assert_finished(project, tree)
    assert (project.git("show", ":lib.py"), project.read("lib.py")) == ("staged\n", "typed\n")
    assert len(project.git("log", "-1", "--format=%P").split()) == 2
    project.run(*MERGE)


def test_commits_after_an_earlier_merge_are_not_called_merged(project):
    tree, _ = on_a_branch(project)
    project.git("worktree", "lock", str(tree))
    assert "stays" in project.run(*MERGE).stderr
    commit(project, tree, later_py="x\n")
    assert project.json("diff", 32)["merged"] is False
    shutil.rmtree(tree)
    assert "has moved since its merge" in project.run(*MERGE, code=1).stderr


def test_a_conflict_changes_nothing_and_names_its_files(project):
    tree, _ = on_a_branch(project)
    commit(project, project.root, guest_py="guests = False\n")
    assert "conflicts with main in guest.py" in refusal(project, tree)


@pytest.mark.parametrize("case", ["changed", "untracked", "ignored", "staged", "folder", "in the worktree"])
def test_uncommitted_work_in_the_way_changes_nothing_and_is_named(project, case):
    tree, _ = on_a_branch(project)
    commit(project, tree, app_py="theirs\n")
    name = {"changed": "app.py", "staged": "app.py", "folder": "guest.py/mine.txt"}.get(case, "guest.py")
    project.write(tree / name if case == "in the worktree" else name, "the only copy\n")
    if case == "ignored":
        project.write(".git/info/exclude", "guest.py\n")
    if case == "staged":
        project.git("add", name)
        project.write(name, "theirs\n")
    assert name in refusal(project, tree)


@pytest.mark.parametrize("status", ["busy", "waiting"])
def test_a_thread_that_is_still_working_changes_nothing(project, status):
    tree, thread = on_a_branch(project)
    (tree / "half.py").write_text("ha")
    thread.register(time.time(), status)
    assert "still working, on half.py" in refusal(project, tree)


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_SANDBOX", "COCKPIT_JOB"])
@pytest.mark.parametrize("option", ["--merge", "--pull-request"])
def test_only_a_person_merges(project, variable, option):
    tree, _ = on_a_branch(project)
    assert "Only a person" in refusal(project, tree, "end", 32, option, "--yes", env={variable: "1"})


def test_a_jobs_command_cannot_merge(project):
    tree, _ = on_a_branch(project)
    argv = json.dumps([sys.executable, "-m", "cockpit", *map(str, MERGE)])
    project.configure(f"[jobs.ship]\ncron = '0 7 * * *'\ncommand = {argv}")
    assert "Only a person" in project.run("jobs", "run", "ship", code=1).output
    assert tree.exists()


@shell_lines
@pytest.mark.parametrize("step", ["commit-tree", "merge --ff-only", "worktree remove", "branch --delete"])
def test_after_a_kill_it_is_merged_or_not_and_running_it_again_finishes(project, monkeypatch, step):
    tree, _ = on_a_branch(project)
    commit(project, project.root, other_py="x\n")
    with monkeypatch.context() as patch:
        script = (
            f'{shutil.which("git")} "$@"; code=$?; case "$*" in *"{step}"*) kill -9 $PPID;; esac; exit $code'
        )
        program(project, patch, "git", script)
        assert subprocess.run([sys.executable, "-m", "cockpit", *map(str, MERGE)]).returncode == -9
    assert (project.root / "guest.py").exists() == (step != "commit-tree")
    assert "guest.py" not in project.git("status", "--porcelain")
    project.run(*MERGE)
    assert_finished(project, tree)


def test_it_finishes_a_checkout_that_git_itself_left_half_done(project):
    tree, _ = on_a_branch(project, old_py="old\n")
    commit(project, tree, app_py="new\n", old_py=None, later_py="later\n")
    project.write("guest.py", "guests = True\n")
    project.write("app.py", "new\n")
    (project.root / "old.py").unlink()
    project.run(*MERGE)
    assert_finished(project, tree)
    assert project.read("later.py") == "later\n"


@shell_lines
def test_the_gate_runs_the_checks_in_the_worktree_and_a_low_score_stops_the_merge(project):
    tree, _ = on_a_branch(project)
    project.configure('[health]\nminimum = 8\ntest = "test -f mended.py"')
    project.write("mended.py", "x\n")
    assert "and a merge needs 8" in refusal(project, tree)
    assert project.json("diff", 32)["checks"]["score"] < 8
    commit(project, tree, mended_py="x\n")
    assert "scored 10.0" in project.run(*MERGE).stdout
    assert_finished(project, tree)


@shell_lines
@pytest.mark.parametrize(
    ("settings", "stack", "said"),
    [
        ("minimum = 8", "- test: true", "cockpit trust"),
        ('minimum = "high"\ntest = "false"', "", "a merge needs 10"),
        ('minimum = 8\ntest = "no-such-runner"\nlint = "true"', "", "could not run"),
    ],
)
def test_the_gate_stays_shut_when_it_cannot_judge(project, settings, stack, said):
    tree, _ = on_a_branch(project, CLAUDE_md=f"## Health Stack\n{stack}\n")
    project.configure(f"[health]\n{settings}")
    assert said in refusal(project, tree)


@shell_lines
def test_a_commit_that_came_after_the_question_is_not_merged(project):
    on_a_branch(project)
    project.configure('[health]\nminimum = 8\ntest = "git commit -q --allow-empty -m Later"')
    assert "changed since you were asked" in project.run(*MERGE, code=1).stderr
    assert not (project.root / "guest.py").exists()


@shell_lines
async def test_the_app_opens_a_pull_request_and_follows_its_state(project, monkeypatch):
    on_a_branch(project)
    _, viewed, _, url = with_a_forge(project, monkeypatch)
    monkeypatch.setattr(Cockpit, "PULL_REQUESTS_EVERY", 0.3)
    async with driving(project.workspace) as driver:
        await driver.press("ctrl+g")
        await driver.sees("pull request")
        await driver.press("p")
        await driver.sees("push it")
        await driver.agree()
        await driver.hears("Its pull request is open")
        viewed.write_text(json.dumps({"url": url, "state": "OPEN", "reviewDecision": "APPROVED"}))
        await driver.until(lambda: driver.app.host.board.row("32").pull_request == "#12 approved")


@shell_lines
def test_a_pull_request_is_pushed_only_after_asking_and_is_followed_to_its_merge(project, monkeypatch):
    tree, _ = on_a_branch(project)
    remote, viewed, body, url = with_a_forge(project, monkeypatch)
    project.run(
        "bank",
        32,
        "--entry",
        "-",
        input="**Done**\n- Guests can pay\n\n**Open loops**\n- Chase the invoice\n",
    )
    assert "Guests can pay" in refusal(project, tree, "end", 32, "--pull-request")
    assert "worktree-cart" not in project.git("ls-remote", "origin")
    project.run("end", 32, "--pull-request", "--yes")
    assert "Guests can pay" in body.read_text() and "invoice" not in body.read_text()
    assert (project.status()["pull_request"], project.status()["status"]) == ("#12 open", "ACTIVE")
    project.git("-C", str(remote), "branch", "-f", "main", "worktree-cart")
    viewed.write_text(json.dumps({"url": url, "state": "MERGED"}))
    assert "already merged" in project.run(*MERGE).stdout
    assert (project.status()["pull_request"], tree.exists()) == ("#12 merged", False)
    assert not (project.root / "guest.py").exists()
