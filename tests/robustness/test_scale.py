"""The shortcuts that a large workspace needs must give the results of the long way."""

import dataclasses
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cockpit.agents.index import update
from cockpit.base.files.dates import DAY
from cockpit.base.files.folders import cache_folder
from cockpit.base.files.jsonl import Log
from cockpit.base.files.recent_records import RecentLog, recent
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.feed import RefreshThrottle
from cockpit.core.sessions import reader
from cockpit.core.sessions.status_log import status_log
from support.pilot import driving
from support.project import ago
from support.rows import Chain

NOW = time.time()
LOG = ".claude/multi-session-status.jsonl"


def log_text(*days_ago):
    lines = ({"session": 32, "ts": NOW - days * DAY, "summary": f"{days:g}"} for days in days_ago)
    return "".join(json.dumps(line) + "\n" for line in lines)


def lately(project, days=1, now=NOW):
    return [line.summary for line in recent(status_log(project.workspace), now - days * DAY, now)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_logs_past_is_read_once(project, monkeypatch, encoding):
    project.write(LOG, log_text(*range(900, 9, -1), 0.5).encode(encoding))
    assert lately(project) == ["0.5"]
    project.write(LOG, log_text(*range(900, 9, -1), 0.5, 0.1).encode(encoding))
    parsed, record = [], Log._record
    monkeypatch.setattr(Log, "_record", lambda self, line: parsed.append(line) or record(self, line))
    assert (lately(project), len(parsed)) == (["0.5", "0.1"], 2)


def test_only_the_end_of_a_long_log_is_held(project):
    project.write(LOG, log_text(*range(900, 0, -1)))
    log = RecentLog(status_log(project.workspace), NOW, NOW, last=10)
    log.refresh()
    assert [line.summary for line in log.records[-10:]] == [str(days) for days in range(10, 0, -1)]
    assert len(log.records) <= 21


def test_recent_lines_are_found_in_any_order_and_after_any_change(project):
    past = range(900, 9, -1)
    project.write(LOG, log_text(*past, 0.2, *past, 0.5) + "not JSON\n")
    assert lately(project) == lately(project) == ["0.2", "0.5"]
    assert lately(project, 10.5) == ["10", "0.2", "10", "0.5"]
    assert lately(project, now=NOW - 10 * DAY)[:3] == ["11", "10", "0.2"]
    project.write(LOG, log_text(0.3, *past, *past))
    assert lately(project) == ["0.3"]
    for damage in ("{", '{"offset": "x"}', '{"offset": 1e99, "newest": 0, "seam": ""}'):
        for bookmark in Path(cache_folder(), "bookmarks").iterdir():
            bookmark.write_text(damage)
        assert lately(project) == ["0.3"]
    os.remove(project.root / LOG)
    assert lately(project) == []


def test_a_change_on_its_own_is_never_kept_waiting_and_a_run_of_them_is():
    pace, entry = RefreshThrottle([Path("sessions")]), os.path.join("sessions", "7.json")

    def due(now, *paths):
        pace.note(paths)
        if wanted := pace.is_due(now):
            pace.built(now, 0.001)
        return wanted

    assert not due(100)
    assert due(100, "a.jsonl")
    assert not due(100.1, "b.jsonl")
    assert due(100.2, entry)
    assert not due(100.3, entry, "a.jsonl")
    assert due(100.4, "session-1-a.md")
    assert due(100.5, "read.json")
    assert not due(100.6, "a.jsonl")
    assert due(102)
    assert not due(200)


def test_a_board_that_is_kept_equals_a_fresh_one(project):
    threads = [project.thread(50_000, ago(30)) for _ in range(3)]
    project.session(threads=threads[:2], banks=[(ago(60), "First.")])
    threads[0].register(ago(1), "busy")
    kept = BoardBuilder(project.workspace, lambda: NOW)

    def view(board):
        rows = [(r.key, r.threads, r.state, r.context, r.unbanked, r.fanout) for r in board.rows]
        return rows, board.banks, board.calls

    seen = [view(kept.build())]
    for change in (
        lambda: threads[1].prompt(ago(5), "In a closed thread"),
        lambda: threads[0].call(ago(4), "Edit", {"file_path": "a.py"}),
        lambda: project.write(LOG, log_text(*[0.5] * 400, 0.001)),
        lambda: project.session(threads=threads, banks=[(ago(60), "First."), (ago(20), "Second.")]),
        lambda: project.write(LOG, log_text(0.002)),
        lambda: threads[1].path.unlink(),
    ):
        change()
        seen.append(view(kept.build()))
        assert seen[-1] == view(BoardBuilder(project.workspace, lambda: NOW).build()) != seen[-2]


def test_a_partial_board_has_the_first_active_sessions_and_claims_nothing_of_the_rest(project):
    for number in (100, 9, 11, 20):
        project.session(str(number), threads=[project.thread(50_000)], banks=[(ago(60), "Done.")])
    project.write("memory/working-context/session-10-old.md", "---\nsession: 10\nstatus: ENDED\n---\n")
    builder = BoardBuilder(project.workspace, first=2)
    board = builder.build(complete=False)
    assert ([row.id for row in board.rows], board.partial, board.banks) == (["9", "10", "11"], True, ())
    for whole in (
        builder.build(complete=False),
        BoardBuilder(project.workspace, first=2).build(),
        BoardBuilder(project.workspace, first=4).build(complete=False),
    ):
        assert (len(whole.rows), whole.partial, len(whole.banks)) == (5, False, 4)


def test_totals_that_are_kept_up_equal_a_count_of_every_reply(project):
    chance, paid = random.Random(1), 0
    chains = [Chain(project.thread())]
    for _ in range(60):
        chain = chance.choice(chains)
        if chance.random() < 0.2 and chains[0].path.exists():
            chains.append(chains[0].fork(project))
        else:
            paid += (size := chance.randint(1, 999))
            chain.exchange("Go on", "Done.", size)
        if chance.random() < 0.4:
            assert project.json("usage")["totals"]["input"] == paid
    assert len(chains) > 3


def test_helpers_share_a_long_reading(project):
    chains = [Chain(project.thread()) for _ in range(12)]
    for chain in chains:
        chain.exchange("A long one. " * 50_000, "Done.")
    project.session(threads=chains)
    # In a process of its own, since one that has threads starts no helper.
    program = (
        f"import {update.__name__} as u, cockpit.cli.entry as e; u._WORTH_HELPERS = u._BATCH = 1; e.main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "usage", "--json"], capture_output=True, check=True)
    assert (json.loads(done.stdout)["totals"]["input"], done.stderr) == (12_000, b"")
    assert project.status()["unbanked"]["prompts"] == 12


async def test_a_question_wider_than_its_box_keeps_its_end_in_sight(project):
    project.session()
    async with driving(project.workspace, (50, 24)) as driver:
        await driver.press("Q")
        await driver.sees("spends tokens")
        driver.burst("start" + "x" * 60 + "finish")
        await driver.sees("xxfinish")
        await driver.press("home")
        await driver.sees("startxx")


def test_a_board_that_starts_from_a_bookmark_has_every_bank_and_every_bad_line(project):
    project.session()
    for bad in ("", "not JSON\n"):
        project.write(LOG, log_text(*range(2000, 1500, -1)) + bad + log_text(*range(1500, 9, -1)))
        first, second = project.board(), project.board()
        assert (first.banks, first.problems) == (second.banks, second.problems)
        assert (len(second.banks), [problem.line for problem in second.problems]) == (300, [501] * bool(bad))


def test_sessions_from_the_cache_are_those_of_the_files(project, monkeypatch, zone):
    def read():
        return [dataclasses.astuple(session) for session in project.survey().sessions]

    path = project.session(
        threads=[project.thread()], banks=[(ago(n + 60), "Done. " * 200) for n in range(100)]
    )
    os.utime(path, (ago(1), ago(1)))
    right, parsed, parse = read(), [], reader.read_session
    monkeypatch.setattr(reader, "read_session", lambda path: parsed.append(path) or parse(path))
    assert (read(), parsed) == (right, [])
    zone("JST-9")
    assert read() != right
    path.write_text(path.read_text("utf-8").replace("Targeting", "Marketing"), "utf-8")
    assert project.survey().sessions[0].name == "Marketing"


@pytest.mark.parametrize("task", ["- [ ] Chore {}\n", "### Chore {}\n**Status:** READY\n\n"])
@pytest.mark.parametrize("verb", ["close", "keep"])
def test_a_decision_in_a_long_registry_changes_its_item_alone(project, task, verb):
    project.write("pending-tasks-registry.md", "".join(map(task.format, range(1500))))
    before, items = project.read("pending-tasks-registry.md"), project.json("triage")["items"]
    project.run("triage", verb, next(item["id"] for item in items if item["title"] == "Chore 700"))
    pairs = zip(before.split("\n"), project.read("pending-tasks-registry.md").split("\n"), strict=True)
    assert len([old for old, new in pairs if old != new]) == 1
    assert len(project.json("triage")["items"]) == 1500 - (verb == "close")
