"""A damaged state file or a typo in the config is named, and Cockpit takes the safe side meanwhile."""

import shutil
import time

import pytest

from cockpit.core.requests import queue
from support.project import ago
from support.rows import filed, said


def cut(project, name):
    path = next((project.home / "cockpit").rglob(name))
    whole = path.read_bytes()
    path.write_bytes(whole[:-5])
    return path, whole


def problems(project):
    return " ".join(problem["path"] for problem in project.json("status")["problems"])


def test_forgotten_words_stay_away_while_their_list_is_damaged(project):
    chain, other = filed(project), filed(project, "40")
    chain.exchange("The safe code is quokka", "Noted.")
    other.exchange("About the mugs", "Yes.")
    project.run("forget", chain.id, "--yes")
    path, whole = cut(project, "forgotten.json")
    shutil.rmtree(project.home / "cockpit/cache")
    chain.now = ago(-5)
    chain.exchange("Go on", "Going on.")
    found = project.run("recall", "safe code")
    assert "quokka" not in found.stdout and "forgotten.json" in found.stderr
    assert said(project, chain) == ["Go on", "Going on."]
    assert "forgotten.json" in project.run("forget", other.id, "--yes", code=1).stderr

    path.write_bytes(whole)
    assert (said(project, chain), said(project, other)) == (
        ["Go on", "Going on."],
        ["About the mugs", "Yes."],
    )
    assert problems(project) == ""


def test_no_bill_is_made_from_a_damaged_list_of_workspaces(project):
    project.run("workspaces", "add", project.root)
    path, whole = cut(project, "workspaces.json")
    for command in (("usage", "-A", "--csv"), ("workspaces", "add", project.home)):
        refused = project.run(*command, code=1)
        assert (refused.stdout, refused.stderr.count("workspaces.json")) == ("", 1)
    assert path.read_bytes() == whole[:-5]


def test_damaged_replies_are_named_until_the_user_deals_with_them(project):
    project.session()
    queue.keep(project.workspace, "32", "", "Keep the old table", time.time(), "it was closed")
    path, _ = cut(project, "queue.json")
    assert "queue.json" in project.run("reply").stderr
    assert project.run("status").stderr.count("queue.json") == 1

    queue.keep(project.workspace, "32", "", "Another", time.time(), "it was closed")
    (aside,) = path.parent.glob("*.damaged-*")
    assert b"Keep the old table" in aside.read_bytes()
    assert problems(project).endswith(aside.name)
    assert not project.json("status", "--root", project.home)["problems"]
    aside.unlink()
    assert problems(project) == ""


def test_the_doctor_names_a_damaged_file_that_nothing_has_opened(project):
    path = project.workspace.state / "eval-scores.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 1, "a')
    assert "eval-scores.json: it is damaged" in project.run("doctor").stdout


@pytest.mark.parametrize(
    "text",
    [
        "[threads]\nkeep = false\n[requests]\nanswering = false\n[user]\nname = Robin",
        "[threads]\nkeep = False\n[requests]\nanswering = no",
        '[threads]\nkeep = "false"\n[requests]\nanswering = 0',
        "[threads\nkeep = false\nrequests]\nanswering = false",
        "[thread]\nkeep = false\n[requests]\nanswerign = false",
        "[threads]\nkep = false\n[requests]\nanswering: false",
        "[threads]\nkeep = false\n[requests]\nanswering = false\n[threads]\nkeep = true",
        "[threads]\nkeep = false\n[requests]\nanswering = false\n\0",
    ],
    ids=range(8),
)
@pytest.mark.parametrize("whose", ["the user's", "the workspace's"])
def test_no_typo_turns_a_safeguard_back_on(project, text, whose):
    if whose == "the user's":
        project.configure(text)
    else:
        project.write(".claude/cockpit.toml", text)
    workspace = project.workspace
    assert (workspace.config.keep, workspace.config.answering) == (False, False)
    assert workspace.problems


def test_a_typo_costs_only_its_own_table(project):
    project.configure('[launch]\nmodel = "opus"\nargs = [\n"-a",\n-b,\n]\n[fanout]\nbudget = 7')
    config, (problem,) = project.workspace.config, project.workspace.problems
    assert (config.args, config.fanout_budget, problem.line) == ((), 7, 7)
    assert (config.keep, config.answering, config.fanout_mode) == (True, True, "soft")
