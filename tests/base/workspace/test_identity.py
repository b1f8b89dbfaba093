"""A workspace is a repository and not a path: what it has moves with it, and reaches no other."""

import os
import shutil
import time
from pathlib import Path

import pytest

from cockpit.base.system.birth import birth_time
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.actions.new_session import has_no_home_for_notes
from support.project import Project
from support.repository import committed, working, worktree


@pytest.fixture(autouse=True)
def away(project, monkeypatch):
    """Windows cannot rename the current folder."""
    monkeypatch.chdir(project.home)


def client(project, name, secret):
    """This makes a repository with private notes, a learning and a filed thread, which all say `secret`."""
    (project.root.parent / name).parent.mkdir(exist_ok=True)
    made = Project(project.root.parent / name, project.home)
    made.git("init", "-q")
    made.git("commit", "-q", "--allow-empty", "-m", secret)
    made.run("init", "--private", "--root", made.root)
    made.run("new", f"{secret} session", "--root", made.root)
    made.run("learnings", "add", secret, f"The {secret} lesson", "--root", made.root)
    thread = made.thread()
    thread.prompt(time.time() + 0.01, f"The {secret} prompt")
    thread.reply(time.time() + 0.02, "Done.")
    made.run("adopt", thread.id, 1, "--root", made.root)
    # The file system's clock is coarser than that of the transcript's rows.
    time.sleep(0.05)
    return made


def shown(project, root, secret):
    """This lists which of the three things that say `secret` the workspace shows."""
    commands = (["status"], ["learnings"], ["recall", "prompt", "--transcripts"])
    text = "".join(project.run(*command, "--root", root).stdout for command in commands)
    return [kind for kind in ("session", "lesson", "prompt") if f"{secret} {kind}" in text]


def delete(root):
    """On Windows, git's files are read-only."""
    shutil.rmtree(root, onerror=lambda remove, path, _: (os.chmod(path, 0o700), remove(path)))


def on_another_disk(project):
    """A repository that does not share a file system with Cockpit's state has no link there."""
    shutil.rmtree(project.home / "cockpit/state/tokens")


EVERYTHING = ["session", "lesson", "prompt"]


@pytest.mark.parametrize("has_gstack", [False, True])
@pytest.mark.parametrize("target", ["site-old", "far/away/site"])
@pytest.mark.parametrize("is_seen_first", [False, True])
def test_a_moved_repository_keeps_everything_and_its_successor_gets_nothing(
    project, has_gstack, target, is_seen_first
):
    if has_gstack:
        (project.claude / "skills/gstack").mkdir(parents=True)
    first = client(project, "site", "merger")
    project.run("workspaces", "add", first.root)
    moved = project.root.parent / target
    os.renames(first.root, moved)
    if is_seen_first:
        open_workspace(moved)
    second = client(project, "site", "bakery")
    assert (shown(project, second.root, "merger"), shown(project, second.root, "bakery")) == ([], EVERYTHING)
    assert "bakery" not in project.run("status", "-A").stdout
    assert (shown(project, moved, "merger"), shown(project, moved, "bakery")) == (EVERYTHING, [])
    assert [one["path"] for one in project.json("workspaces")["workspaces"]] == [str(moved)]


def test_a_move_to_another_disk_keeps_everything(project):
    first = client(project, "site", "merger")
    moved = shutil.copytree(first.root, project.home / "disk/site")
    delete(first.root)
    assert shown(project, moved, "merger") == EVERYTHING


def test_a_plain_folder_keeps_its_state_through_a_move_and_git_init(project):
    project.run("learnings", "add", "vat", "The VAT lesson", "--root", project.root)
    project.root = project.root.rename(project.home / "moved")
    if not birth_time(str(project.root)):
        pytest.skip("this file system keeps no birth times")
    assert shown(project, project.root, "VAT") == ["lesson"]
    project.git("init", "-q")
    assert shown(project, project.root, "VAT") == ["lesson"]


def test_a_repository_made_where_one_was_deleted_gets_nothing_until_it_claims_it(project):
    first = client(project, "site", "merger")
    delete(first.root)
    second = Project(first.root, project.home)
    second.git("init", "-q")
    assert shown(project, second.root, "merger") == []
    project.run("workspaces", "claim", first.root, "--root", second.root)
    assert shown(project, second.root, "merger") == EVERYTHING


