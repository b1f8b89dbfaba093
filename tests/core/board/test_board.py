"""Sessions joined to threads: state, unbanked work, fan-out, the brief and usage."""

import json
import shutil
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime

import pytest

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files.dates import iso, local_day
from cockpit.core.board.advice import advice
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.wording import context_words, state_words
from cockpit.core.sessions.bindings import set_binding
from cockpit.features.brief.daily import begin_sitting
from support.project import ago, session_text

DAYS = 24 * 60


@pytest.fixture
def thread(project):
    made = project.thread(50_000)
    project.session(threads=[made])
    return made


def command(thread, ts, name, **fields):
    thread.row("user", ts, message={"content": f"<command-name>/{name}</command-name>"}, **fields)


@pytest.mark.parametrize(
    ("status", "live"),
    [("waiting", "needs-you"), ("busy", "working"), ("idle", "idle"), ("shell", "idle"), ("novel", "idle")],
)
def test_the_registry_gives_the_state(project, thread, status, live):
    thread.register(ago(1), "waiting")
    thread.register(ago(1), status)
    assert project.status()["live"] == live


def test_an_entry_left_by_a_dead_or_replaced_process_is_no_alarm(project, thread):
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    for fields in ({"pid": gone.pid}, {"startedAt": ago(400 * DAYS) * 1000}, {"pid": -1}):
        thread.register(ago(1), "waiting", **fields)
        assert project.status()["live"] == "closed"


def test_a_registry_entry_caught_half_written_does_not_close_the_thread(project, thread):
    thread.register(ago(1), "busy")
    builder = BoardBuilder(project.workspace)
    builder.build()
    thread.registry_path.write_text('{"pid"')
    assert builder.build().rows[0].state.live == "working"


def test_a_thread_in_an_editor_is_live_and_its_state_comes_from_the_transcript(project, thread):
    thread.register(ago(1), "", entrypoint="claude-vscode")
    thread.prompt(time.time(), "Go")
    assert project.status()["live"] == "working"
    thread.row("user", time.time(), message={"content": "[Request interrupted by user]"})
    command(thread, time.time(), "cost")
    thread.row("user", time.time(), message={"content": "<bash-input>ls</bash-input>"})
    assert project.status()["live"] == "idle"
    assert "an editor" in project.run("resume", "32", code=1).stderr


def test_an_old_cli_with_no_registry_is_unknown_never_an_alarm(project, thread):
    shutil.rmtree(project.claude / "sessions")
    waiting = {"content": [{"type": "tool_use", "name": "Bash", "id": "t"}]}
    thread.row("assistant", ago(5), message=waiting, version="2.0.14")
    assert project.status()["live"] == "unknown"
    thread.row("assistant", time.time(), message=waiting, version="2.0.14")
    assert project.status()["live"] == "working"


def test_background_agents_show_until_they_report(project, thread):
    for call in ("a", "b"):
        thread.reply(ago(1), {"type": "tool_use", "id": call, "name": "Agent", "input": {}})
        result = {"content": [{"type": "tool_result", "tool_use_id": call}]}
        thread.row("user", ago(1), message=result, toolUseResult={"status": "async_launched"})
    thread.register(ago(1), "busy")
    assert state_words(project.board().rows[0])[1] == "2 agents"
    report = {"content": "<task-notification><tool-use-id>a</tool-use-id></task-notification>"}
    thread.row("user", ago(1), message=report, origin={"kind": "task-notification"})
    assert state_words(project.board().rows[0])[1] == "1 agent"
    assert project.status()["unbanked"]["prompts"] == 1


def test_the_current_thread_is_the_live_one_else_the_last_active_never_the_newest_file(project):
    recent, older, other = (project.thread(9000, at=ago(minutes)) for minutes in (5, 50, 1))
    project.session(threads=[recent, older, str(uuid.uuid4())])
    project.session("25", threads=[other])
    assert project.status()["thread"] == recent.id
    older.register(ago(1), "idle")
    assert project.status()["thread"] == older.id


