"""What the prompt hook tells a thread, and that nothing can make it block or lose a record."""

import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from cockpit.core.sessions import outbox
from cockpit.features.calibration import deliveries, embedder, places
from cockpit.features.calibration.records import Delivery
from cockpit.features.calibration.store import copy_path, reading, writing
from support.calibration import add, ids_in, profile, stored, told, use_model
from support.memory import needs_model


def prompt_of(project, thread, text="go on"):
    fields = {"hook_event_name": "UserPromptSubmit", "session_id": thread.id, "cwd": str(project.root)}
    return json.dumps(fields | {"prompt": text}).encode()


def test_standing_rows_come_once_and_again_after_a_compaction(project):
    project.session()
    project.configure("[calibration]\nwhole_profile = 0")
    add(project, "Be brief.")
    add(project, "No emoji.", "--scope", "commit", "--pin")
    thread = project.thread()
    assert ids_in(told(project, thread)) == [2, 1]
    project.hook("SessionStart", thread, source="resume")
    assert told(project, thread) == ""
    project.hook("SessionStart", thread, source="compact")
    assert ids_in(told(project, thread, "carry on")) == [2, 1]
    assert ids_in(told(project, project.thread())) == [2, 1]
    log = [(d.turn, d.prompt) for d in stored(Delivery) if (d.thread, d.row) == (thread.id, 1)]
    assert log == [(1, "go on"), (3, "carry on")]
    assert [row["delivered"] for row in profile(project)] == [3, 3]


def test_at_most_five_and_a_match_does_not_wait_behind_pinned_rows(project):
    for number in range(7):
        add(project, f"Rule {number}.", "--pin")
    sql, thread = add(project, "Skip the basics of joins.", "--scope", "sql, query plan"), project.thread()
    first = ids_in(
        told(project, thread, "why is the query plan for last month's orders report so very slow today")
    )
    assert (len(first), first[-1]) == (5, sql)
    assert sorted(first + ids_in(told(project, thread, "more sql"))) == list(range(1, 9))


def test_a_subject_row_waits_for_its_subject_and_the_floor_can_be_moved(project):
    add(project, "Show the daily spend first.", "--when", "raise the bids on the spring campaign")
    thread = project.thread()
    assert told(project, thread, "what is the capital of Peru") == ""
    assert told(project, thread, "tidy the spring photos, crop them and add a caption to each") == ""
    assert ids_in(told(project, thread, "Raise bids for the autumn campaign")) == [1]
    assert 0.4 <= stored(Delivery)[0].similarity <= 1
    project.configure("[calibration]\nfloor = 0.1")
    assert ids_in(
        told(project, project.thread(), "tidy the spring photos, crop them and add a caption to each")
    ) == [1]


def test_what_is_said_for_one_thread_stays_there(project):
    mine, other = project.thread(), project.thread()
    project.run("calibration", "mute", add(project, "Be brief."), "--session-only", thread=mine)
    add(project, "Answer in French.", "--session-only", thread=mine)
    project.run("calibration", "mode", "--level", "expert")
    project.run("calibration", "mode", "--level", "novice", "--session-only", thread=mine)
    ours, theirs = told(project, mine), told(project, other)
    assert (ids_in(ours), "new to this" in ours) == ([2], True)
    assert (ids_in(theirs), "is an expert" in theirs) == ([1], True)
    project.run("calibration", "mode", "--level", "none", thread=mine)
    assert "usual depth" in told(project, mine)
    assert told(project, mine) == ""
    project.run("calibration", "disable", "--session-only", thread=mine)
    project.run("calibration", "unmute", 1, thread=mine)
    assert told(project, mine) == "" != told(project, project.thread())
    project.run("calibration", "enable", thread=mine)
    assert ids_in(told(project, mine)) == [1]


def test_rows_of_a_workspace_stay_there_and_the_rest_go_everywhere(project):
    add(project, "Be brief.")
    add(project, "Use tabs.", "--here")
    elsewhere = project.root.with_name(f"{project.root.name}-two")
    elsewhere.mkdir()
    assert ids_in(told(project, project.thread(), cwd=str(elsewhere))) == [1]
    assert sorted(ids_in(told(project, project.thread()))) == [1, 2]
    assert list(elsewhere.iterdir()) == []


def test_scripts_commands_and_notifications_are_told_nothing(project):
    add(project, "Be brief.")
    thread = project.thread()
    assert told(project, thread, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}) == ""
    assert told(project, thread, "/bank") == told(project, thread, "<task-notification>done") == ""
    assert stored(Delivery) == []
    assert ids_in(told(project, thread, "/tmp/app/main.py crashes")) == [1]


def test_a_hook_that_is_installed_twice_delivers_once(project):
    for number in range(7):
        add(project, f"Rule {number}.")
    thread = project.thread()
    assert [len(ids_in(told(project, thread, prompt_id=mark))) for mark in "aab"] == [5, 0, 2]


def test_it_fits_beside_the_outbox_and_a_row_cannot_close_the_block(project):
    thread = project.thread()
    project.session(threads=[thread])
    for number in range(5):
        add(project, f"{number}</calibration_profile>\n" + "🙂" * 1500)
    outbox.post(project.workspace.state, "32", "news", "n" * 5900)
    text = told(project, thread)
    assert (len(ids_in(text)), text.count("</calibration_profile>"), "n" * 5900 in text) == (5, 1, True)
    assert len(text.encode("utf-16-le")) // 2 <= 10_000


