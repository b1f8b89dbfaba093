"""The ranked brief, full banks, reviews and the ledger."""

import json
import time

from cockpit.cli.review import side_by_side
from cockpit.core.actions.cycle_savings import record_cycle
from cockpit.features.reviews.jury import JuryReview, Opinion
from support import model_api
from support.mock_api import say, use
from support.model_api import Fault, calls
from support.project import ago

api, model = model_api.api, model_api.model
SESSION = "memory/working-context/session-32-work.md"
ROUTING = {
    "classes": ["canonical-update", "sop-revision", "follow-up", "invented"],
    "writes": [
        {"destination": "fact", "title": "Bid ceiling", "text": "No bid goes above forty pence."},
        {"destination": "pending", "title": "Audit the Irish campaign"},
        {"destination": "claude-md", "title": "Bids", "text": "Ask before raising.\n# Escape"},
        {"destination": "sop", "path": "sops/ads.md", "title": "Ceiling", "text": "Check it."},
        {"destination": "changelog", "title": "Capped bids"},
        {"destination": "sop", "path": "../outside.md", "title": "Out"},
        {"destination": "hooks", "title": "Run this"},
    ],
}


def test_an_unknown_or_impossible_action_is_dropped(project, model):
    before = project.session().read_bytes()
    wanted = [("delete", "32"), ("quit", ""), ("end", "99"), ("bank", "32"), ("end", "32")]
    proposals = [("propose", {"action": action, "session": number}) for action, number in wanted]
    model.plays(calls("api", *proposals, ("Bash", {"command": "echo"})), "Done.")
    answer = project.json("ask", "tidy up")
    assert [(p["action"], p["session"]) for p in answer["proposals"]] == [("end", "32")]
    assert len(answer["warnings"]) == 5
    assert project.read(SESSION).encode() == before


def test_a_model_that_never_answers_is_stopped(project, model):
    model.answer = lambda _: calls("api", ("board", {}))
    assert "no answer after 8 rounds" in project.run("ask", "hello", code=1).stderr


def test_the_ranked_brief_drops_invented_items_and_keeps_the_users_notes(project, model):
    project.session(banks=[(ago(5), "Bids capped.")])
    project.write("memory/project_bids.md", "# Bids\nBids were capped because of the margin.")
    items = [{"source": "S77", "title": "Invented"}, {"source": "S1", "title": "Check bids", "why": "New."}]
    model.answer = lambda _: f"```json\n{json.dumps({'items': items})}\n```"
    brief = project.json("brief", "--ranked")
    assert ([(i["title"], i["path"]) for i in brief["ranked"]], brief["dropped"]) == (
        [("Check bids", SESSION)],
        1,
    )
    assert "because of the margin" in model.sent()
    mine = project.read(brief["saved"]) + "\nMy own note.\n"
    project.write(brief["saved"], mine)
    project.run("brief", "--ranked")
    assert project.read(brief["saved"]) == mine
    for bad in ("No JSON here.", '{"items": [{"source": "S9", "title": "x"}]}', Fault("length")):
        model.answer = lambda _, bad=bad: bad
        result = project.run("brief", "--ranked")
        assert ("Who needs me" in result.stdout, "plain brief" in result.stderr) == (True, True)
        assert project.read(brief["saved"]) == mine


def test_a_full_bank_writes_only_what_is_ticked(project, model):
    before = project.session().read_bytes()
    project.write("CLAUDE.md", "# Rules\r\n\r\nBe kind.\r\n")
    project.write("sops/ads.md", "# Ads\n")
    project.write("memory/MEMORY.md", "# Memory\n")
    project.write("CHANGELOG.md", "# Changes\n\n## 2026-01-01 Old\n")
    model.plays(json.dumps(ROUTING), "Skip the SOP.\nVERDICT: revise")
    plan = project.json("bank-full", "32", "--note", "Bids capped at 40p.")
    kinds = ["session", "fact", "index", "pending", "claude-md", "sop", "changelog"]
    assert [item["destination"] for item in plan["items"]] == kinds
    assert (len(plan["dropped"]), plan["written"], plan["review"]["verdict"]) == (2, [], "revise")
    assert "+Ask before raising." in plan["items"][4]["diff"]
    assert model.requests[0]["model"] != model.requests[1]["model"]
    assert project.read(SESSION).encode() == before

    def apply(ticks, code=0):
        return project.run("bank-full", "--apply", plan["id"], "--tick", ticks, code=code)

    assert "needs that" in apply("1,3", 1).stderr
    apply("1,2,5")
    assert project.status()["banks"] == 1
    assert (
        project.read("CLAUDE.md").replace("\r\n", "|")
        == "# Rules||Be kind.||## Bids||Ask before raising.|### Escape|"
    )
    assert "forty pence" in project.read(plan["items"][1]["path"])
    assert (project.read("sops/ads.md"), project.read("memory/MEMORY.md")) == ("# Ads\n", "# Memory\n")
    assert "written before" in apply("1", 1).stderr
    apply("4,6,7")
    assert "Audit the Irish" in project.read("pending-tasks-registry.md")
    assert project.read("CHANGELOG.md").index("Capped bids") < project.read("CHANGELOG.md").index("Old")
    assert len(model.requests) == 2


def test_a_full_bank_says_when_it_had_no_second_model_and_obeys_the_matrix(project, model):
    project.session(banks=[(ago(5), "Bids capped.")])
    project.write("memory/MEMORY.md", "# Memory\n")
    project.configure('[review]\nreviewers = ["sonnet"]\n[bank_full.matrix]\ncanonical-update = "fact"')
    model.plays(json.dumps(ROUTING))
    text = project.run("bank-full", "32", "--yes").stdout
    assert "NOT REVIEWED" in text
    assert "Bid ceiling" in project.read("memory/MEMORY.md")
    assert (project.status()["banks"], (project.root / "CLAUDE.md").exists()) == (1, False)


