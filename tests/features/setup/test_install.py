"""`cockpit install` and `uninstall`."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from support.shared import DATA, needs_data

LOCAL = ".claude/settings.local.json"
PUBLIC = sorted((DATA / "settings").rglob("*.json")) or [DATA]
OWN_LINE = {"statusLine": {"type": "command", "command": "echo 'it'\"s\" | cat", "padding": 0}}


def round_trip(project, data):
    path = project.write(LOCAL, data)
    project.run("install", "--yes")
    installed = path.read_bytes()
    assert installed != data
    assert project.json("install", "--yes")["changed"] == []
    project.run("uninstall", "--yes")
    assert path.read_bytes() == data
    assert [entry.name for entry in path.parent.iterdir()] == [path.name]
    return installed


@needs_data
@pytest.mark.parametrize("sample", PUBLIC, ids=lambda path: path.parents[1].name + path.stem[8:])
def test_public_settings_come_back_byte_for_byte_even_without_the_backup(project, sample):
    data = sample.read_bytes()
    before, after = json.loads(data), json.loads(round_trip(project, data))
    for event, groups in before.pop("hooks", {}).items():
        assert after["hooks"][event][: len(groups)] == groups
    assert all(after[key] == value for key, value in before.items() if key != "statusLine")
    project.run("install", "--yes")
    shutil.rmtree(project.home / "cockpit/state/backups")
    project.run("uninstall", "--yes")
    assert json.loads(project.read(LOCAL)).get("statusLine") == before.get("statusLine")


@pytest.mark.parametrize(
    "data",
    [
        b"{ }",
        b"",
        b'{"hooks": {"Stop": [ ]}}',
        json.dumps(OWN_LINE | {"note": "é"}, indent=4, ensure_ascii=False)
        .replace("\n", "\r\n")
        .encode("utf-8-sig"),
        json.dumps(OWN_LINE).encode("utf-16"),
    ],
    ids=len,
)
def test_odd_settings_come_back_byte_for_byte(project, data):
    round_trip(project, data)


def test_changes_made_after_the_install_survive_the_uninstall(project):
    project.write(LOCAL, json.dumps(OWN_LINE))
    project.run("install", "--yes")
    settings = json.loads(project.read(LOCAL))
    slow = [event for event, (group,) in settings["hooks"].items() if group["hooks"][0]["timeout"] > 10]
    assert set(slow) <= {"PermissionRequest", "PreToolUse", "Stop"}
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "mine"})
    project.write(LOCAL, json.dumps(settings | {"model": "opus"}))
    project.run("uninstall", "--yes")
    hooks = {"Stop": [{"hooks": [{"command": "mine"}]}]}
    assert json.loads(project.read(LOCAL)) == OWN_LINE | {"hooks": hooks, "model": "opus"}


def test_it_shows_the_change_asks_and_backs_up(project):
    project.write(LOCAL, "{}")
    result = project.run("install", code=1)
    assert ('+  "statusLine"' in result.stdout, "--yes" in result.stderr, project.read(LOCAL)) == (
        True,
        True,
        "{}",
    )
    assert Path(project.json("install", "--yes")["backup"]).read_text() == "{}"


def test_a_file_that_install_made_is_removed_again(project):
    project.run("install", "--user", "--yes")
    assert (project.claude / "skills/bank/SKILL.md").exists()
    project.run("install", "--yes")
    assert "hooks" not in json.loads(project.read(LOCAL))
    project.run("uninstall", "--user", "--yes")
    assert [entry.name for entry in project.claude.iterdir()] == ["sessions"]


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": null}', '{"statusLine": "x"}'])
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_invalid_settings_are_refused_untouched(project, command, text):
    project.write(LOCAL, text)
    assert "settings.local.json" in project.run(command, "--yes", code=1).stderr
    assert (project.read(LOCAL), (project.root / ".claude/skills").exists()) == (text, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks")
def test_a_link_stays_a_link(project):
    target, link = project.write("dotfiles/claude.json", "{}\n"), project.claude / "settings.json"
    link.symlink_to(target)
    project.run("install", "--user", "--yes")
    assert (link.is_symlink(), "hooks" in target.read_text()) == (True, True)
    project.run("uninstall", "--user", "--yes")
    assert (link.is_symlink(), target.read_text()) == (True, "{}\n")


def test_the_users_own_skills_and_hooks_keep_their_jobs(project):
    project.session()
    project.write(".claude/skills/bank/SKILL.md", "Mine")
    own = {"matcher": "Write|Edit", "hooks": [{"command": "bash .claude/session-thread-register.sh"}]}
    project.write(LOCAL, json.dumps({"hooks": {"PostToolUse": [own]}}))
    project.run("install", "--yes")
    assert "Edit" not in json.loads(project.read(LOCAL))["hooks"]["PostToolUse"][1]["matcher"]
    skills = project.root / ".claude/skills"
    assert ((skills / "wrap-up").exists(), (skills / "resume").exists()) == (True, False)
    project.run("install", "--yes", "--resume")
    assert (skills / "resume/SKILL.md").exists()

    argv = project.json("resume", "32", "--print")["argv"]
    assert argv[1] == "/cockpit:resume 32"
    assert json.loads(Path(argv[argv.index("--plugin-dir") + 1], "hooks/hooks.json").read_text()) == {
        "hooks": {}
    }
    project.run("uninstall", "--yes")
    assert [path.read_text() for path in skills.glob("*/*")] == ["Mine"]
