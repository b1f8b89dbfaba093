"""Several workspaces in one report, and notes that stay out of a repository."""

import shutil

import pytest

from support.project import Project
from support.repository import committed


@pytest.fixture
def ads(project, monkeypatch):
    other = Project(project.root.parent / "ads", project.home)
    for one in (project, other):
        one.session(name=f"Work of {one.root.name}", pending=f"- [ ] Postage for {one.root.name}")
        one.run("workspaces", "add", one.root)
        one.run("bank", f"{one.root.name}/32", "--note", f"Postage of {one.root.name}.")
    monkeypatch.chdir(project.home)
    return other


@pytest.mark.parametrize(
    ("command", "key"), [(["status"], "sessions"), (["triage"], "items"), (["recall", "postage"], "results")]
)
def test_each_record_names_its_workspace_and_a_missing_one_marks_only_itself(project, ads, command, key):
    assert {record["workspace"] for record in project.json(*command, "-A")[key]} == {"shop", "ads"}
    shutil.rmtree(project.root)
    report = project.json(*command, "--all-workspaces")
    assert {record["workspace"] for record in report[key]} == {"ads"}
    assert [problem["workspace"] for problem in report["problems"]] == ["shop"]


def test_the_other_reports_cover_all_too(project, ads):
    for one in (project, ads):
        thread = one.thread(1000)
        one.session(threads=[thread], pending="- [ ] Sign it (waiting on me)")
        thread.ask(thread.path.stat().st_mtime, "Bash", {"command": "make"})
        thread.register(thread.path.stat().st_mtime, "waiting")
    for command, key in (("requests", "requests"), ("brief", "needs_you")):
        assert {record["workspace"] for record in project.json(command, "-A")[key]} == {"shop", "ads"}
    thread.register(0, "idle", pid=2**22 + 1)
    assert [one["workspace"] for one in project.json("restore", "-A", "--print")["launches"]] == ["ads"]


def test_a_name_and_a_number_name_a_session_from_anywhere(project, ads):
    assert project.json("resume", "ads/32", "--print")["cwd"] == str(ads.root)
    assert "Postage of shop" not in ads.read("memory/working-context/session-32-work.md")
    assert "Those listed are: shop, ads" in project.run("resume", "tea/32", code=1).output


def test_the_list_keeps_names_apart_and_offers_projects_with_threads(project, ads):
    twin = project.home / "ads"
    twin.mkdir()
    project.thread(1000, cwd=twin)
    assert project.json("workspaces", "list")["others"] == [str(twin)]
    assert project.json("workspaces", "add", twin)["name"] == "ads-2"
    project.run("workspaces", "remove", "ads")
    assert [one["name"] for one in project.json("workspaces")["workspaces"]] == ["shop", "ads-2"]


def test_each_keeps_its_own_config_and_trust_and_a_thread_searches_only_its_own(project, ads):
    ads.write(".claude/cockpit.toml", '[launch]\nclaude = ["theirs"]\n[fanout]\nbudget = 3\n')
    assert [one["workspace"] for one in project.json("status", "-A")["problems"]] == ["ads"]
    assert project.json("resume", "ads/32", "--print")["argv"][0] == "claude"
    assert "only its own" in project.run("recall", "postage", "-A", thread=project.thread(), code=1).output


def test_private_notes_leave_git_status_clean_and_make_no_gstack_folder(project):
    project.git("init", "-q")
    project.run("init", "--private")
    thread = project.thread(1000)
    number = project.json("adopt", thread.id, project.json("new", "Cart")["id"])["id"]
    project.run("install", "--yes")
    project.hook(
        "PostToolUse", thread, tool_name="Agent", tool_input={"description": "Look"}, tool_use_id="t"
    )
    project.run("wrap-up", number, "--note", "Capped.", thread=thread)
    project.run("triage", "add", "Ring the client")
    project.run("checkpoint", "save", "Cart", "--summary", "Half done.")
    assert project.git("status", "--porcelain", "-uall") == ""
    assert project.status(number)["banks"] == 1 and project.json("timeline")["entries"]
    assert not (project.home / ".gstack").exists()
    assert (
        f"Your private notes: {project.workspace.private.as_posix()}"
        in project.run("uninstall", "--yes").output
    )


def test_private_notes_follow_a_move_but_a_copy_shares_no_session(project, monkeypatch):
    committed(project)
    project.run("init", "--private")
    project.run("new", "Secret")
    monkeypatch.chdir(project.home)

    def names(root):
        return [row["name"] for row in project.json("status", "--root", root)["sessions"]]

    assert names(shutil.copytree(project.root, project.home / "shop")) == ["Targeting"]
    assert names(project.root.rename(project.home / "moved")) == ["Targeting", "Secret"]


def test_what_the_first_release_wrote_for_gstack_is_still_read(project):
    log = project.home / ".gstack/projects/shop/learnings.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text('{"key": "round-once", "type": "pattern", "insight": "Round last.", "confidence": 8}\n')
    assert [item["key"] for item in project.json("learnings")["items"]] == ["round-once"]


def test_a_named_session_is_its_own_workspaces_also_among_all(project, ads):
    hits = project.json("recall", "postage", "-A", "--session", "ads/32")["results"]
    assert {hit["workspace"] for hit in hits} == {"ads"}


def test_a_folder_inside_a_workspace_adds_that_workspace(project, ads):
    assert project.json("workspaces", "add", ads.root / "memory") == {"name": "ads", "path": str(ads.root)}
