"""Caps in hours and money, and the hard form of waiting on the user."""

import json
import time

import pytest

from cockpit.base.files.dates import local_day
from support.pilot import driving
from support.project import ago


def capped(project, header):
    """Session 32 has used an hour."""
    thread = project.thread()
    for minute in (*range(70, 19, -10), 11):
        thread.prompt(ago(minute), "Go on")
        thread.reply(ago(minute) + 1, "Done.", 1000)
    return thread, project.session(threads=[thread], header=f"{header}\n")


def kinds(project):
    return [finding["kind"] for finding in project.json("supervise")["findings"]]


@pytest.mark.parametrize(
    ("cap", "found"),
    [("2", []), ("0", []), ("1,000", []), ("1.2  # agreed", ["budget"]), ('"0.9 h"', ["stop-loss"])],
)
def test_a_cap_warns_at_four_fifths_and_stops_past_it(project, cap, found):
    thread, _ = capped(project, f"budget_hours: {cap}")
    assert (kinds(project), project.json("status")["problems"]) == (found, [])
    assert ("of its" in project.run("brief").stdout) == bool(found)
    told = json.dumps(project.hook("SessionStart", thread, source="startup"))
    assert ("has used 1 of its" in told, "Start nothing new" in told) == (bool(found), found == ["stop-loss"])


def test_the_thread_hears_once_of_money_that_the_status_line_reported(project):
    thread, _ = capped(project, "budget_usd: $10")
    project.run("bank", "32", "--note", "Begun.")
    assert kinds(project) == ["no-cost"]
    heard = []
    for cost in (7, 8.5, 9, 11):
        project.hook("", thread, "statusline", "--then", "", cost={"total_cost_usd": cost})
        project.hook("Stop", thread)
        heard.append("of its $10" in json.dumps(project.hook("UserPromptSubmit", thread, prompt="Go on")))
    assert (heard, kinds(project)) == ([False, True, False, True], ["stop-loss"])


@pytest.mark.parametrize(
    "line", ["budget_hours: 1,5", "budget_usd: €40", "budget_hours: -1", "parked_until: soon"]
)
def test_what_cannot_be_read_is_named(project, line):
    capped(project, line)
    (problem,) = project.json("status")["problems"]
    assert (problem["line"], line.partition(":")[0] in problem["message"]) == (8, True)


def test_the_command_raises_and_parks_and_changes_nothing_else(project):
    _, path = capped(project, "budget_hours: 0.5  # agreed")
    before = path.read_text("utf-8")
    assert project.json("cap", "32", "--hours", "8")["caps"] == [
        {"key": "budget_hours", "limit": 8, "used": 1}
    ]
    assert (path.read_text("utf-8"), kinds(project)) == (before.replace("0.5  #", "8  #"), [])
    project.run("cap", "32", "--hours", "lots", code=1)
    project.run("cap", "32", "--hours", "0.5", "--park", "3d")
    assert (kinds(project), project.json("status")["problems"]) == ([], [])
    path.write_text(before.replace("# agreed", "\nparked_until: 2026-01-01"), "utf-8")
    assert kinds(project) == ["stop-loss"]


@pytest.mark.parametrize(
    ("keys", "written"),
    [
        (["e", "y"], "status: ENDED"),
        (["r", "9", "enter"], "budget_hours: 9"),
        (["p", "enter"], "parked_until:"),
    ],
)
async def test_the_card_ends_raises_or_parks(project, keys, written):
    _, path = capped(project, "budget_hours: 0.5\ndomain: ads")
    async with driving(project.workspace) as driver:
        await driver.sees("32 is past its cap")
        await driver.press("S")
        await driver.sees("End it, raise the cap")
        await driver.press("a")
        await driver.sees("park it")
        await driver.press(keys[0])
        await driver.sees("32 Targeting?" if keys[0] == "e" else "ok")
        await driver.press(*keys[1:])
        await driver.until(lambda: written in path.read_text())
    assert kinds(project) == []


@pytest.mark.parametrize("mode", ["soft", "hard"])
def test_a_session_that_has_waited_on_the_user_for_a_day_starts_no_subagent(project, mode):
    thread, other = project.thread(9000), project.thread(9000)
    waiting = f"- [ ] Choose the café (waiting on you since {local_day(time.time() - 3 * 86_400)})"
    path = project.session(threads=[thread], pending=waiting)
    path.write_bytes(path.read_text("utf-8").encode("cp1252"))
    project.session("40", threads=[other])
    project.configure(f'[fanout]\nblocked = "{mode}"')

    def reason(asking):
        answer = project.hook("PreToolUse", asking, tool_name="Agent")
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    assert ("> Choose the café" in reason(thread), reason(other)) == (mode == "hard", "")
    project.run(
        "triage", "close", next(i["id"] for i in project.json("triage")["items"] if i["session"] == "32")
    )
    assert reason(thread) == ""


async def test_one_key_hands_a_stray_task_to_the_session_that_it_fits(project):
    thread = project.thread(9000)
    thread.prompt(ago(3), "Now file the VAT return and send the invoices")
    project.session(threads=[thread], header="domain: paid ads, bids\n")
    path = project.session("47", "Finance", header="domain: [VAT, invoices]\n")
    async with driving(project.workspace) as driver:
        await driver.press("S")
        await driver.sees("Hand it to session 47")
        await driver.press("a")
        await driver.hears("Pending of session 47")
    assert ("- [ ] Now file the VAT return" in path.read_text("utf-8"), kinds(project)) == (True, [])
