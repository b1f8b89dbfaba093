"""Hours: what a consultant bills from."""

import csv
import io
import shutil
import time
from datetime import datetime

import pytest

from cockpit.core.requests import queue, sending
from cockpit.core.sessions.survey import Survey
from cockpit.features.handoff.catch_up import join_session
from support.pilot import driving
from support.project import Project

NINE = datetime(2026, 3, 2, 9).timestamp()


def work(project, minutes, cwd=None, reply_after=60):
    thread = project.thread(cwd=cwd)
    for minute in minutes:
        thread.prompt(NINE + 60 * minute, "Go on")
        thread.reply(NINE + 60 * minute + reply_after, "Done.", 1000)
    return thread


def minutes(entry, key="hours"):
    return round(entry[key] * 60, 1)


def test_breaks_are_left_out_and_the_agents_time_is_apart(project):
    project.session(threads=[work(project, [0, 10, 20, 120, 125], reply_after=120)])
    usage = project.json("usage")
    for entry in (usage, *usage["days"], *usage["sessions"]):
        assert (minutes(entry), minutes(entry, "agent_hours")) == (1 + 20 + 1 + 5, 10)
    project.configure("[usage]\nidle_minutes = 6")
    assert minutes(project.json("usage")) == 4 + 5


def test_parallel_threads_share_the_minutes_and_add_up(project):
    project.session(threads=[work(project, range(0, 61, 10))])
    project.session("40", threads=[work(project, range(5, 60, 10))])
    project.session("41", threads=[work(project, [30])])
    usage = project.json("usage")
    assert {one["id"]: minutes(one) for one in usage["sessions"]} == {"32": 28.5, "40": 30, "41": 2.5}
    assert (minutes(usage), minutes(usage, "agent_hours")) == (61, 14)


def test_a_minute_with_another_client_is_not_billed_here_too(project):
    other = project.home / "other client"
    other.mkdir()
    project.session(threads=[work(project, range(0, 61, 10))])
    work(project, range(5, 60, 10), cwd=other)
    assert minutes(project.json("usage")) == 31
    project.run("workspaces", "add", other)
    project.run("workspaces", "add", ".", "--name", "mine")
    clients = {one["workspace"]: minutes(one) for one in project.json("usage", "-A")["workspaces"]}
    assert clients == {"other-client": 30, "mine": 31}
    rows = csv.DictReader(io.StringIO(project.run("usage", "-A", "--csv").stdout))
    assert [(row["workspace"], row["hours"]) for row in rows] == [("other-client", "0.5"), ("mine", "0.5167")]


def test_a_script_is_not_the_user_and_reading_in_steps_changes_nothing(project):
    thread, script = work(project, [0, 5]), project.thread()
    project.session(threads=[thread])
    project.json("usage")
    thread.reply(NINE + 8 * 60, "More.", 2000)
    script.row("user", NINE + 600, entrypoint="sdk-cli", message={"role": "user", "content": "Nightly"})
    script.reply(NINE + 660, "Done.", 1000)
    usage = project.json("usage")
    assert (minutes(usage), minutes(usage, "agent_hours")) == (6, 5)


def test_a_range_of_days_holds_both_its_ends(project):
    project.session(threads=[work(project, [0, 10, 1440, 1445, 2880])])
    usage = project.json("usage", "--since", "2026-03-03", "--until", "2026-03-04")
    assert [(day["day"], minutes(day)) for day in usage["days"]] == [("2026-03-03", 6), ("2026-03-04", 1)]
    assert (minutes(usage), usage["totals"]["output"]) == (7, sum(day["output"] for day in usage["days"]))
    assert project.json("usage", "--until", "2026-03-01")["sessions"] == []
    project.run("usage", "--since", "2026-03-03", "--until", "2026-03-01", code=2)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=HYPERLINK(1)", "'=HYPERLINK(1)"),
        ("+a", "'+a"),
        ("@a", "'@a"),
        ("3-4", "'3-4"),
        *((name, f"'{name}") for name in ("1E5", "TRUE", "false", "Mar 3", "3 March 2026", "9 AM", "#N/A")),
        *((name, name) for name in ("2026 budget", "SEO", "March launch", "日本 2")),
        ('a, "b"', 'a, "b"'),
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(project, name, cell):
    project.session(threads=[work(project, [0, 14])])
    project.run("rename", "32", name)
    (row,) = csv.DictReader(io.StringIO(project.run("usage", "--csv").stdout))
    assert [row[key] for key in ("day", "session", "name", "hours")] == ["2026-03-02", "32", cell, "0.25"]


async def test_the_screen_shows_hours(project):
    project.session(threads=[work(project, range(0, 150, 10))])
    async with driving(project.workspace, clock=lambda: NINE + 86_400) as driver:
        await driver.press("U")
        await driver.sees("2.4")
        assert "Agent h" in driver.text


