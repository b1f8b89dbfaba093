"""Bytes become the text that the user typed, and go back as the same bytes or not at all."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cockpit.base.files import jsonl, phrases
from cockpit.base.files.decoding import decode
from cockpit.base.files.errors import FileError
from cockpit.base.files.text import edit_document, read_document

TITLES = ["Größe prüfen", "Müller fragen: „Fuß“ oder Größe", "Ask “CAFÉ” about the £5 fee", "£5", "é"]
TITLES += ["Le « café\xa0» est là", "L’été…” déjà"]


@pytest.mark.parametrize("title", TITLES, ids=ascii)
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-16-le", "utf-32"]
)
def test_a_note_is_read_and_added_to_in_its_own_encoding(tmp_path, title, encoding):
    path, mark = tmp_path / "note.md", "\ufeff" * (encoding == "utf-16-be")
    path.write_bytes(f"{mark}{title}\n".encode(encoding))
    assert read_document(path).lines == [title]
    edit_document(path, lambda document: document.splice(1, 1, ["Übergröße"]))
    assert path.read_bytes() == f"{mark}{title}\nÜbergröße\n".encode(encoding)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
@settings(derandomize=True, database=None, deadline=None, max_examples=2000)
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == (text, "utf-8")


def test_a_file_in_no_one_encoding_is_read_but_not_written(tmp_path):
    path, data = tmp_path / "note.md", "“Tea” ".encode() + b"caf\xe9\n"
    path.write_bytes(data)
    assert read_document(path).lines == ["“Tea” caf\ufffd"]
    with pytest.raises(FileError, match=r"note\.md.*save it as UTF-8"):
        edit_document(path, lambda document: document.splice(0, 0, ["New"]))
    assert path.read_bytes() == data


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\x81"], ids=ascii)
@pytest.mark.parametrize("name", ["Café Zürich", "Zoé", "Łódź", "Привет", "日本", "Go 🙂"], ids=ascii)
def test_one_stray_byte_is_reported_with_its_line_and_garbles_nothing_else(project, name, stray):
    path = project.session(name=name)
    data = path.read_bytes().replace(b"paid search", b"paid " + stray + b" search")
    path.write_bytes(data)
    line = data[: data.index(b"Launch paid")].count(b"\n") + 1
    (problem,) = project.json("status")["problems"]
    assert (project.status()["name"], problem["line"]) == (name, line)
    assert f"line {line}: the file mixes" in project.run("bank", "32", "--note", "Rückgabe", code=1).stderr
    assert path.read_bytes() == data


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_line_past_the_limit_is_skipped_without_being_loaded(tmp_path, monkeypatch, end):
    monkeypatch.setattr(jsonl, "MAX_BYTES", 1 << 20)
    path = tmp_path / "log.jsonl"
    path.write_bytes(end.join([b'{"n": 1}', b"x" * 40_000_000, b'{"n": 3}', b""]))
    log = jsonl.Log(path, lambda record: record["n"])
    tracemalloc.start()
    log.refresh()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (log.records, [problem.line for problem in log.problems]) == ([1, 3], [2])
    assert peak < 10_000_000


@pytest.mark.parametrize("emoji", ["👩‍💻", "❤️", "👍🏽", "🇩🇪", "日"], ids=ascii)
def test_an_emoji_takes_two_cells(emoji):
    assert phrases.fit(f"{emoji}x", 5) == f"{emoji}x  "
