"""Collisions, drift, absorption, routing and the fan-out budget."""

import json
import time
import tomllib
from pathlib import Path

import pytest

from cockpit.agents.claude.skills import hook_groups
from cockpit.base.files.dates import local_day
from cockpit.core.sessions.folder import read_sessions
from cockpit.features.supervisor.routing import better_homes, route
from support.mock_api import say, use
from support.pilot import driving
from support.project import ago, session_text

LABELLED = tomllib.loads((Path(__file__).parents[2] / "labelled/routing.toml").read_text())
TASKS = [(number, task) for number, tasks in LABELLED.items() for task in tasks]


def findings(project, kind):
    return [finding for finding in project.json("supervise")["findings"] if finding["kind"] == kind]


def status_log(project, *lines):
    records = ({"session": session, "ts": ago(minutes), "files": files} for session, minutes, files in lines)
    project.write(
        ".claude/multi-session-status.jsonl", "".join(json.dumps(record) + "\n" for record in records)
    )


def test_collisions_compare_paths_in_any_spelling_and_skip_shared_files(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    project.session("25")
    project.configure('[paths]\nshared = ["*.lock"]')
    shared = ["pending-tasks-registry.md", "memory/daily/x.md", "uv.lock"]
    for name in ("src/a.py", "old.py", *shared):
        thread.call(ago(5), "Edit", {"file_path": str(project.root / name)})
    status_log(
        project,
        (25, 60, [".\\src\\a.py", "F:\\Other\\B.py", *shared]),
        (32, 30, ["f:/other/b.py"]),
        (25, 26 * 60, ["old.py"]),
    )
    found = findings(project, "collision")
    assert sorted(finding["message"].split()[5] for finding in found) == ["f:/other/b.py", "src/a.py"]
    assert (found[0]["sessions"], len(found[0]["evidence"])) == (["25", "32"], 2)
    project.run("supervise", "--dismiss", found[0]["id"])
    assert findings(project, "collision") == found[1:]


def test_a_thread_about_to_edit_another_sessions_file_is_told_once(project):
    mine, theirs = project.thread(9000), project.thread(9000)
    project.session(threads=[mine])
    project.session("25", threads=[theirs])

    def edit(thread, name):
        answer = project.hook(
            "PreToolUse", thread, tool_name="Edit", tool_input={"file_path": str(project.root / name)}
        )
        assert "permissionDecision" not in answer.get("hookSpecificOutput", {})
        return "session 25 also changed" in json.dumps(answer)

    assert [edit(theirs, name) for name in ("live.py", "MEMORY.md")] == [False, False]
    status_log(project, (25, 60, ["logged.py"]))
    names = ("live.py", "live.py", "logged.py", "MEMORY.md", "own.py")
    assert [edit(mine, name) for name in names] == [True, False, True, False, False]


def test_drift_is_found_a_refusal_is_passed_on_and_a_domain_is_suggested(project):
    thread = project.thread(9000)
    thread.prompt(ago(3), "Now file the VAT return and send the invoices")
    project.session(threads=[thread], header="domain: paid ads, bids\nrefuses_outside_domain: true\n")
    project.session("47", "Finance", header="domain: [VAT, invoices]\n")
    project.session("36", "Legal", banks=[(ago(9), "Trademark filed; trademark lawyer briefed")])
    (found,) = findings(project, "drift")
    assert (found["sessions"], "VAT return" in found["evidence"][0]) == (["32", "47"], True)
    assert "Its domain:\\n> paid ads, bids" in json.dumps(
        project.hook("SessionStart", thread, source="startup")
    )
    (suggested,) = project.json("supervise")["domains"]
    assert (suggested["session"], suggested["domain"][:16]) == ("36", "legal, trademark")


def test_absorb_writes_the_side_that_is_missing(project):
    heir, gone = project.session(header="absorbed_sessions: [28, 026]  # merged\n"), project.session("26")
    before = heir.read_text()
    assert [finding["sessions"] for finding in findings(project, "absorption")] == [["26", "32"]]
    project.run("absorb", "26", "--into", "32")
    assert (findings(project, "absorption"), heir.read_text()) == ([], before)
    assert "status: ENDED  # or ENDED" in gone.read_text()
    assert [item["session"] for item in project.json("triage")["items"]] == ["32", "32"]
    project.session("25")
    project.run("absorb", "25", "--into", "32")
    assert "absorbed_sessions: [28, 026, 25]  # merged" in heir.read_text()
    assert "already absorbed" in project.run("absorb", "32", "--into", "26", code=1).stderr


@pytest.fixture
def shop(demo_at):
    return demo_at(time.time())


def test_routing_and_drift_on_the_labelled_tasks(shop):
    """Run with -s to see the figures."""
    sessions = read_sessions(shop)
    by_id = {session.id: session for session in sessions}
    first = sum(
        [found.session.id for found in route(sessions, task)[:1]] == [number] for number, task in TASKS
    )
    alarms = sum(bool(better_homes(sessions, [(by_id[number], task)])[0]) for number, task in TASKS)
    strayed = [
        (n, home)
        for own in LABELLED
        for n, tasks in LABELLED.items()
        if n != own
        for home in better_homes(sessions, [(by_id[own], task) for task in tasks])
    ]
    caught = sum(bool(home) and home[0].id == number for number, home in strayed)
    print(
        f"{len(TASKS)} tasks: {first} routed first, {alarms} false alarms; drift {caught} of {len(strayed)}"
    )
    assert len(TASKS) >= 60
    assert first / len(TASKS) >= 0.85
    assert alarms / len(TASKS) < 0.05
    assert caught / len(strayed) > 0.4


@pytest.mark.parametrize(
    ("pending", "expected"),
    [
        ("* One", "* One\n* {}"),
        ("", "## Pending\n\n- [ ] {}\n\n"),
        ("### Done\n- Old", "- [ ] {}\n\n### Done"),
    ],
)
def test_a_routed_task_joins_pending_in_its_style(project, pending, expected):
    path = project.session(pending=pending)
    assert project.json("route", 'paid "search" AND (')["findings"][0]["sessions"] == ["32"]
    project.run("route", "Fix it\n## now", "--to", "32")
    assert expected.format(f"Fix it ## now (added {local_day(time.time())})") in path.read_text()


async def test_the_screen_shows_evidence_follows_advice_and_routes(shop):
    async with driving(shop, demo=True) as driver:
        await driver.press("S")
        await driver.sees("Sessions 32 and 38 changed site/checkout/tracking.js")
        await driver.sees("says thread")
        await driver.press("x", "/", *"absorbed", "enter", "a")
        await driver.agree()
        await driver.until(lambda: driver.app.host.board.row("29").session.absorbed_into == "32")
        await driver.press("escape")
        await driver.choose("route")
        await driver.type("fix the checkout banner")
        await driver.press("enter")
        await driver.hears("Pending of session 38")
        assert "collision" not in driver.text


@pytest.mark.parametrize(
    ("mode", "verdicts"), [("soft", ["", "warn", "", ""]), ("hard", ["", "deny", "deny", ""])]
)
def test_the_budget_counts_transcripts_and_calls_in_flight_and_can_be_raised(project, mode, verdicts):
    thread = project.thread(9000)
    project.session(threads=[thread])
    project.configure(f'[fanout]\nbudget = 3\nmode = "{mode}"')
    for _ in range(2):
        thread.call(time.time(), "Agent", {})
    project.hook("Stop", thread)
    seen = []
    for call in "abcd":
        if call == "d":
            project.run("allow", "32")
        answer = project.hook("PreToolUse", thread, tool_name="Agent", tool_use_id=call)
        denied = answer.get("hookSpecificOutput", {}).get("permissionDecision")
        seen.append(denied or "warn" * ("systemMessage" in answer))
    assert seen == verdicts


@pytest.mark.parametrize(("mode", "started"), [("soft", 21), ("hard", 20)])
def test_the_21st_dispatch_with_the_real_claude(project, lab, mode, started):
    project.write("memory/working-context/session-32-work.md", session_text())
    project.configure(f'[fanout]\nmode = "{mode}"')
    status_log(project, (25, 60, ["memory/shared.txt"]))
    project.write(".claude/settings.json", '{"permissions": {"allow": ["Edit(memory/**)"]}}')
    agents = [use("Agent", description=f"Job {n}", prompt="Look", run_in_background=False) for n in range(21)]
    write = use("Write", file_path=str(project.root / "memory/shared.txt"), content="x")
    lab.api.scenes["Delegate it"] = lambda _: [agents[:7], agents[7:14], agents[14:], write]
    pane = lab.open("claude-resume", "32")
    lab.sees(pane, "Understood")
    lab.type(pane, "Delegate it")
    lab.sees(pane, "Finished")
    seen = lab.api.conversations()[-1]
    assert project.status()["fanout_today"] == started
    assert ("Ask the user to bank" in seen, "Start more only if" in seen) == (mode == "hard", mode == "soft")
    assert seen.count("session 25 also changed memory/shared.txt") == 1
    assert "collision: Sessions 25 and 32" in lab.exchange(pane, "/cockpit:supervise")


@pytest.mark.parametrize(("subject", "denied"), [("A to-do", False), ("Only in the log", True)])
def test_to_dos_in_the_users_own_log_do_not_use_up_the_budget(project, subject, denied):
    thread = project.thread(9000)
    with thread.path.open("ab") as file:
        file.write(b'{"torn": "TaskCreate"\n')
    thread.call(time.time(), "TaskCreate", {"subject": "A to-do"})
    project.session(threads=[thread])
    project.configure('[fanout]\nmode = "hard"')
    line = json.dumps({"session": 32, "ts": time.time(), "task_subject": subject})
    project.write(".claude/fanout-log.jsonl", f"{line}\n" * 20)
    answer = project.hook("PreToolUse", thread, tool_name="Agent", transcript_path=str(thread.path))
    assert ("deny" in json.dumps(answer)) is denied


@pytest.mark.parametrize("name", ["multi-session-status", "fanout-log"])
def test_a_line_that_could_hide_a_finding_is_named(project, name):
    project.session()
    project.write(f".claude/{name}.jsonl", '{"session": 32,}\n')
    assert f"{name}.jsonl:1" in project.run("supervise").stderr


def test_an_edit_of_a_notebook_collides_too(project):
    threads = project.thread(9000), project.thread(9000)
    project.session(threads=threads[:1])
    project.session("25", threads=threads[1:])
    edit = {"tool_name": "NotebookEdit", "tool_input": {"notebook_path": str(project.root / "a.ipynb")}}
    answers = [project.hook("PreToolUse", thread, **edit) for thread in threads]
    assert "session 32 also changed a.ipynb" in json.dumps(answers[1])
    assert "NotebookEdit" in hook_groups(None)["PreToolUse"]["matcher"].split("|")


def test_the_real_claude_starts_no_subagent_whose_prompt_is_rejected(project, lab):
    project.session()
    project.configure('[fanout]\nbudget = 1\nreview = ["claude:haiku"]\nreview_seconds = 50')
    lab.api.scenes["> Tidy everything"] = lambda _: [say("Too wide.\nVERDICT: reject")]
    lab.api.scenes["Delegate it"] = lambda _: [
        use("Agent", description="Job", prompt=prompt, run_in_background=False)
        for prompt in ("Look", "Tidy everything")
    ]
    pane = lab.open("claude-resume", "32")
    lab.sees(pane, "Understood")
    lab.type(pane, "Delegate it")
    lab.sees(pane, "Finished")
    assert ("> Too wide." in lab.api.conversations()[-1], project.status()["fanout_today"]) == (True, 1)
