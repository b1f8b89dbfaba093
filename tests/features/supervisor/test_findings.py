"""Every feature's findings are followed and dismissed in the same way."""

import pytest

from cockpit.core.sessions.folder import read_sessions
from support.project import ago


def found(project, kind):
    return [one for one in project.json("supervise")["findings"] if one["kind"] == kind]


def past_its_cap(project):
    thread = project.thread(9000)
    for minutes in range(60, 0, -4):
        thread.prompt(ago(minutes), "Go on")
    project.session(threads=[thread], header="budget_hours: 0.2\n")
    (finding,) = found(project, "stop-loss")
    return finding


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        (("--remedy", "raise", "--answer", "40"), lambda session: session.budget_hours == 40),
        (("--remedy", "park"), lambda session: session.is_parked(ago(0))),
        (("--remedy", "end"), lambda session: session.ended),
    ],
)
def test_the_command_line_follows_each_remedy_of_a_cap(project, options, holds):
    finding = past_its_cap(project)
    assert finding["remedies"] == ["end", "raise", "park"]
    project.run("supervise", "--follow", finding["id"], *options)
    assert holds(read_sessions(project.workspace)[0])
    assert not found(project, "stop-loss")


@pytest.mark.parametrize("options", [(), ("--remedy", "other"), ("--remedy", "raise", "--answer", "lots")])
def test_an_unclear_remedy_changes_nothing(project, options):
    finding = past_its_cap(project)
    project.run("supervise", "--follow", finding["id"], *options, code=1)
    assert found(project, "stop-loss") == [finding]


def test_a_grown_memory_is_accepted_only_with_a_yes(project):
    project.write("CLAUDE.md", "Be brief.\n")
    project.run("memory", "budget", "--accept")
    project.write("CLAUDE.md", "Be brief.\n" * 50)
    (finding,) = found(project, "memory-growth")
    project.run("supervise", "--follow", finding["id"], code=1)
    assert project.json("memory", "budget")["over"]
    project.run("supervise", "--follow", finding["id"], "--yes")
    assert not project.json("memory", "budget")["over"]


def test_a_fault_in_the_memory_stays_dismissed_when_its_line_moves(project):
    project.write("CLAUDE.md", "See [one](one.md).\nSee [two](two.md).\n")
    first, second = project.json("memory", "lint", code=1)["findings"]
    project.run("supervise", "--dismiss", first["id"])
    project.write("CLAUDE.md", "# Shop\nSee [one](one.md).\nSee [two](two.md).\n")
    assert [one["id"] for one in project.json("memory", "lint", code=1)["findings"]] == [second["id"]]
