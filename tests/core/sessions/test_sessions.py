"""Reading session files, and their lifecycle."""

import json
import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.core.sessions.reader import read_session
from support.project import HOSTILE, ago, session_text

THREAD = str(uuid.uuid4())
CLEAN = session_text("38B", "Café: go-live #2", [THREAD], [(1777071000, "Bids capped.")])
PATH = "context/sessions/session-38B-cafe.md"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-no-mark": CLEAN.encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "no-final-newline": CLEAN.rstrip().encode(),
    "blank-on-top": f"\n\n{CLEAN}".encode(),
    "title-on-top": f"# Notes\n\n{CLEAN}".encode(),
    "other-case": CLEAN.replace("Bank log", "BANK LOG:").replace("NEXT-SESSION", "📌 Next session").encode(),
    "header-case": CLEAN.replace("session: 38B", "Session: 038b").replace(THREAD, THREAD.upper()).encode(),
    "fenced-headings": CLEAN.replace("---\n\n", "---\n```\n## Bank log\n### 2020-01-01\n```\n", 1).encode(),
    "stray-fence": CLEAN.replace("---\n\n", "---\n```\n", 1).encode(),
}


def facts(session):
    banks = [(entry.when, entry.summary) for entry in session.banks]
    pending = [line for excerpt in session.pending for line in excerpt.lines if line]
    return (
        session.id,
        session.name,
        session.status,
        session.threads,
        session.pointer,
        pending,
        banks,
        session.problems,
    )


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(project, form):
    assert facts(read_session(project.write(PATH, SAVED[form]))) == (
        *("38B", "Café: go-live #2", "ACTIVE", (THREAD,), "Switch on the UK ad group."),
        *(["- [ ] Rotate the key"], [((1777071000, True), "Bids capped.")], ()),
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\0\0\0\r", "NUL"),
        (b"---\nsession: 7\n\n## Objective\n\n---\n", "no closing"),
        (b"", "empty"),
    ],
)
def test_a_broken_file_marks_its_own_row(project, data, cause):
    project.session()
    project.write("memory/working-context/session-7-old-notes.md", data)
    status = project.json("status")
    assert [(row["id"], row["name"]) for row in status["sessions"]] == [
        ("7", "Old notes"),
        ("32", "Targeting"),
    ]
    (problem,) = status["problems"]
    assert problem["path"] == "memory/working-context/session-7-old-notes.md"
    assert cause in problem["message"]


@given(
    st.lists(
        st.sampled_from([*CLEAN.split("\n"), "```", "<!--", "###", "a: [", ": ", "31/02/2026"]), max_size=30
    )
)
@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
def test_no_shuffle_of_lines_stops_the_reader(project, lines):
    assert read_session(project.write(PATH, "\n".join(lines))).id == "38B"


def test_ids_sort_by_number_and_a_clash_is_reported_not_guessed(project):
    for number in ("100", "38B", "9", "38", "037"):
        project.session(number)
    project.write("context/sessions/session-37-twin.md", session_text("37"))
    status = project.json("status")
    assert [row["id"] for row in status["sessions"]] == ["9", "37", "37", "38", "38B", "100"]
    assert len(status["problems"]) == 2
    assert "Several files claim session 37" in project.run("bank", "37", "--note", "x", code=1).stderr


def test_the_newest_entry_is_found_in_a_log_kept_newest_first(project):
    log = "### 2026-04-24 later\nC\n### 2026-04-24\nB\n### Notes\n**Date:** 3 March 2026\nA\n"
    session = read_session(project.write(PATH, session_text("38B") + log))
    assert [entry.summary for entry in session.banks] == ["A", "B", "C"]


def test_an_ambiguous_date_is_named_with_its_line(project):
    path = project.write(PATH, session_text("38B") + "### Bank entry 01/02/2026\nText\n")
    (problem,) = read_session(path).problems
    assert path.read_text().split("\n")[problem.line - 1] == "### Bank entry 01/02/2026"


