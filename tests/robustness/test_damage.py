"""Damaged caches are built again, and damaged state is set aside."""

import copy
import json
import os
import random
import shutil
import sqlite3
from pathlib import Path
from typing import Any

import pytest

from cockpit.agents.index.place import index_path
from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.search.index import Index, Passage
from support.state import FILES, LEAN, is_sound
from support.writes import THREADS, WRITES, Refused, command, furnish, hook

WRONG = (None, True, "text", -1e300, 7, float("nan"), [], [[]], {}, {"a": {"b": 1}})
READERS = {
    "threads": [command("status"), hook("Stop")],
    "status": [command("usage"), hook("UserPromptSubmit", prompt="Go"), hook("Stop"), WRITES["hook-edit"].do],
    "outbox": [command("triage", "packet"), command("catch-up", "40")],
    "alerts.json": [WRITES["app-state"].do],
    "answers.json": [command("triage", "packet")],
    "brief.json": [command("brief")],
    "coverage.json": [command("bank-diff", "32")],
    "cycles.json": [command("ledger")],
    "fanout-budget.json": [command("allow", "32"), hook("PreToolUse", tool_name="Agent")],
    "first-seen.json": [command("triage")],
    "jobs.json": [command("jobs", "list")],
    "memory-budget.json": [command("memory", "budget")],
    "read.json": [command("status")],
    "tally.json": [command("ledger")],
    "triage-trend.json": [command("triage")],
    "undo.json": [command("triage", "undo")],
}


def mutants(value):
    """`value` with each of its parts in turn left out, or replaced by something else."""
    yield from WRONG
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        less = copy.copy(value)
        del less[key]
        yield less
        for mutant in mutants(value[key]):
            other = copy.copy(value)
            other[key] = mutant
            yield other


def test_no_state_that_is_valid_json_can_crash_a_command(project):
    furnish(project)
    for kind in ("bank", "defer", "answer", "brief", "app-state", "allow", "baseline", "job", "adopt"):
        WRITES[kind].do(project, 0)
    for kind in ("hook-start", "hook-stop", "hook-edit", "status-line"):
        WRITES[kind].do(project, 0)
        WRITES[kind].prepare(project, 0)
    files = {path: path.read_bytes() for path in (project.home / "cockpit/state").rglob("*.json")}
    tried, chance = set(), random.Random(0)
    for path, data in sorted(files.items()):
        name = path.name if path.name in READERS else path.parent.name
        # What the shape rejects reads as missing, so only what it lets through can do harm.
        accepted = [m for m in mutants(json.loads(data)) if isinstance(m, dict) and m.pop("version", 0) == 1]
        accepted = [mutant for mutant in accepted if is_sound(path, mutant)] if name in READERS else []
        count = min(len(accepted), int(os.environ.get("COCKPIT_TEST_MUTANTS", 3)))
        for mutant in chance.sample(accepted, count):
            for reader in READERS[name]:
                path.write_text(json.dumps(mutant))
                try:
                    reader(project, 1)
                except Refused as refusal:
                    assert str(refusal).strip()
            tried.add(name)
        path.write_bytes(data)
    assert tried == READERS.keys()


UNTYPED = (dict[str, object], dict[str, Any])


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name][1] not in UNTYPED])
def test_state_of_the_wrong_shape_is_set_aside(tmp_path, name):
    path, record, lean = tmp_path / "state.json", FILES[name][1], name in LEAN
    keys = getattr(record, "__annotations__", ["any"])
    wrong = json.dumps({"version": 1, **{key: [[{"a": None}]] for key in keys}})
    path.write_text(wrong)
    assert state_file.load(path, record, lean=lean) == {}
    with state_file.edit(path, record, lean=lean) as state:
        assert state == {}
    assert [kept.read_text() for kept in path.parent.glob("*.damaged-*")] == [wrong]


