"""Dates, headers, logs and atomic writes."""

import json
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cockpit.base.files import atomic, dates, header, json_edit, jsonl, paths, phrases, state_file
from cockpit.base.files.dates import UnclearDate, find_date, timestamp
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.text import Document
from cockpit.base.system.programs import find_program, runnable

EVENING = datetime(2026, 4, 24, 22, 50).timestamp()
UTC_EVENING = datetime(2026, 4, 24, 22, 50, tzinfo=UTC).timestamp()
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="concerns Windows only")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and file modes")


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-24 22:50",
        "2026-04-24T22:50:00",
        "2026/4/24 22:50",
        "24.04.2026 22:50",
        "24/04/2026 22:50",
        "4/24/26 10:50 PM",
        "April 24th, 2026 at 10:50pm",
        "Fri 24 Apr 2026, 22:50",
        "24-Apr-26 22:50",
        "2026年4月24日 22:50",
        "Bank entry 14 (22:50, 2026-04-24): bids",
        "Apr 24 22:50",
    ],
)
def test_dates_in_any_spelling(text):
    assert find_date(text, now=EVENING + 86_400 * 30) == (EVENING, True)


@pytest.mark.parametrize(
    "value", ["2026-04-24T22:50:00Z", "2026-04-25 00:50+02:00", UTC_EVENING, UTC_EVENING * 1000]
)
def test_log_times(value):
    assert timestamp(value) == timestamp(str(value)) == UTC_EVENING


@pytest.mark.parametrize("value", [None, True, "nan", "[DATE]", 1e30, "0001-01-01", [1], "9999-12-31"])
def test_what_is_no_time(value):
    assert timestamp(value) is None


@pytest.mark.parametrize(("text", "cause"), [("01/02/2026", "day-first"), ("2026-13-45", "not a real date")])
def test_an_unclear_date_is_not_guessed(text, cause):
    with pytest.raises(UnclearDate, match=cause):
        find_date(text)


@given(st.binary(max_size=60))
@settings(derandomize=True, database=None, deadline=None)
def test_any_bytes_are_written_back_unchanged_or_refused(data):
    try:
        document = Document.from_bytes(Path("any.md"), data)
    except FileError as error:
        assert "any.md" in str(error)
    else:
        assert document.stray_line or document.to_bytes() == data


def parsed(text):
    document = Document.from_bytes(Path("x.md"), f"---\n{text}\n---\n".encode())
    return document, header.find_header(document, "session")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("Rule one: never rebase", "Rule one: never rebase"),
        ("Fixed PR #12 today", "Fixed PR #12 today"),
        ("[WIP] cart", "[WIP] cart"),
        ("`make` it", "`make` it"),
        ("NO", "NO"),
        ("22:50", "22:50"),
        ('"a \\"b\\" # c"  # note', 'a "b" # c'),
        ("'it''s'", "it's"),
        ("Legal   # was Contracts", "Legal"),
        (">-\n  two\n  lines", "two lines"),
    ],
)
def test_header_prose_is_text(written, value):
    assert parsed(f"name: {written}\nnext: 1")[1].text("name", prose=True) == value


@given(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=20))
@settings(derandomize=True, database=None, deadline=None)
def test_a_written_value_reads_back_here_and_in_yaml(value):
    document, found = parsed("name: old  # why\nnext: 1")
    header.set_field(document, found, "name", value, prose=True)
    assert header.find_header(document, "session").text("name", prose=True) == value
    assert yaml.load("\n".join(document.lines[1:-1]), yaml.BaseLoader) == {"name": value, "next": "1"}
    assert document.lines[1].endswith("  # why")


@pytest.mark.parametrize(
    ("written", "before"),
    [
        ("other: 1", []),
        ("ids:", []),
        ("ids: []  # by the hook", []),
        ("ids:  # by the hook\n- a  # 2026-04-17\nnext: 1", ["a"]),
        ("ids:\n    - a\n\n# a remark\nnext: 1", ["a"]),
        ("ids: [a, b]", ["a", "b"]),
        ("ids: [\n  a\n  ]", ["a"]),
        ("ids: a", ["a"]),
    ],
)
def test_a_list_grows_in_its_own_style(written, before):
    document, found = parsed(written)
    header.add_item(document, found, "ids", "new", "today")
    assert header.find_header(document, "session").items("ids") == [*before, "new"]
    assert yaml.safe_load("\n".join(document.lines[1:-1]))["ids"] == [*before, "new"]
    assert all(
        comment in document.text for comment in ("# by the hook", "# 2026-04-17") if comment in written
    )


