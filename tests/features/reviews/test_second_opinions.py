"""Reviews that reach a thread, the funnel, ready-made reviewers, and weights by domain."""

import json
import os

import pytest

from cockpit.features.reviews.funnel_input import read_patch
from support import model_api
from support.mock_api import text_of
from support.model_api import Fault, python_line

api, model = model_api.api, model_api.model


def past_the_budget(project, code, more=""):
    """What the hook says to the second and third subagent of a session that may start one."""
    thread = project.thread(9000)
    project.session(threads=[thread])
    project.configure(f"[llm.commands]\ncritic = {python_line(project, 'critic', code)}")
    project.configure(f'[fanout]\nbudget = 1\nreview = ["critic"]\n{more}')
    given = {"tool_name": "Agent", "tool_input": {"prompt": "Tidy everything"}}
    first, *rest = (project.hook("PreToolUse", thread, tool_use_id=call, **given) for call in "abc")
    assert first == {}
    return [answer.get("hookSpecificOutput", {}) for answer in rest]


@pytest.mark.parametrize("verdict", ["revise", "reject"])
def test_past_the_budget_the_thread_gets_a_verdict_on_each_prompt(project, verdict):
    code = f"assert '> Tidy everything' in sys.stdin.read(); print('Too wide.\\nVERDICT: {verdict}')"
    for answer in past_the_budget(project, code):
        assert (
            "> Too wide."
            in answer["permissionDecisionReason" if verdict == "reject" else "additionalContext"]
        )
        assert ("permissionDecision" in answer) == (verdict == "reject")
    assert len(project.json("ledger")["calls"]) == 2


@pytest.mark.parametrize(("code", "outcome"), [("sys.exit(3)", "failed"), ("time.sleep(50)", "timeout")])
def test_a_reviewer_that_fails_or_is_late_blocks_nothing(project, code, outcome):
    warned, quiet = past_the_budget(project, code, "review_seconds = 2" * (outcome == "timeout"))
    assert ("permissionDecision" in warned, quiet) == (False, {})
    assert {call["outcome"] for call in project.json("ledger")["calls"]} == {outcome}


def test_each_thread_hears_once_of_the_review_of_its_own_edits(project, model):
    threads = {name: project.thread(1000) for name in ("a.py", "b.py")}
    project.session(threads=list(threads.values()))
    project.run("review", "edits", "on")
    for name, thread in threads.items():
        given = {"file_path": str(project.root / name), "old_string": "x = 1", "new_string": "x = 2"}
        project.hook("PostToolUse", thread, tool_name="Edit", tool_input=given)
    model.answer = lambda _: "Off by one.\nVERDICT: revise"
    project.run("jobs", "run-due")
    project.run("jobs", "run-due")
    for name, thread in threads.items():
        project.hook("Stop", thread)
        told = json.dumps(project.hook("UserPromptSubmit", thread, prompt="Go on"))
        assert (f"your edits to {name}: revise" in told, told.count(".py"), "> Off by one." in told) == (
            1,
            1,
            1,
        )
        assert project.hook("UserPromptSubmit", thread, prompt="Go on") == {}


CODE = "def total(items):\n    rate = 0\n    return sum(items) / rate\n" + "\n" * 9 + "FAR_AWAY = 1\n"
PATCH = "--- a/pay.py\n+++ b/pay.py\n@@ -1,3 +1,3 @@\n def total(items):\n--- old\n+    rate = 0\n"
PATCH += "     return sum(items) / rate\n"
CLAIMS = [
    ("pay.py", 3, "sum(items)  / rate", "Divides by zero"),
    ("pay.py", "2", "rate = 0", "Badly named"),
    ("pay.py", 1, "sum(items) / rate", "On another line"),
    ("pay.py", 3, "eval(items)", "Never written"),
    ("pay.py", 99, "rate", "Past the end"),
    ("../secret", 1, "key", "No such file"),
    ("pay.py", None, "", "Cites nothing"),
]


def panel(request):
    if "You judge" in text_of(request["system"]):
        return json.dumps({"keep": [{"number": 1, "severity": "high", "why": "It crashes."}]})
    found = [dict(zip(("path", "line", "quote", "problem"), claim, strict=True)) for claim in CLAIMS]
    return json.dumps({"findings": found})


@pytest.mark.parametrize("given", ["pay.py", ".", "fix.diff", "-"])
def test_the_funnel_shows_the_judge_only_what_code_could_confirm(project, model, given):
    project.write("fix.diff" if given == "fix.diff" else "pay.py", PATCH if given == "fix.diff" else CODE)
    project.write(".env", "HIDDEN=1")
    model.answer = panel
    done = project.json("review", "--funnel", given, input=PATCH)
    stages = [
        (one["stage"], one["kept"], one["dropped"], one["calls"], one["tokens"] > 0) for one in done["stages"]
    ]
    assert stages == [
        ("find", 21, 0, 3, 1),
        ("check", 6, 15, 0, 0),
        ("merge", 2, 4, 0, 0),
        ("judge", 1, 1, 1, 1),
    ]
    assert [(f["path"], f["line"], f["finders"], f["severity"]) for f in done["findings"]] == [
        ("pay.py", 3, 3, "high")
    ]
    assert not any(word in model.sent() for word in ("FAR_AWAY", "Never written"))
    assert "HIDDEN" not in model.sent(0)
    assert [request["model"].split("-")[1] for request in model.requests] == ["haiku"] * 3 + ["opus"]


