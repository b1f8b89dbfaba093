"""From inside a thread, no command shows another client's words."""

import json
import shlex
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from cockpit.cli.main import cockpit
from support.project import Project, ago

WORD = "Northgate"
REACHING = """
    recall takeover --transcripts --root {root}; recall takeover -A; recall takeover --session clinic/32
    status -A; -A status; status --root {root}; brief -A; triage -A; requests -A; restore -A --print
    bank-diff clinic/32; catch-up clinic/32; heartbeat --root {root}; resume clinic/32 --print --agent codex
    thread {thread} --conversation; thread {path} --conversation; usage -A; usage --root {root}
    calibration extract {thread}; calibration extract {path}; calibration --all; calibration --history 1
    calibration export; calibration mute 1; learnings --root {root}; timeline --root {root}
    memory insights --with clinic --plain; workspaces
"""


@pytest.fixture
def clinic(project):
    other = Project(project.root.parent / "clinic", project.home)
    thread = other.thread()
    thread.prompt(ago(5), f"The {WORD} takeover")
    thread.reply(ago(4), f"{WORD} it is.")
    other.session(
        name=WORD, threads=[thread], pending=f"- [ ] Ring {WORD}", banks=[(ago(90), f"{WORD} agreed.")]
    )
    project.session()
    for one in (project, other):
        project.run("workspaces", "add", one.root)
    project.run("calibration", "add", "--here", "--content", f"Hide {WORD}.", "--root", other.root)
    project.run("learnings", "add", "deal", f"{WORD} is secret", "--root", other.root)
    other.names = {"root": other.root.as_posix(), "thread": thread.id, "path": thread.path.as_posix()}
    return other


def test_no_command_reaches_another_client(project, clinic):
    own, reached = project.thread(1000), {}
    lines = [line.strip() for line in REACHING.replace("\n", ";").split(";") if line.strip()]
    for who, env in (("thread", {"CLAUDE_CODE_SESSION_ID": own.id}), ("person", {})):
        quoted = {name: shlex.quote(value) for name, value in clinic.names.items()}
        said = {
            line: CliRunner().invoke(cockpit, shlex.split(line.format(**quoted)), env=env) for line in lines
        }
        assert [line for line in lines if said[line].exit_code == 2] == []
        reached[who] = [line for line in lines if WORD in said[line].output or "clinic" in said[line].stdout]
    assert reached["thread"] == []
    assert len(reached["person"]) > 20


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
def test_a_thread_keeps_its_workspace_whatever_its_folder_and_variables(
    project, clinic, monkeypatch, variable
):
    env = {variable: project.thread(1000).id, "COCKPIT_ROOT": str(clinic.root), "COCKPIT_SESSION": "32"}
    monkeypatch.chdir(clinic.root)
    assert [row["name"] for row in project.json("status", env=env)["sessions"]] == ["Targeting"]
    assert "belongs to no session" in project.run("bank", "--note", "Done.", env=env, code=1).output


def test_a_hook_does_not_take_an_inherited_root(project, clinic):
    env = {"COCKPIT_ROOT": str(clinic.root), "COCKPIT_SESSION": "32"}
    thread = project.thread(1000)
    assert WORD not in json.dumps(project.hook("SessionStart", thread, source="startup", env=env))
    assert [row["thread"] for row in project.json("status")["unfiled"]] == [thread.id]


def test_an_mcp_server_that_starts_in_one_workspace_serves_no_other(project, clinic):
    pytest.importorskip("mcp")
    assert "only its own" in project.run("mcp", "--root", clinic.root, code=1).output


def test_a_server_that_codex_starts_in_a_plain_folder_serves_no_workspace(project, clinic, monkeypatch):
    pytest.importorskip("mcp")
    monkeypatch.chdir(project.home)
    monkeypatch.setattr("psutil.Process.parents", lambda _: [SimpleNamespace(name=lambda: "codex")])
    assert "only its own" in CliRunner().invoke(cockpit, ["mcp", "--root", str(clinic.root)]).output


@pytest.mark.parametrize("vault", ["clients/acme", "."])
def test_the_notes_of_a_workspace_inside_another_are_its_own(project, vault):
    project.write(f"{vault}/.obsidian/app.json", "{}")
    project.write("clients/acme/memory/working-context/session-1-deal.md", f"# The {WORD} takeover")
    project.write("clients/acme/deal.md", f"The {WORD} takeover")
    project.write("memory/own.md", "Our takeover")
    assert [hit["path"] for hit in project.json("recall", "takeover")["results"]] == ["memory/own.md"]