def test_a_log_survives_half_lines_rotation_and_deletion(tmp_path):
    path = tmp_path / "log.jsonl"
    log = jsonl.Log(path, lambda record: record["n"])

    def after(data):
        path.write_bytes(data)
        log.refresh()
        return log.records, [(problem.line, problem.message) for problem in log.problems]

    assert after(b'{"n":1}\n{"n"') == ([1], [])
    assert after(b'{"n":1}\n{"n":2}') == ([1, 2], [])
    assert after(b'{"n":1}\n{"n":2}\noops\n{"N":3}\n') == (
        [1, 2, 3],
        [(3, "skipped this line: it is not JSON")],
    )
    assert after(b'{"n":7}\n' * 9) == ([7] * 9, [])
    path.unlink()
    log.refresh()
    assert log.records == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_appending_keeps_a_logs_encoding_and_skips_past_a_half_line(tmp_path, encoding):
    path = tmp_path / "log.jsonl"
    path.write_bytes('{"n":"é"}\r\n{"n'.encode(encoding))
    log = jsonl.Log(path, lambda record: record["n"])
    log.refresh()
    jsonl.append(path, {"n": 2})
    log.refresh()
    assert log.records == ["é", 2]
    assert path.read_bytes().decode(encoding).endswith('{"n\r\n{"n":2}\r\n')


def test_a_save_by_another_program_during_a_write_is_not_lost(tmp_path):
    path = tmp_path / "notes.md"
    path.write_bytes(b"one")

    def change(data):
        if data == b"one":
            path.write_bytes(b"one two")
        return data + b" three"

    atomic.rewrite(path, change)
    assert path.read_bytes() == b"one two three"
    assert sorted(os.listdir(tmp_path)) == ["home", "notes.md"]


@posix_only
def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "real.md", tmp_path / "link.md"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    atomic.write_bytes(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_write_waits_for_a_reader_to_let_go(tmp_path):
    path = tmp_path / "notes.md"
    path.write_bytes(b"old")
    threading.Timer(0.1, path.open("rb").close).start()
    atomic.write_bytes(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_lock_excludes_other_processes_until_its_holder_dies(tmp_path):
    path = str(tmp_path / "notes.md")
    code = f"from cockpit.base.files.lock import Lock\nwith Lock({path!r}): print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        with pytest.raises(FileError, match="still writing"), Lock(path, timeout=0.1):
            pass
        holder.kill()
    assert atomic.rewrite(path, lambda _: b"mine")


def test_damaged_state_is_set_aside_and_newer_state_is_left_alone(tmp_path):
    path = tmp_path / "state.json"
    path.write_text("{broken")
    with state_file.edit(path, dict[str, int]) as state:
        state["a"] = 1
    assert state_file.load(path, dict[str, int]) == {"a": 1}
    assert [file.read_text() for file in tmp_path.glob("state.json.damaged-*")] == ["{broken"]
    path.write_text('{"version": 99}')
    with pytest.raises(FileError, match="newer Cockpit"), state_file.edit(path, dict[str, int]) as state:
        state["a"] = 2


@pytest.mark.parametrize(
    "text", ['{"a": [1], "b": "}"}', '{\r\n\t"a": [\r\n\t\t1\r\n\t],\r\n\t"b": "\\u007d"\r\n}']
)
def test_json_edits_undo_exactly(text):
    edited = json_edit.append(json_edit.append(text, ["a"], None, {"x": [2]}), [], "c", 3)
    assert json.loads(edited) == {"a": [1, {"x": [2]}], "b": "}", "c": 3}
    assert json_edit.remove(json_edit.remove(edited, ["c"]), ["a", 1]) == text


def test_windows_paths_compare_without_case_or_slashes():
    assert paths.relative("e:\\Work\\Shop\\src\\A.py", "E:/work/shop") == "src/A.py"
    assert not paths.is_inside("/work/shop-old/a.py", "/work/shop")


def test_cleaning_leaves_nothing_for_a_terminal_to_obey():
    assert phrases.clean("a\x1b[2J\x9b\udcb2\u202e\nb") == "a␛[2J\ufffd\ufffd\ufffd\nb"


@windows_only
def test_a_batch_launcher_gets_its_arguments_whole(tmp_path, monkeypatch):
    folder = tmp_path / "npm files"
    folder.mkdir()
    (folder / "claude").write_text("#!/bin/sh\n")
    (folder / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (folder / "claude.cmd").write_text(f'@"{sys.executable}" "{folder / "show.py"}" %*\n')
    monkeypatch.setenv("PATH", f"{folder};{os.environ['PATH']}")
    assert find_program("claude").endswith("claude.cmd")
    arguments = ["/cockpit:resume 32", "R&D", "a|b", "C:\\a b\\"]
    assert (
        json.loads(subprocess.run(runnable(["claude", *arguments]), capture_output=True).stdout) == arguments
    )
    with pytest.raises(CockpitError, match="safely"):
        runnable(["claude", "%PATH%"])


def test_a_time_near_zero_can_be_shown_on_any_system():
    assert dates.day_start(dates.local_day(7)) == 0
    assert dates.iso(7)[:4] in ("1969", "1970")


def test_of_files_written_together_one_that_fails_holds_up_no_other_and_leaves_nothing(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").write_bytes(b"old")
    names = ["file/below", "new", "folder", "file"]
    failures = atomic.write_together({str(tmp_path / name): name.encode() for name in names}, 0o600)
    assert set(failures) == {str(tmp_path / "file/below"), str(tmp_path / "folder")}
    assert list(tmp_path.glob("*.tmp")) == []
    assert [(tmp_path / name).read_bytes() for name in ("new", "file")] == [b"new", b"file"]