def test_unfiled_threads_are_this_workspaces_and_a_persons(project):
    mine, below = project.thread(9000), project.thread(9000, cwd=project.root / "src")
    project.thread(9000, cwd=project.root.with_name("shop-src"))
    project.thread(9000, at=ago(30 * DAYS))
    project.thread().row("user", ago(1), message={"content": "scripted"}, entrypoint="sdk-cli")
    set_binding(project.workspace, project.thread(9000).id, role="bank")
    unfiled = project.json("status")["unfiled"]
    assert {(row["thread"], row["name"]) for row in unfiled} == {
        (t.id, "Please start") for t in (mine, below)
    }
    project.run("new", "First")
    project.run("adopt", mine.id[:8], "1")
    assert project.status("1")["threads"] == [mine.id]
    assert [row["thread"] for row in project.json("status")["unfiled"]] == [below.id]


def test_unbanked_work_leaves_out_housekeeping_and_takes_in_subagents(project):
    thread = project.thread(9000, at=ago(90))
    path = project.session(threads=[thread], banks=[(ago(60), "By hand")])
    command(thread, ago(50), "bank")
    thread.call(ago(49), "Edit", {"file_path": str(project.root / "MEMORY.md")})
    command(thread, ago(45), "model")
    thread.prompt(ago(40), "Real work")
    for name in (path, project.root / "a.py", "a.py"):
        thread.call(ago(39), "Edit", {"file_path": str(name)})
    helper = project.thread()
    helper.call(ago(38), "Write", {"file_path": str(project.root / "b.py")})
    helper.call(time.time() - 1, "Task", {"description": "Nested"})
    nested = thread.path.with_suffix("") / "subagents/workflows/one/agent-1.jsonl"
    nested.parent.mkdir(parents=True)
    helper.path.rename(nested)
    thread.reply(time.time(), "Done")
    assert project.json("bank-diff", "32")["files"] == ["a.py", "b.py"]
    assert (project.status()["unbanked"], project.status()["fanout_today"]) == ({"prompts": 1, "files": 2}, 1)


def test_an_entry_with_only_a_day_is_timed_by_the_write_that_made_it(project):
    noon = datetime(2026, 4, 20, 12).timestamp()
    thread = project.thread(9000, at=noon)
    path = project.write(
        "context/sessions/session-32-x.md", session_text(threads=[thread.id]) + "### 2026-04-20\nx"
    )
    command(thread, noon + 60, "bank")
    thread.call(noon + 70, "Edit", {"file_path": str(path)})
    thread.prompt(noon + 600, "After the bank")
    assert project.status()["unbanked"]["prompts"] == 1


def test_fan_out_counts_each_start_once_and_to_dos_apart(project, thread):
    now = time.time() - 1
    with_id = thread.call(now, "Agent", {"description": "Logged with its id"})
    thread.call(now, "Task", {"description": "Logged by subject"})
    thread.call(now, "TaskCreate", {"subject": "A to-do"})
    thread.call(now, "Agent", {"description": "Denied"}, failed=True)
    lines = [
        {"session": "032", "ts": iso(now), "tool": "Agent", "tool_use_id": with_id},
        {"session": 32, "ts": now * 1000, "task_subject": "Logged by subject"},
        {"session": thread.id, "ts": now, "task_subject": "A to-do"},
        {"session": 32, "ts": now, "task_subject": "Only in the log"},
        {"session": 32, "ts": now - 3 * 86_400, "task_subject": "Earlier"},
    ]
    project.write(".claude/fanout-log.jsonl", "".join(json.dumps(line) + "\n" for line in lines) + '{"sess')
    (found,) = project.json("fanout")["sessions"]
    assert (found["today"], found["todos_today"], len(found["calls"])) == (3, 1, 5)
    assert (project.status()["fanout_today"], project.json("status")["problems"]) == (3, [])


def test_the_status_log_adds_only_banks_that_no_file_shows(project):
    project.session(banks=[(ago(10), "In the file")])
    lines = [
        {"session": 32, "ts": ago(10), "summary": "In the file"},
        {"session": "25", "ts": ago(5), "filesTouched": ["a.py"]},
    ]
    project.write(".claude/multi-session-status.jsonl", "\n".join(map(json.dumps, lines)))
    assert [(bank.session, bank.summary) for bank in project.board().banks] == [
        ("25", "a.py"),
        ("32", "In the file"),
    ]