@pytest.mark.parametrize("original_is", ["in place", "moved far", "renamed", "unplugged"])
def test_a_copy_or_an_old_backup_takes_nothing(project, original_is):
    first = client(project, "site", "merger")
    backup = shutil.copytree(first.root, project.home / "backups/site")
    places = {"in place": first.root, "renamed": first.root.with_name("new")}
    if original_is in ("renamed", "unplugged"):
        on_another_disk(project)
    original = first.root.rename(places.get(original_is, project.home / "far"))
    assert shown(project, backup, "merger") == []
    assert shown(project, original, "merger") == EVERYTHING


def test_an_old_backup_takes_nothing_from_a_deleted_original(project):
    first = client(project, "site", "merger")
    backup = shutil.copytree(first.root, project.home / "backups/site")
    os.utime(backup / ".git/cockpit-id", (1e9, 1e9))
    delete(first.root)
    assert shown(project, backup, "merger") == []


def test_what_may_be_a_move_or_a_copy_takes_nothing_until_the_user_says_so(project):
    first = client(project, "site", "merger")
    on_another_disk(project)
    moved = shutil.copytree(first.root, project.home / "disk/site")
    delete(first.root)
    assert shown(project, moved, "merger") == []
    assert f"a copy of {first.root}" in project.run("supervise", "--root", moved).stdout
    project.run("workspaces", "claim", first.root, "--root", moved)
    assert shown(project, moved, "merger") == EVERYTHING
    assert "a copy of" not in project.run("supervise", "--root", moved).stdout


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_workspace_within_a_repository_follows_a_move_and_not_a_copy(project, is_deleted):
    first = client(project, "site", "merger")
    first.write("api/.claude/cockpit.toml", "")
    project.run("learnings", "add", "vat", "The VAT lesson", "--root", first.root / "api")
    copy = shutil.copytree(first.root, project.home / "disk/site")
    delete(first.root) if is_deleted else first.root.rename(project.home / "far")
    assert bool(shown(project, copy / "api", "VAT")) == is_deleted
    assert bool(shown(project, copy, "merger")) == is_deleted


def test_an_original_takes_back_what_a_copy_in_its_place_took_while_it_was_away(project):
    first = client(project, "site", "merger")
    on_another_disk(project)
    away = first.root.rename(project.home / "away")
    copy = shutil.copytree(away, first.root)
    open_workspace(copy)
    assert (shown(project, away, "merger"), shown(project, copy, "merger")) == (EVERYTHING, [])


def test_a_second_clone_of_a_private_repository_writes_nothing_into_its_working_tree_unasked(project):
    first = client(project, "site", "merger")
    first.git("clone", "-q", ".", str(project.home / "clone"))
    first.root = project.home / "clone"
    assert has_no_home_for_notes(first.workspace)
    project.run("new", "Second", "--root", first.root)
    project.run("triage", "add", "Ring them", "--root", first.root)
    assert first.git("status", "--porcelain", "-uall") == ""
    assert [row["name"] for row in project.json("status", "--root", first.root)["sessions"]] == ["Second"]


@pytest.mark.parametrize("has_remote", [False, True])
def test_a_repository_inside_another_is_its_own_workspace(project, has_remote):
    (project.claude / "skills/gstack").mkdir(parents=True)
    committed(project)
    if has_remote:
        project.git("remote", "add", "origin", "git@host:Acme/store.git")
    inner = client(project, "shop/clinic", "merger")
    project.run("learnings", "add", "outer", "The outer lesson", "--root", project.root)
    inner.thread(1000)
    assert (shown(project, project.root, "merger"), shown(project, inner.root, "outer")) == ([], [])
    assert project.json("status", "--root", project.root)["unfiled"] == []
    inner.root.rename(project.home / "moved out")
    assert project.json("usage", "--root", project.root)["sessions"] == []


def test_two_folders_of_one_name_share_no_timeline(project):
    (project.claude / "skills/gstack").mkdir(parents=True)
    clinic, bakery = client(project, "clinic/site", "merger"), client(project, "bakery/site", "bakery")
    assert (shown(project, bakery.root, "merger"), shown(project, clinic.root, "bakery")) == ([], [])
    assert "merger" in (project.home / ".gstack/projects/site/learnings.jsonl").read_text()