@pytest.mark.parametrize(
    "data", [b"", b"\0" * 9, b"[]", b'{"version": "1"}', b"[" * 99_999, b'{"a": "\xff"}'], ids=range(6)
)
def test_state_that_is_no_state_is_set_aside(tmp_path, data):
    path = tmp_path / "read.json"
    path.write_bytes(data)
    with state_file.edit(path, dict[str, int]) as state:
        state["a"] = 1
    assert state_file.load(path, dict[str, int]) == {"a": 1}
    assert [kept.read_bytes() for kept in tmp_path.glob("*.damaged-*")] == [data]


@pytest.mark.parametrize(("name", "key"), [("threads", "at"), ("brief.json", "read")])
def test_unknown_keys_survive_a_write_and_an_impossible_time_is_damage(tmp_path, name, key):
    path, record, lean = tmp_path / "state.json", FILES[name][1], name in LEAN
    path.write_text('{"version": 1, "later": {"a": [1]}}')
    with state_file.edit(path, record, lean=lean) as state:
        state[key] = 5
    assert json.loads(path.read_text()) == {"version": 1, "later": {"a": [1]}, key: 5}
    assert state_file.load(path, record, lean=lean) == {"later": {"a": [1]}, key: 5}
    for time in (-1, 1e300, 10**400, float("nan"), "5"):
        path.write_text(json.dumps({key: time}))
        assert state_file.load(path, record, lean=lean) == {}


def test_an_edit_that_fails_writes_nothing_and_frees_the_lock(tmp_path):
    path = tmp_path / "state.json"
    with pytest.raises(KeyError), state_file.edit(path, dict[str, int]) as state:
        state["a"] = 1
        del state["b"]
    with state_file.edit(path, dict[str, int], hurried=True) as state:
        assert state == {}


def spoiled(data, chance):
    start = chance.randrange(len(data))
    yield data[:start]
    yield data[:start] + bytes([data[start] ^ 1 << chance.randrange(8)]) + data[start + 1 :]
    yield data[:start] + chance.randbytes(len(data[start : start + 512])) + data[start + 512 :]


def test_every_report_is_right_whatever_befalls_the_index_of_transcripts(project):
    def reports():
        unbanked = [row["unbanked"] for row in project.json("status")["sessions"]]
        return unbanked, project.json("usage"), project.json("thread", THREADS[0], "--conversation")

    furnish(project)
    right, path, chance = reports(), Path(index_path()), random.Random(0)
    data = path.read_bytes()
    for damaged in (damaged for _ in range(40) for damaged in spoiled(data, chance)):
        path.write_bytes(damaged)
        assert reports() == right
    shutil.rmtree(path.parent)
    assert reports() == right


@pytest.fixture
def indexed(tmp_path):
    """Returns the index, and the way to search it as a new process would."""

    def read(path):
        return [Passage("fact", 1, 1, path.name, "", f"apple {path.name} " + "pear plum " * 60)]

    def search():
        index.update(dict.fromkeys((tmp_path / f"note{n}" for n in range(30)), read))
        return sorted(index.passages(index.search("apple", 50)).values())

    index = Index(tmp_path / "cache/index.sqlite")
    return index, search


def test_a_search_is_right_whatever_befalls_the_index(indexed):
    index, search = indexed
    right, chance = search(), random.Random(0)
    assert len(right) == 30
    data = index.path.read_bytes()
    rounds = range(int(os.environ.get("COCKPIT_TEST_MUTANTS", 30)))
    for second, damaged in enumerate(damaged for _ in rounds for damaged in spoiled(data, chance)):
        index.path.write_bytes(damaged)
        os.utime(index.path, (second, second))
        assert search() == right
    shutil.rmtree(index.path.parent)
    assert search() == right


def test_a_full_disk_does_not_cost_the_index(indexed):
    index, search = indexed
    search()
    before = index.path.read_bytes()

    def outgrow(database):
        database.execute("PRAGMA max_page_count = 1")
        database.execute("INSERT INTO vectors VALUES (1, zeroblob(100000))")

    with pytest.raises(FileError, match="full") as refusal:
        index.run(outgrow)
    assert isinstance(refusal.value.__cause__, sqlite3.OperationalError)
    assert index.path.read_bytes() == before
