"""Finding the folder in which gstack keeps a project."""

import json
import re
from hashlib import sha256

import pytest

from cockpit.base.workspace.git import current_branch
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.timeline.fields import file_safe
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.slug import long_remote_slug, remote_slug
from cockpit.core.timeline.slug import slugs as gstack_slugs
from support.gstack import Gstack, need_git
from support.project import ago


def slugs(folder):
    return TimelineFolders(open_workspace(str(folder))).slugs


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
    assert gstack_slugs(inner, project.home / ".gstack")[0] == "Acme-store"


def test_a_cached_name_of_an_ancestor_without_a_remote_is_stale(project):
    repository(project)
    inner = repository(project, "apps/web", "git@host:Acme/web.git")
    cache(project, inner, "shop")
    assert slugs(inner)[0] == "Acme-web"


def test_the_outermost_remote_wins(project):
    repository(project, remote="git@host:Acme/store.git")
    inner = repository(project, "vendor/lib", "git@host:Other/lib.git")
    assert gstack_slugs(inner, project.home / ".gstack")[0] == "Acme-store"
    assert slugs(inner)[0] == "Other-lib"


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


def test_a_versioned_entry_names_the_folder_and_what_the_first_release_saved_is_found(project):
    repository(project, remote="git@host:Acme/store.git")
    cache(project, project.root, "by-folder")
    cache(project, project.root / ".git", "v2:Acme-shop")
    misnamed = project.home / ".gstack/projects/v2Acme-shop"
    misnamed.mkdir(parents=True)
    saved = {
        "key": "rounding",
        "type": "pitfall",
        "insight": "Round once",
        "confidence": 8,
        "ts": "2026-01-01T00:00:00Z",
    }
    (misnamed / "learnings.jsonl").write_text(json.dumps(saved) + "\n")
    assert TimelineFolders(project.workspace).home == project.home / ".gstack/projects/Acme-shop"
    assert "Round once" in project.run("learnings").stdout


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("git@GitLab.test:group/product/repo.git", "gitlab.test/group/product/repo"),
        ("https://me:word@gitlab.test:8443/group/product/repo/", "gitlab.test/group/product/repo"),
        ("git@ssh.dev.azure.com:v3/org/product/repo", "dev.azure.com/org/product/repo"),
        (
            "https://org.visualstudio.com/DefaultCollection/product/_git/repo",
            "dev.azure.com/org/product/repo",
        ),
        ("https://bitbucket.test/scm/product/repo.git", None),
        ("git@host:product/repo.git", None),
        ("file:///srv/git/product/repo", None),
        ("C:/git/a/product/repo", None),
    ],
)
def test_a_hosted_remote_of_three_parts_gets_a_digest(url, identity):
    assert long_remote_slug(url) == (
        f"product-repo-{sha256(identity.encode()).hexdigest()[:16]}" if identity else ""
    )


def test_the_digest_is_left_off_while_only_the_short_folder_exists(project):
    repository(project, remote="git@host:group/product/repo.git")
    assert re.fullmatch("product-repo-[0-9a-f]{16}", slugs(project.root)[0])
    (project.home / ".gstack/projects/product-repo").mkdir(parents=True)
    assert slugs(project.root)[0] == "product-repo"


def test_a_marker_counts_only_at_the_top_of_a_repository(project):
    repository(project, remote="git@host:Acme/store.git")
    inner = repository(project, "apps/web", "git@host:Acme/web.git")
    project.write("apps/.gstack-project", "")
    assert gstack_slugs(inner, project.home / ".gstack")[0] == "Acme-store"
    project.write("apps/web/.gstack-project", "")
    assert gstack_slugs(inner, project.home / ".gstack")[:2] == ["Acme-web", "Acme-store"]


def test_a_name_in_claude_codes_settings_counts_in_the_app_too(project):
    project.write(".claude/settings.local.json", json.dumps({"env": {"GSTACK_PROJECT_SLUG": "pinned"}}))
    assert slugs(project.root) == ["pinned", "shop"]


def test_the_state_root_is_gstacks_and_the_earlier_one_is_still_read(project, monkeypatch):
    usual, plugin = project.home / ".gstack/projects/shop", project.claude / "plugins/data/gstack-tools"
    usual.mkdir(parents=True)
    (plugin / "slug-cache").mkdir(parents=True)
    assert TimelineFolders(project.workspace).folders == [plugin / "projects/shop", usual]
    for name in ("GSTACK_STATE_DIR", "GSTACK_HOME", "GSTACK_STATE_ROOT"):
        monkeypatch.setenv(name, str(project.home / name))
        assert TimelineFolders(project.workspace).home == project.home / name / "projects/shop"
