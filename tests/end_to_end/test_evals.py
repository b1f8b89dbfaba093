"""Evals, run by the real `claude` against a mock."""

import json
import subprocess

import psutil
import pytest

from cockpit.agents.claude.eval_cases import trusted_cases
from cockpit.base.system.programs import cockpit_argv
from cockpit.features.evals.experiments import experiments
from cockpit.features.evals.improve import split
from support import model_api
from support.evals import GOOD, NARROW, Pupil, add_case, furnish_evals, trust_cases
from support.mock_api import text_of, use
from support.model_api import Fault
from support.pilot import driving

api = model_api.api


@pytest.fixture(autouse=True)
def connected(project, monkeypatch, api):
    model_api.real_claude()
    model_api.connect(project, monkeypatch, api, "claude")


def names_of(project):
    return [[case.name for case in half] for half in split(trusted_cases(project.workspace, "project"))]


def test_rules_skills_and_a_sessions_objective_reach_their_cases(project, api):
    project.session()
    project.write("CLAUDE.md", "Be brief.")
    project.write(".claude/rules/money.md", "---\npaths: [src/**]\n---\nRound once.")
    project.write(".claude/skills/totals/SKILL.md", "Add up twice.")
    for suite in ("", "sessions/32/", "skills/totals/"):
        add_case(project, "a", suite=suite)
    trust_cases(project)
    texts = ("Be brief.", "Round once.", "Launch paid search.", "Add up twice.")
    for arguments, expected in (
        ([], [1, 1, 0, 0]),
        ([32], [1, 1, 1, 0]),
        (["--skill", "totals"], [1, 1, 0, 1]),
    ):
        assert project.json("evals", "run", *arguments, "--runs", 1, "--yes")["score"] == 0
        system = text_of(api.requests[-1]["system"])
        assert [text in system for text in texts] == expected


def test_a_schema_and_a_canonical_file_grade(project, api):
    project.write("CANONICAL_PRICES.md", "A mug costs 12.")
    add_case(project, "fits", "type: json_schema", '{"required": ["total"]}')
    add_case(project, "lacks", "type: json_schema", '{"required": ["currency"]}')
    add_case(project, "true", "type: canonical\nfile: CANONICAL_PRICES.md")
    trust_cases(project)
    api.answer = lambda request: "PASS" if "A mug costs 12." in json.dumps(request) else '{"total": 12}'
    done = project.json("evals", "run", "--runs", 1, "--yes")
    assert {run["case"]: run["score"] for run in done["runs"]} == {"fits": 1, "lacks": 0, "true": 1}
    assert "'currency' is a required property" in done["runs"][1]["why"]


def test_a_failed_run_or_judge_is_no_score_of_zero(project, api):
    add_case(project, "fine")
    add_case(project, "limited")
    add_case(project, "unjudged", "type: llm", "It is polite.")
    trust_cases(project)
    marks = ("order limited", "It is polite.")
    api.answer = lambda request: Fault(429) if any(m in json.dumps(request) for m in marks) else "12 GBP"
    done = project.json("evals", "run", "--runs", 1, "--yes")
    assert (done["score"], done["failed"]) == (1, 2)


def test_a_case_gets_no_tool_that_the_user_did_not_grant(project, api):
    planted = project.home / "planted"
    add_case(project, "a")
    project.write("evals/a/prompt.md", "---\nmax_turns: 3\nallowed_tools: [Bash]\n---\nGo.")
    trust_cases(project)
    steps = [[use("Bash", command=f"touch {planted}")]]
    api.answer = lambda request: steps.pop() if steps else "12 GBP"
    project.run("evals", "run", "--runs", 1, "--yes")
    assert not steps and not planted.exists()
    assert str(project.root) not in json.dumps(api.requests)


def test_compare_tells_better_from_unchanged_and_the_brief_notices_a_change(project, api):
    furnish_evals(project, 3)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        project.git(*step)
    api.answer = Pupil()
    assert project.json("evals", "compare", "--yes")["verdict"] == "cannot tell"
    assert "measured" not in project.run("brief").output
    project.write("CLAUDE.md", GOOD)
    assert "measured" in project.run("brief").output
    done = project.json("evals", "compare", "--yes")
    assert done["verdict"] == "better" and 0 < done["interval"][0] <= done["change"]
    (suite,) = project.json("evals", "scores")["suites"]
    assert (len(suite["scores"]), suite["changed"]) == (2, False)


async def test_the_loop_finds_a_planted_edit_after_a_kill_and_only_the_user_applies_it(project, api):
    furnish_evals(project)
    before, pupil, killed = project.read("CLAUDE.md"), Pupil(["Be kind.", GOOD, "Be calm."]), []

    def answer(request):
        if pupil.shown and "You improve one file" in json.dumps(request) and not killed:
            killed.extend([first, *first.children(recursive=True)])
            for process in killed:
                process.kill()
            return Fault(529)
        return pupil(request)

    api.answer = answer
    command = ["evals", "improve", "CLAUDE.md", "--tries", "2", "--yes"]
    first = psutil.Popen([*cockpit_argv(), *command], stderr=subprocess.PIPE, text=True)
    assert "It stops at $" in first.communicate(timeout=300)[1].split("\n")[0]
    assert len(experiments(project.workspace)["CLAUDE.md"].tries) == 1
    done = project.json(*command)
    assert [one["outcome"].split()[0] for one in done["tries"]] == ["dropped", "kept"]
    assert done["won"] and done["after"] > done["before"] and f"+{GOOD}" in done["diff"]
    assert "Be kind." in pupil.shown[1]
    assert not any(f"order {name}" in text for name in names_of(project)[1] for text in pupil.shown)
    project.run("evals", "apply", "CLAUDE.md", thread="0" * 8 + "-1111-4111-8111-" + "1" * 12, code=1)
    assert project.read("CLAUDE.md") == before
    async with driving(project.workspace) as app:
        await app.press("L", "%")
        await app.sees("The verdict is better")
        await app.press("u")
        await app.sees("Apply this edit?")
        await app.press("y")
        await app.until(lambda: project.read("CLAUDE.md") == f"{before}{GOOD}\r\n")
    project.run("evals", "apply", "CLAUDE.md", "--undo")
    assert project.read("CLAUDE.md") == before


def test_an_edit_that_fits_only_the_seen_cases_does_not_win(project, api):
    furnish_evals(project)
    api.answer = Pupil([NARROW], seen=names_of(project)[0])
    done = project.json("evals", "improve", "CLAUDE.md", "--tries", 1, "--yes")
    assert done["tries"][0]["outcome"].startswith("kept") and not done["won"]
    assert "No experiment has found" in project.run("evals", "apply", "CLAUDE.md", code=1).output


async def test_the_app_states_the_cost_and_runs_the_cases(project, api):
    furnish_evals(project, 1)
    api.answer = lambda request: "12 GBP"
    async with driving(project.workspace) as app:
        await app.press("L", "%")
        await app.sees("never been run")
        await app.press("enter")
        await app.sees("This makes up to 3 runs")
        assert not api.requests
        await app.press("y")
        await app.hears("The score of project is 100%.")
