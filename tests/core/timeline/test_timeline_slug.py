"""Finding the folder in which gstack keeps a project."""

import re

import pytest

from cockpit.base.workspace.git import current_branch
from cockpit.core.timeline.fields import file_safe
from cockpit.core.timeline.slug import remote_slug, slugs
from support.gstack import Gstack, need_git
from support.project import ago


def repository(project, folder=".", remote=None):
    need_git()
    path = (project.root / folder).resolve()
    path.mkdir(parents=True, exist_ok=True)
    project.git("-C", str(path), "init", "-q")
    if remote:
        project.git("-C", str(path), "remote", "add", "origin", remote)
    return path


def cache(project, folder, slug):
    name = re.sub(r"^([A-Z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix()).replace("/", "_")
    path = project.home / ".gstack/slug-cache" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(slug)


@pytest.mark.parametrize(
    ("url", "slug"),
    [
        ("git@host:Acme/shop.git", "Acme-shop"),
        ("https://host/a/b/c", "b-c"),
        ("https://host/a/b/c.git/", "b-c"),
        ("ssh://git@host:22/My Team/sh+op.git", "MyTeam-shop"),
        ("..", ""),
        ("https://host/a/.", ""),
    ],
)
def test_a_remote_gives_its_last_two_segments(url, slug):
    assert remote_slug(url) == slug


def test_the_variable_beats_the_cache_which_beats_the_remote(project, monkeypatch):
    repository(project, remote="git@host:Acme/store.git")
    assert slugs(project.root) == ["Acme-store", "shop"]
    cache(project, project.root, "old-name\n")
    assert slugs(project.root) == ["old-name", "Acme-store", "shop"]
    monkeypatch.setenv("GSTACK_PROJECT_SLUG", "../pinned one")
    assert slugs(project.root) == ["..pinnedone"]


def test_a_cached_name_of_a_subfolder_is_stale(project):
    repository(project, remote="git@host:Acme/store.git")
    inner = project.write("site/x", "").parent
    cache(project, inner, "site")
    assert slugs(inner)[0] == "Acme-store"


def test_a_cached_name_of_an_ancestor_without_a_remote_is_stale(project):
    repository(project)
    inner = repository(project, "apps/web", "git@host:Acme/web.git")
    cache(project, inner, "shop")
    assert slugs(inner)[0] == "Acme-web"


def test_the_outermost_remote_wins(project):
    repository(project, remote="git@host:Acme/store.git")
    assert slugs(repository(project, "vendor/lib", "git@host:Other/lib.git"))[0] == "Acme-store"


def test_worktrees_share_a_slug_but_not_a_branch(project):
    repository(project, remote="git@host:Acme/store.git")
    project.git("commit", "-q", "--allow-empty", "-m", "Start")
    tree = project.root.parent / "elsewhere"
    project.git("worktree", "add", "-q", "-b", "feat/cart", str(tree))
    assert (slugs(tree)[0], current_branch(tree)) == ("Acme-store", "feat/cart")


def test_without_a_remote_a_marker_beats_a_readme_which_beats_the_folder(project):
    inner = project.write("mid/My App/x", "").parent
    assert slugs(inner)[0] == "MyApp"
    project.write("README.md", "")
    assert slugs(inner)[0] == "shop"
    project.write("mid/My App/package.json", "{}")
    project.write("mid/go.mod", "")
    assert slugs(inner)[0] == "mid"


def test_a_name_with_no_usable_character_is_unknown(project):
    assert slugs(project.write("日本/x", "").parent) == ["unknown"]


def test_branches_in_file_names():
    assert list(map(file_safe, ["feat/cart #2", ""])) == ["feat-cart2", "unknown"]


def test_every_folder_is_read_but_only_the_current_one_is_written(project):
    repository(project, remote="git@host:Acme/store.git")
    old, new = Gstack(project), Gstack(project, "Acme-store")
    old.run("qa", ago(90))
    new.run("ship", ago(30))
    assert [entry["skill"] for entry in project.json("timeline")["entries"]] == ["ship", "qa"]
    project.run("learnings", "add", "a", "b")
    assert (len(new.rows("learnings.jsonl")), old.rows("learnings.jsonl")) == (1, [])
    assert not (project.home / ".gstack/slug-cache").exists()


def test_settings_pin_the_slug_or_leave_gstack_alone(project):
    Gstack(project, "pinned").run("qa", ago(90))
    project.write(".claude/cockpit.toml", '[timeline]\nslug = "pinned"')
    assert project.json("timeline")["total"] == 0, "a repository must not reach another project's history"
    project.configure('[timeline]\nslug = "pinned"')
    assert project.json("timeline")["total"] == 1
    project.write(".claude/cockpit.toml", '[paths]\ntimeline = "history"')
    assert project.json("timeline") == {"entries": [], "total": 0, "folders": ["history"]}


def test_gstack_home_moves_the_root(project):
    project.run("learnings", "add", "a", "b", env={"GSTACK_HOME": str(project.home / "moved")})
    assert (project.home / "moved/projects/shop/learnings.jsonl").is_file()
    assert not (project.home / ".gstack").exists()