def two_minds(request):
    return "Too *risky*.\n\nVERDICT: reject" if "opus" in request["model"] else "Fine.\n**Verdict:** approve"


def test_votes_follow_whose_advice_was_taken_for_that_kind(project, model):
    model.answer = two_minds
    plan = project.write("plan.md", "Ship on Friday.")
    first = project.json("review", plan)
    assert first["reviews"][0]["text"] == "Too *risky*.\n\nVERDICT: reject"
    assert (first["verdict"], "> Ship on Friday." in model.sent()) == ("reject", True)
    project.run("review", "took", first["id"], "nobody", code=1)
    project.run("review", "took", first["id"], "sonnet")
    assert project.json("review", input="Ship.")["votes"] == {"reject": 0.333, "revise": 0, "approve": 0.667}
    assert project.json("review", "--kind", "diff", plan)["verdict"] == "reject"
    assert [row["taken"] for row in project.json("review", "record")["record"]] == [0, 1]


def test_a_failed_reviewer_is_shown_as_failed(project, model):
    model.answer = lambda request: Fault(401) if "opus" in request["model"] else "Fine."
    text = project.run("review", "-", input="Ship.").stdout
    assert ("opus: no review" in text, "No reviewer gave a verdict" in text) == (True, True)
    model.answer = lambda _: Fault(401)
    project.run("review", "-", input="Ship.", code=1)


def test_columns_lose_no_word():
    opinions = [Opinion("a", "m", "wide " * 30, "approve", 0.5), Opinion("b", "m", "日本" * 40, None, 0.5)]
    text = side_by_side(JuryReview("1", "plan", opinions), 90)
    assert (text.count("wide"), text.count("日"), "│ b: no verdict" in text) == (30, 40, True)


def test_reviewers_are_scored_on_cases_without_seeing_the_answers(project, model):
    model.answer = two_minds
    project.write("cases/a.md", "---\nverdict: reject\nkind: diff\n---\n-check()")
    project.write("cases/b.md", "No header.")
    assert "b.md" in project.run("review", "score", "cases", "--yes", code=1).stderr
    assert not model.requests
    project.write("cases/b.md", "---\nverdict: reject\n---\nDelete the backups.")
    scores = project.json("review", "score", "cases", "--yes")["scores"]
    assert [(s["reviewer"], s["right"]) for s in scores] == [("opus", 2), ("sonnet", 0)]
    assert "reject" not in model.sent()


def test_edits_are_queued_by_the_hook_and_reviewed_later(project, model):
    thread = project.thread(1000)
    project.session(threads=[thread])
    given = {"file_path": str(project.root / "a.py"), "old_string": "x = 1", "new_string": "x = 2"}
    project.run("review", "edits", "on")
    assert project.hook("PostToolUse", thread, tool_name="Edit", tool_input=given) == {}
    assert (project.json("review", "edits")["queued"], model.requests) == (1, [])
    model.answer = two_minds
    (run,) = project.json("jobs", "run-due")["runs"]
    assert ("+x = 2" in model.sent(), "Too *risky*." in project.read(run["draft"])) == (True, True)
    project.run("review", "edits", "off")
    project.hook("PostToolUse", thread, tool_name="Edit", tool_input=given)
    assert project.json("review", "edits") == {"on": False, "queued": 0}


def test_the_ledger_measures_cycles_and_counts_commands(project):
    old, new = project.thread(180_000), project.thread()
    project.session(threads=[old])
    record_cycle(project.survey(), "32", old.id, new.id)
    project.run("status")
    project.run("status")
    ledger = project.json("ledger")
    assert (ledger["cycles"][0]["saved"], ledger["commands"][0]) == (None, {"name": "status", "count": 2})
    new.prompt(time.time(), "Resume")
    new.reply(time.time() + 1, "Ready.", 30_000)
    new.reply(time.time() + 2, "More.", 50_000)
    (cycle,) = project.json("ledger")["cycles"]
    assert (cycle["before"], cycle["after"], cycle["saved"]) == (180_000, 30_000, 150_000)
    assert "150,000" in project.run("ledger").stdout


def test_the_checklist_asks_in_a_terminal(project, lab):
    project.session()
    project.configure('[llm]\nbackend = "claude"')
    lab.api.scenes["## The bank entry"] = lambda _: [say(json.dumps(ROUTING))]
    shell = lab.open("PS1=$ ", "sh")
    lab.press(shell, "cockpit bank-full 32 --note 'Bids capped.'", "Enter")
    lab.sees(shell, r"(?s)Second opinion, from claude:opus.*write which\?")
    lab.press(shell, "5", "Enter")
    lab.sees(shell, "Wrote 5: CLAUDE.md")
    assert ("Ask before raising." in project.read("CLAUDE.md"), project.status()["banks"]) == (True, 0)


def test_a_real_threads_edit_is_queued(project, lab):
    project.session()
    project.run("review", "edits", "on")
    project.run("install", "--yes")
    lab.api.scenes["Make the file"] = lambda _: [
        use("Write", file_path=str(project.root / "a.py"), content="x")
    ]
    lab.open("claude", "-p", "Make the file", "--allowedTools", "Write")
    lab.until(lambda: project.json("review", "edits")["queued"] == 1, "the edit to be queued")