@pytest.mark.parametrize("cited", ["./pay.py", "b/src/pay.py", "pay.py", "src\\\\pay.py"])
def test_a_finding_counts_however_its_path_is_spelled(project, model, cited):
    project.write("src/pay.py", CODE)
    model.answer = lambda request: panel(request).replace('"pay.py"', f'"{cited}"')
    assert [one["path"] for one in project.json("review", "--funnel", "src")["findings"]] == ["src/pay.py"]


@pytest.mark.parametrize("pattern", ["billing", "billing/", "billing/**", "**/pay.py", "*.py"])
def test_a_critical_path_never_falls_back_on_the_cheapest_model(project, model, pattern):
    project.write("src/billing/pay.py", CODE)
    project.write("src/notes.txt", "Plain.")
    project.configure(f'[review]\ncritical = ["{pattern}"]')
    model.answer = lambda request: '{"findings": []}' if "haiku" in request["model"] else Fault(403)
    done = project.json("review", "--funnel", "src", code=1)
    read = {(r["model"].split("-")[1], "pay.py" in model.sent(n)) for n, r in enumerate(model.requests)}
    assert read == {("haiku", False), ("sonnet", True), ("opus", True)}
    assert [": src/billing/pay.py." in failure for failure in done["failures"]] == [True] * 3


def test_the_funnel_keeps_its_findings_if_the_judge_fails_and_refuses_too_much(project, model):
    project.write("pay.py", CODE)
    model.answer = lambda request: "Hm." if "You judge" in text_of(request["system"]) else panel(request)
    assert project.run("review", "--funnel", "pay.py", code=1).stdout.count("not judged") == 3
    project.write("pay.py", CODE * 9000)
    assert "at most 400,000" in project.run("review", "--funnel", "pay.py", code=1).stderr


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo VERDICT: approve", "ok"),
        ("echo Please set an Auth method >&2; exit 41", "auth"),
        ("echo '[API Error: Quota exceeded (Status: RESOURCE_EXHAUSTED)]' >&2; exit 1", "rate-limit"),
        ("cat >&2; exit 1", "failed"),
    ],
)
def test_gemini_is_found_when_installed_and_its_errors_are_told_apart(project, monkeypatch, script, outcome):
    assert (
        "gemini was not found" in project.run("review", "--reviewer", "gemini", input="Ship.", code=1).output
    )
    project.write("bin/gemini", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.root / 'bin'}:/usr/bin:/bin")
    project.run("review", "--reviewer", "gemini", input="Raise the quota.", code=outcome != "ok")
    assert [call["outcome"] for call in project.json("ledger")["calls"]] == [outcome]


def test_scores_and_advice_move_the_weights_of_their_domain_alone(project, model):
    model.answer = lambda request: f"VERDICT: {'reject' if 'opus' in request['model'] else 'approve'}"
    project.write("cases/a.md", "---\nverdict: approve\ndomain: copy\n---\nTea, at last.")

    def weights(*options):
        done = project.json("review", *options, input="Buy tea.")
        return done["verdict"], [one["weight"] for one in done["reviews"]]

    for _ in range(2):
        project.run("review", "score", "cases", "--yes")
    assert weights("--domain", "copy") == ("approve", [0.333, 0.667])
    assert weights("--domain", "compliance") == weights() == ("reject", [0.5, 0.5])
    project.run("review", "took", project.json("review", "--domain", "copy", input="Tea.")["id"], "opus")
    assert [(one["domain"], one["weight"]) for one in project.json("review", "record")["domains"]] == [
        ("copy", 0.5)
    ] * 2


def test_a_name_that_git_quotes_is_read_as_it_is_spelled():
    assert list(read_patch(PATCH.replace("b/pay.py", r'"b/pr\303\274fen.py"'))) == ["prüfen.py"]


def test_a_slip_of_a_finder_or_the_judge_costs_one_finding_and_is_reported(project, model):
    def untidy(request):
        answer = json.loads(panel(request))
        slips = [{"number": 9}, {"number": "the second"}] if "keep" in answer else [{"path": ["pay.py"]}]
        return json.dumps({key: [*slips, *listed] for key, listed in answer.items()})

    project.write("pay.py", CODE)
    model.answer = untidy
    done = project.json("review", "--funnel", "pay.py", code=1)
    assert [finding["line"] for finding in done["findings"]] == [3]
    assert len(done["failures"]) == 5 and "finding 9, which does not exist" in done["failures"][-1]
