import json
import os
import sys

import pytest

from cockpit.agents.claude.eval_cases import trusted_cases
from cockpit.agents.llm.caller import Caller
from cockpit.features.evals import experiments
from cockpit.features.evals.improve import Allowed, ProposedEdit
from cockpit.features.evals.instructions import instructions_of
from cockpit.features.evals.measure import CaseRun, Measurement
from support.evals import add_case, furnish_evals, trust_cases
from support.pilot import driving


def test_a_repositorys_cases_wait_for_trust_and_again_after_a_change(project):
    add_case(project, "a")
    assert "cockpit trust" in project.run("evals", "run", "--yes", code=1).output
    assert "evals/a" in project.run("trust", code=1).output
    trust_cases(project)
    assert [case.prompt for case in trusted_cases(project.workspace, "project")] == ["Total of order a?"]
    add_case(project, "a", "type: regex\npattern: EUR")
    assert "cockpit trust" in project.run("evals", "run", "--yes", code=1).output


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("prompt.md", "---\nenv: {A: b}\n---\nGo", "sets env"),
        ("prompt.md", "---\nmax_turns: 2\nGo", "not closed"),
        ("prompt.md", "---\na: [\n---\nGo", "not valid YAML"),
        ("prompt.md", "", "needs a prompt"),
        ("graders/check.md", "---\ntype: shell\n---\n", "must be among"),
        ("graders/check.md", "---\ntype: regex\nweight: 0\n---\n", "above 0"),
        ("graders/check.md", "---\ntype: json_schema\n---\n{type: 3}", "not a JSON Schema"),
        ("graders/check.md", "---\ntype: canonical\nfile: ../secret\n---\n", "lie in the workspace"),
    ],
)
def test_a_bad_case_names_its_file_and_the_cause(project, name, text, cause):
    add_case(project, "a")
    path = project.write(f"evals/a/{name}", text)
    said = project.run("evals", "run", "--yes", code=1).output
    assert cause in said and path.name in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_case_saved_on_windows_is_the_same_case(project, encoding):
    furnish_evals(project, 1)
    clean = trusted_cases(project.workspace, "project")
    for name in ("evals/n0/prompt.md", "evals/n0/graders/check.md"):
        project.write(name, project.read(name).replace("\n", "\r\n").encode(encoding))
    assert trusted_cases(project.workspace, "project") == clean


def test_a_skill_that_is_gone_is_named(project):
    add_case(project, "a", suite="skills/gone/")
    trust_cases(project)
    assert "SKILL.md" in project.run("evals", "run", "--skill", "gone", "--yes", code=1).output


async def test_one_key_or_command_turns_an_exchange_into_a_case(project):
    project.session(threads=[project.thread(1000)])
    project.run("evals", "add", 32, "--expect", "It asks first.")
    async with driving(project.workspace) as app:
        await app.choose("case")
        await app.sees("Which exchange went wrong?")
        await app.press("enter")
        await app.sees("What would a good answer")
        await app.type("Wait")
        await app.press("enter")
        await app.hears("The case is in evals/sessions/32/")
    cases = trusted_cases(project.workspace, "sessions/32")
    assert {(c.prompt, c.graders[0]["criteria"]) for c in cases} == {
        *(("Please start", "It asks first."), ("Please start", "Wait"))
    }


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_revision_is_read_through_its_own_links_and_imports(project):
    project.write("AGENTS.md", "Be brief. @style.md\n")
    project.write("style.md", "Name the currency.\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        project.git(*step)
    before = instructions_of(project.workspace, "project")
    assert instructions_of(project.workspace, "project", "HEAD") == before
    project.write("AGENTS.md", "Be brief.\n")
    assert (
        instructions_of(project.workspace, "project", "HEAD")
        == before
        != instructions_of(project.workspace, "project")
    )


def test_a_later_night_neither_repeats_itself_nor_takes_the_undo_away(project, monkeypatch):
    furnish_evals(project, 12)
    edits, before = ["Name the currency.", "Smile."], project.read("CLAUDE.md")

    def measure(cases, given, *_):
        return Measurement(
            [CaseRun(c.name, 0.9 * ("currency" in given["CLAUDE.md"])) for c in cases] * 3, 0.01
        )

    monkeypatch.setattr(experiments, "with_claude", lambda *_: measure)
    monkeypatch.setattr(experiments, "model_proposer", lambda _: lambda _: ProposedEdit(edits.pop(0)))

    def night():
        caller = Caller(project.workspace, "job", unattended=True)
        return experiments.improve(caller, "CLAUDE.md", Allowed(5, 1, 9, 999), str, str).has_won

    assert night()
    with pytest.raises(IndexError), monkeypatch.context() as patched:
        patched.setattr(experiments, "model_proposer", lambda _: lambda _: [].pop())
        experiments.improve(Caller(project.workspace, "test"), "CLAUDE.md", Allowed(5, 1, 9, 999), str, str)
    project.run("evals", "apply", "CLAUDE.md")
    assert "Name the currency." in project.read("CLAUDE.md")
    assert (night(), night(), edits) == (False, False, [])
    project.run("evals", "apply", "CLAUDE.md", "--undo")
    assert project.read("CLAUDE.md") == before


def test_a_case_that_cannot_run_costs_only_itself(project, monkeypatch):
    fired = {"type": "tool_used", "name": "fired", "tool": "Skill", "min": 1}
    right = {"type": "regex", "name": "right", "pattern": "Second"}
    cases = {
        "both": {"graders": [fired, right]},
        "firing": {"graders": [fired]},
        "odd": {"graders": [right], "plugins": ["x"]},
        "shell": {"graders": [right], "allowed_tools": ["Bash"]},
    }
    for name, case in cases.items():
        project.write(f"evals/{name}/case.yaml", json.dumps(case | {"execution": {"prompt": "How?"}}))
    project.configure('[evals]\ntools = ["Bash"]')
    monkeypatch.setattr("platform.system", lambda: "Windows")
    trust_cases(project)
    told = []
    (case,) = trusted_cases(project.workspace, "project", told.append)
    assert (case.name, case.graders) == ("both", [right])
    assert [
        cause in line for cause, line in zip(("fires", "fires", "plugins", "WSL"), told, strict=True)
    ] == [True] * 4


def test_an_old_claude_is_named(project):
    furnish_evals(project, 1)
    old = [sys.executable, "-c", "print('2.1.268 (Claude Code)')"]
    project.configure(f"[launch]\nclaude = {json.dumps(old)}")
    assert "2.1.269 or later, and this is 2.1.268" in project.run("evals", "run", "--yes", code=1).output