def test_a_full_context_is_advised_to_cycle_even_after_a_bank(project, thread):
    thread.compact(ago(6))
    for minutes, tokens in ((4, 287_000), (2, 307_000), (0, 327_000)):
        thread.reply(int(ago(minutes + 1)), "Working", tokens)
    thread.register(ago(1), "busy")
    (piece,) = advice(project.board())
    assert (piece.kind, piece.action) == ("critical", "cycle")
    assert context_words(piece.row.context) == "327k of 400k, compacts in ~4m of work"
    project.run("bank", "32", "--note", "Saved")
    (piece,) = advice(project.board())
    assert (piece.action, piece.headline) == ("cycle", f"is at {piece.row.context.percent}%: cycle it")
    assert piece.reason.endswith("all banked")


def test_the_brief_answers_five_questions_with_sources(project):
    waiting, expiring = project.thread(9000), project.thread(9000, at=ago(27.5 * DAYS))
    waiting.register(ago(4), "waiting")
    month_ago = local_day(ago(30 * DAYS))
    pending = f"- Approve the copy (waiting on you)\n- Old chore (added {month_ago})"
    project.session("32", threads=[waiting], banks=[(ago(1), "Bids capped")], pending=pending)
    project.session("36", "Legal", [expiring], pending="")
    brief = project.json("brief")
    assert {part: [line["text"] for line in lines] for part, lines in brief.items() if part != "since"} == {
        "needs_you": ["Targeting waits for permission (4m)"],
        "at_risk": ["Legal may lose its transcript in 2d: bank it"],
        "moved": ["Bids capped"],
        "waits_on_you": ["Approve the copy"],
        "stale": ["Legal has gone quiet", "Old chore"],
    }
    (source,) = brief["waits_on_you"]
    assert "Approve" in project.read(source["path"]).split("\n")[source["line"] - 1]
    assert "## Who needs me\n\n- **32** Targeting waits" in project.run("brief").stdout
    assert max(map(len, project.run("board").stdout.splitlines())) <= 40


def test_what_moved_is_measured_from_the_previous_sitting(project):
    first = time.time()
    assert (
        begin_sitting(project.workspace, first)
        == begin_sitting(project.workspace, first + 60)
        == first - 86_400
    )
    assert begin_sitting(project.workspace, first + 9000) == first + 60


def test_usage_counts_a_copied_reply_once_and_for_its_parent(project, thread):
    for marked in (True, False):
        fork = project.thread()
        rows = [json.loads(line) for line in thread.path.read_text().splitlines()]
        extra = {"sessionId": fork.id, "requestId": "new"} | (
            {"requestSessionId": thread.id} if marked else {}
        )
        fork.path.write_text("".join(json.dumps(row | extra) + "\n" for row in rows))
        fork.reply(ago(1), "Own reply", 2000)
    Transcript(project.claude, project.home / "elsewhere").reply(ago(1), "Another project", 2000)
    for _ in ("read", "cached"):
        assert {row["id"]: row["output"] for row in project.json("usage")["sessions"]} == {
            "32": 400,
            None: 800,
        }
    assert project.json("usage", "--all")["totals"]["output"] == 1600
    thread.path.unlink()
    assert project.json("usage")["totals"]["output"] == 1200


def test_usage_days_are_local_days_across_a_clock_change(project, zone):
    zone("PST8PDT,M3.2.0,M11.1.0")
    thread = project.thread()
    for day, hour in ((8, 4), (8, 8), (9, 6), (9, 7)):
        thread.reply(datetime(2026, 3, day, hour, 8, tzinfo=UTC).timestamp(), "Hi")
    days = {row["day"]: row["output"] for row in project.json("usage")["days"]}
    assert days == {"2026-03-07": 400, "2026-03-08": 800, "2026-03-09": 400}