def test_status_has_the_documented_fields(project):
    thread = project.thread(100_000)
    project.session(threads=[thread], banks=[(ago(60), "Done")])
    row = project.status()
    assert row.pop("last_bank")[-6] in "+-"
    assert row.pop("last_active")
    assert row == {
        "agent": "claude",
        "branch": None,
        "cwd": str(project.root),
        "needs_you": False,
        "asks": False,
        "line": "Started.",
        "id": "32",
        "name": "Targeting",
        "status": "ACTIVE",
        "path": "memory/working-context/session-32-work.md",
        "last_touch": "Audiences rebuilt",
        "threads": [thread.id],
        "thread": thread.id,
        "live": "closed",
        "unread": False,
        "context": {"tokens": 100_000, "window": 400_000, "percent": 25, "level": "ok"}
        | {"compacted": False, "guess": False},
        "banks": 1,
        "unbanked": {"prompts": 1, "files": 0},
        "fanout_today": 0,
        "to_review": False,
        "pull_request": None,
    }


@pytest.mark.parametrize("command", ["status", "brief", "board", "heartbeat 32", "catch-up 32", "doctor"])
def test_escape_sequences_never_reach_the_terminal(project, command):
    project.session(name=HOSTILE, banks=[(ago(5), HOSTILE)], pending=f"- {HOSTILE} (waiting on you)")
    output = project.run(*command.split()).output
    assert output
    assert "\x1b" not in output


def test_the_lifecycle_changes_only_what_it_means_to(project):
    path = project.session()
    before = path.read_text()
    assert project.json("new", "Q3: plan #2", "--from", "32")["path"].endswith("/session-33-q3-plan-2.md")
    made = project.survey().session("33")
    assert (made.name, made.inherited_from, made.objective) == ("Q3: plan #2", "32", "Launch paid search.")

    project.run("rename", "32", "Paid", "ads")
    project.run("end", "32")
    assert path.read_text() == before.replace("Targeting", "Paid ads").replace(
        "status: ACTIVE", "status: ENDED"
    )
    assert "Paid ads" not in project.run("status").stdout
    project.run("archive", "33")
    assert project.json("new", "Next")["id"] == "34"
    assert project.json("reopen", "33")["status"] == "ACTIVE"
    assert [row["id"] for row in project.json("status")["sessions"]] == ["32", "33", "34"]


def test_init_lays_out_a_workspace_and_overwrites_nothing(project):
    project.write("USER.md", "mine")
    assert {"SOUL.md", ".claude/cockpit.toml", "memory/working-context"} <= set(project.json("init")["made"])
    assert project.read("USER.md") == "mine"
    assert project.json("init") == {"made": []}
    assert (project.board().pending, project.board().problems) == ((), ())


def test_the_root_is_found_from_below_or_named(project, monkeypatch):
    project.session()
    monkeypatch.chdir(project.write("src/deep/a.py", "").parent)
    assert project.status()["name"] == "Targeting"
    monkeypatch.chdir(project.home)
    assert project.json("status")["sessions"] == []
    assert project.json("status", "--root", project.root)["sessions"]
    assert json.loads(project.run("--root", project.root, "status", "--json").stdout)["sessions"]
    assert project.json("status", env={"COCKPIT_ROOT": str(project.root)})["sessions"]
    assert "no such folder" in project.run("status", "--root", "missing", code=1).stderr


@pytest.mark.parametrize(
    ("written", "status", "ended"),
    [
        ("🟢 In progress", "IN PROGRESS", "🟢 ENDED"),
        ("ACTIVE — waiting on legal (see #12)", "ACTIVE", "ENDED — waiting on legal (see #12)"),
        ("Closed beta running", "CLOSED BETA RUNNING", "ENDED - Closed beta running"),
        ('"active"', "ACTIVE", '"ENDED"'),
    ],
)
def test_ending_keeps_what_else_the_status_line_says(project, written, status, ended):
    project.write(PATH, f"---\nstatus: {written}\n---\n")
    assert project.status("38B")["status"] == status
    assert project.json("end", "38B")["status"] == "ENDED"
    assert project.read(PATH) == f"---\nstatus: {ended}\n---\n"


def test_a_heading_dated_in_the_future_is_not_the_last_bank(project):
    project.write(PATH, session_text("38B") + "### Plan for 2099-01-15\nLater\n")
    project.run("bank", "38B", "--note", "Today")
    assert read_session(project.root / PATH).last_bank.summary == "Today"
    assert "in the future" in project.json("status")["problems"][0]["message"]


def test_an_archived_session_keeps_its_threads(project):
    project.session(threads=[project.thread(9000)])
    project.run("archive", "32")
    assert project.json("status")["unfiled"] == []
    assert [row["id"] for row in project.json("usage")["sessions"]] == ["32"]