def test_worktrees_move_along_and_a_copy_has_its_own(project):
    committed(project)
    outside = worktree(project)
    inside = Path(project.json("new", "Cart", "--worktree", "--root", project.root)["cwd"])
    working(project, "32", outside)
    for tree in (inside, outside):
        (tree / "basket.py").write_text("work\n")
    copy = shutil.copytree(project.root, project.home / "copy")
    assert open_workspace(copy).checkouts == [copy, copy / ".claude/worktrees/cart"]
    moved = project.root.rename(project.home / "moved")
    assert open_workspace(moved / ".claude/worktrees/cart").root == moved
    for number in (32, 33):
        assert "basket.py" in project.run("diff", number, "--stat", "--root", moved).stdout
    assert project.json("resume", 33, "--print", "--root", moved)["cwd"] == str(
        moved / ".claude/worktrees/cart"
    )
    assert project.json("resume", 32, "--print", "--root", copy)["cwd"] == str(copy)


def test_a_thread_is_reopened_in_its_repository_and_not_in_the_one_at_its_old_path(project):
    committed(project)
    working(project, "32")
    open_workspace(project.root)
    moved = project.root.rename(project.home / "moved")
    Project(project.root, project.home).git("init", "-q")
    assert project.json("resume", 32, "--original", "--print", "--root", moved)["cwd"] == str(moved)


def test_a_bare_repositorys_home_does_not_change_with_the_branch(project):
    committed(project)
    holder = project.home / "store"
    project.git("clone", "-q", "--bare", ".", str(holder / ".bare"))
    (holder / ".git").write_text("gitdir: ./.bare\n")
    project.git("-C", str(holder), "worktree", "add", "-q", "main", "main")
    project.git("-C", str(holder), "worktree", "add", "-q", "-b", "banner", "banner")
    assert open_workspace(holder).root == holder / "main"
    project.git("-C", str(holder / "main"), "switch", "-qc", "hotfix")
    project.git("-C", str(holder / "banner"), "switch", "-q", "main")
    key = open_workspace(holder / "banner").key
    moved = holder.rename(project.home / "moved")
    found = {(one.root, one.key) for one in map(open_workspace, (moved, moved / "banner", moved / "main"))}
    assert found == {(moved / "main", key)}


@pytest.mark.parametrize("layout", ["submodule", "separate"])
def test_a_worktree_finds_its_home_when_the_git_folder_lies_elsewhere(project, layout):
    committed(project)
    home = project.root / "inner"
    if layout == "submodule":
        project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(project.root), "inner")
    else:
        project.git("clone", "-q", "--separate-git-dir", str(project.home / "apart.git"), ".", "inner")
    assert open_workspace(home).root == home
    project.git("-C", str(home), "worktree", "add", "-q", "-b", "wt", str(project.home / "wt"))
    assert open_workspace(project.home / "wt").root == home


@pytest.mark.parametrize("is_moved_seen_first", [False, True])
def test_private_notes_that_an_earlier_release_kept_under_a_path_go_to_their_repository(
    project, is_moved_seen_first
):
    first = client(project, "site", "merger")
    (first.root / ".git/cockpit-id").unlink()
    (project.home / "cockpit/state/identities.json").unlink()
    (first.root / ".git/cockpit-notes").write_bytes(os.fsencode(first.root))
    moved = first.root.rename(project.home / "moved")
    if is_moved_seen_first:
        open_workspace(moved)
    Project(first.root, project.home).git("init", "-q")
    assert "session" not in shown(project, first.root, "merger")
    assert shown(project, moved, "merger")[:2] == ["session", "lesson"]


def test_a_moved_repository_finds_its_notes_when_the_file_of_identities_is_lost(project):
    moved = client(project, "site", "merger").root.rename(project.home / "moved")
    open_workspace(moved)
    (project.home / "cockpit/state/identities.json").unlink()
    assert shown(project, moved, "merger") == EVERYTHING


def test_an_undo_after_a_move_changes_the_moved_file_and_not_the_one_at_its_old_path(project):
    committed(project)
    item = project.json("triage", "--root", project.root)["items"][0]["id"]
    project.run("triage", "close", item, "--root", project.root)
    moved = project.root.rename(project.home / "moved")
    shutil.copytree(moved, project.root)
    project.run("triage", "undo", "--root", moved)
    open_items = [len(project.json("triage", "--root", root)["items"]) for root in (moved, project.root)]
    assert open_items == [1, 0]