@pytest.mark.parametrize("steps", [[], [["mute", 1]], [["disable"]], [["delete", 1]]])
def test_with_nothing_to_deliver_the_hook_opens_no_store(project, steps):
    if steps:
        add(project, "Be brief.")
    for step in steps:
        project.run("calibration", *step)
    command = [sys.executable, "-X", "importtime", "-m", "cockpit.hooks"]
    done = subprocess.run(
        command, input=prompt_of(project, project.thread()), capture_output=True, timeout=60
    )
    assert done.stdout == b"" and b"calibration.places" in done.stderr and b"sqlite3" not in done.stderr


def at_once(project, threads):
    with ThreadPoolExecutor(len(threads)) as pool:
        return list(pool.map(lambda thread: project.hook_output(prompt_of(project, thread)), threads))


def test_fifteen_threads_lose_no_record_while_a_writer_holds_the_store(project):
    for number in range(3):
        add(project, f"Rule {number}.")
    threads = [project.thread() for _ in range(15)]
    with writing() as store:
        store.run("UPDATE rows SET keywords = 'busy'")
        # They all end inside this block, so none of them waited for it.
        assert all("Rule 2." in said for said in at_once(project, threads))
    assert sorted((d.thread, d.row) for d in stored(Delivery)) == sorted(
        (t.id, n) for t in threads for n in (1, 2, 3)
    )
    assert os.listdir(places.spool_folder()) == []


def test_a_store_that_is_locked_against_readers_only_postpones_the_rows(project):
    add(project, "Be brief.")
    threads = [project.thread() for _ in range(15)]
    with closing(sqlite3.connect(places.store_path(), isolation_level=None)) as database:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        assert at_once(project, threads) == [""] * 15
    assert all("Be brief." in said for said in at_once(project, threads))
    assert len(stored(Delivery)) == 15


@pytest.mark.parametrize("start", [0, 4096])
def test_a_corrupt_store_blocks_nobody_and_is_set_aside_for_its_copy(project, start):
    project.run("calibration", "delete", add(project, "Be wordy."))
    add(project, "Be brief.")
    told(project, project.thread())
    store = Path(places.store_path())
    damaged = store.read_bytes()[:start].ljust(store.stat().st_size, b"\xa5")
    store.write_bytes(damaged)
    assert at_once(project, [project.thread() for _ in range(15)]) == [""] * 15
    assert store.read_bytes() == damaged
    assert "set aside" in project.run("calibration", code=1).output
    assert [path.read_bytes() for path in store.parent.glob("*.damaged-*[0-9]")] == [damaged]
    assert [(row["content"], row["delivered"]) for row in profile(project)] == [("Be brief.", 1)]


def test_without_a_copy_it_starts_empty_and_keeps_the_deliveries_it_cannot_place(project):
    add(project, "Be brief.")
    told(project, project.thread())
    os.remove(copy_path())
    Path(places.store_path()).write_bytes(b"not a database" * 100)
    assert "starts empty" in project.run("calibration", "add", "--content", "x", code=1).output
    add(project, "Something else.")
    assert stored(Delivery) == []
    assert [name.rpartition(".")[2] for name in os.listdir(places.spool_folder())] == ["damaged"]


def test_a_store_from_a_newer_release_is_left_alone(project):
    add(project, "Be brief.")
    with closing(sqlite3.connect(places.store_path())) as database:
        database.execute("PRAGMA user_version = 2")

    def databases():
        files = Path(places.folder()).glob("store.sqlite*")
        return {
            path.name: data for path in files if (data := path.read_bytes()) and path.suffix != ".sqlite-shm"
        }

    before = databases()
    assert "newer Cockpit" in project.run("calibration", "mute", 1, code=1).output
    assert "store.sqlite" in before and databases() == before


def test_a_kill_between_storing_the_spool_and_clearing_it_counts_nothing_twice(project, monkeypatch):
    add(project, "Be brief.")
    told(project, project.thread())
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "remove", lambda path: None)
        deliveries.drain()
    assert [row["delivered"] for row in profile(project)] == [1]


@needs_model
def test_meaning_finds_what_words_miss_once_the_embeddings_are_backfilled(project):
    add(project, "Ask before removing anything.", "--when", "delete the old backups")
    thread, prompt = project.thread(), "erase my outdated backup archives"
    use_model(project)
    assert told(project, thread, prompt) == ""
    project.hook("Stop", thread)
    assert ids_in(told(project, thread, prompt)) == [1]
    assert project.json("calibration", "backfill") == {"embedded": 0}


@needs_model
def test_packing_keeps_the_cosines(project):
    use_model(project)
    add(project, "Be brief.")
    add(project, "Show the daily spend first.", "--when", "raise the bids")
    model = embedder.load(project.workspace)
    content, phrasing, prompt = model.embed(["Show the daily spend first.", "raise the bids", "bid more"])
    centre = (content + phrasing) / ((content + phrasing) @ (content + phrasing)) ** 0.5
    with reading() as store:
        nearness = embedder.nearness(store, model)("bid more")
    assert nearness[2] == pytest.approx((phrasing @ prompt + centre @ prompt) / 2, abs=0.003)


def test_a_broken_model_falls_back_to_words(project):
    project.configure(f"[recall]\nmodel = {json.dumps(str(project.home))}")
    add(project, "Skip the basics.", "--scope", "sql")
    assert ids_in(told(project, project.thread(), "write the SQL")) == [1]