def test_hours_stay_with_the_session_that_a_thread_worked_for_then(project):
    thread = work(project, [0, 10, 120, 125])
    project.session(threads=[thread])
    project.session("40")
    survey = Survey(project.workspace, NINE + 3600)
    join_session(survey, survey.session("40"), thread.id)
    sessions = project.json("usage")["sessions"]
    assert {one["id"]: (minutes(one), minutes(one, "agent_hours")) for one in sessions} == {
        "32": (11, 2),
        "40": (6, 2),
    }


def test_each_stretch_keeps_its_hours_and_tokens_whatever_becomes_of_the_sessions(project):
    thread = work(project, [0, 4, 8, 120, 125])
    project.session(threads=[thread])
    for number, minute in (("40", 6), ("41", 60), ("32", 122)):
        project.session(number)
        if number == "32":
            project.session(threads=[thread])
        survey = Survey(project.workspace, NINE + 60 * minute)
        join_session(survey, survey.session(number), thread.id)
    sessions = project.json("usage")["sessions"]
    assert {one["id"]: (minutes(one), one["output"]) for one in sessions} == {
        "32": (1 + 6 + 2.5, 1200),
        "40": (2, 400),
        "41": (1 + 2.5, 400),
    }
    bill = project.run("usage", "--csv").stdout
    project.run("adopt", thread.id, 40)
    project.run("end", 32)
    project.run("archive", 41)
    assert project.run("usage", "--csv").stdout == bill


def test_filing_a_thread_again_at_once_corrects_the_slip(project):
    project.session(), project.session("40")
    thread = project.thread(1000, at=time.time() - 2)
    for number in (32, 40):
        project.run("adopt", thread.id, number)
    assert [one["id"] for one in project.json("usage")["sessions"]] == ["40"]


@pytest.mark.parametrize("how", ["adopt", "adopt from nowhere", "catch-up", "bank"])
def test_a_first_filing_brings_this_months_hours_and_leaves_a_closed_month_as_it_was(project, how):
    project.session(header="rate: 90\n")
    thread = work(project, [0, 10], cwd=project.home if "nowhere" in how else None)
    thread.prompt(time.time(), "Go on")
    closed = ("usage", "--csv", "--until", "2026-03-31")
    bill = project.run(*closed).stdout
    if how == "bank":
        project.run("bank", 32, "--note", "Done.", thread=thread)
    elif how == "catch-up":
        project.run("catch-up", 32, thread=thread)
    else:
        project.run("adopt", thread.id, 32)
    assert project.run(*closed).stdout == bill
    assert {one["id"]: minutes(one) for one in project.json("usage")["sessions"]}["32"] == 1
    project.run("adopt", thread.id, 32, "--rebill")
    assert [(one["id"], minutes(one)) for one in project.json("usage")["sessions"]] == [("32", 12)]


def test_a_thread_on_another_clients_past_bill_is_not_billed_here_too(project):
    project.session()
    other = Project(project.home / "other", project.home)
    other.session()
    thread = work(other, [0, 10])
    bill = project.run("usage", "--csv", "--root", other.root).stdout
    assert "past month's bill" in project.run("adopt", thread.id, 32, code=1).output
    assert project.run("usage", "--csv", "--root", other.root).stdout == bill


def test_a_copy_bills_none_of_the_threads_that_its_sessions_list(project):
    elsewhere = project.home / "no sessions here"
    elsewhere.mkdir()
    threads = [work(project, [0, 10]), work(project, [100, 105], cwd=elsewhere)]
    project.session(threads=threads)
    assert minutes(project.json("usage")) == 11 + 6
    copy = shutil.copytree(project.root, project.home / "copy")
    assert [project.json("usage", "--root", root)["sessions"] for root in (copy, elsewhere)] == [[], []]
    assert "is billed there" in project.run("adopt", threads[0].id, 32, "--root", copy, code=1).output


def test_a_queued_reply_counts_when_it_was_typed(project, monkeypatch):
    thread = work(project, [0, 12, 24])
    project.session(threads=[thread])
    for typed, arrived in ((1, 12), (2, 24)):
        reply = queue.keep(project.workspace, "32", thread.id, "Go on", NINE + 60 * typed, "")
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda arrived=arrived: NINE + 60 * arrived + 0.4)
            sending.note_delivery(project.survey(), reply, "the queue")
    assert minutes(project.json("usage")) == 1 + 2
    # Earlier releases noted only the arrival, in the timeline.
    (project.home / "cockpit/state/arrivals.jsonl").unlink()
    assert minutes(project.json("usage")) == 1
