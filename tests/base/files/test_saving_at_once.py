"""An editor, or Claude, saves a file at the very moment at which Cockpit writes it."""

import itertools
import os
import sys
import threading

import pytest

from cockpit.base.files import atomic, swap
from cockpit.base.files.errors import FileError
from support.faults import at_each_call


@pytest.fixture
def path(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_bytes(b"old\n")
    return tmp_path / "notes/a.md"


@pytest.fixture
def can_swap(tmp_path):
    names = [tmp_path / "one", tmp_path / "other"]
    for name in names:
        name.touch()
    if not swap.exchange(*map(str, names)):
        pytest.skip("this system cannot swap two files in one step")


def in_place(path, line=b"editor\n"):
    path.write_bytes(path.read_bytes() + line)


def by_rename(path, line=b"editor\n"):
    path.with_suffix(".new").write_bytes(path.read_bytes() + line)
    path.with_suffix(".new").replace(path)


def add_line(path):
    return atomic.rewrite(path, lambda old: (old or b"") + b"cockpit\n")


def saving_at(moment, save, path):
    """Write, with `save` done at that file call. False if the write has fewer calls."""
    calls = itertools.count()
    at_each_call(lambda *_: next(calls) == moment and save(path))
    try:
        add_line(path)
    finally:
        sys.setprofile(None)
    return next(calls) > moment


@pytest.mark.parametrize("save", [in_place, by_rename])
@pytest.mark.usefixtures("can_swap")
def test_a_save_at_any_step_of_a_write_is_kept(path, save):
    for moment in itertools.count():
        path.write_bytes(b"old\n")
        if not saving_at(moment, save, path):
            break
        assert sorted(path.read_bytes().split()) == [b"cockpit", b"editor", b"old"], moment
        assert os.listdir(path.parent) == ["a.md"]
    assert moment > 20


@pytest.mark.skipif(sys.platform == "win32", reason="concerns hard links")
def test_a_file_that_appears_at_any_step_is_not_replaced(path):
    def save(path):
        with path.open("ab") as file:
            file.write(b"editor\n")

    for moment in itertools.count():
        path.unlink()
        if not saving_at(moment, save, path):
            break
        assert sorted(path.read_bytes().split()) == [b"cockpit", b"editor"], moment
    assert moment > 10


@pytest.mark.parametrize("is_told", [True, False])
def test_a_file_that_an_editor_has_emptied_is_not_taken_for_empty(path, monkeypatch, is_told):
    if not is_told:
        monkeypatch.setattr(swap, "has_writer", lambda _: None)
    file = path.open("wb")

    def finish():
        with file:
            file.write(b"old\neditor\n")

    def change(old):
        if not old:
            threading.Timer(0.05, finish).start()
        return old + b"cockpit\n"

    atomic.rewrite(path, change)
    assert path.read_bytes() == b"old\neditor\ncockpit\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows replaces no file that is open")
def test_a_program_that_never_lets_go_does_not_stop_a_write(path, monkeypatch):
    monkeypatch.setattr(atomic, "_PATIENCE", 0.02)
    with path.open("r+b"):
        add_line(path)
    assert path.read_bytes() == b"old\ncockpit\n"


@pytest.mark.usefixtures("can_swap")
def test_two_saves_within_the_swap_are_both_kept(path, monkeypatch):
    exchange, lines = swap.exchange, [b"second\n", b"first\n"]

    def after_a_save(first, second):
        by_rename(path, lines.pop())
        return exchange(first, second)

    monkeypatch.setattr(swap, "exchange", after_a_save)
    with pytest.raises(FileError, match="saved twice") as refusal:
        add_line(path)
    (kept,) = path.parent.glob("a.md.conflict-*")
    assert kept.name in str(refusal.value)
    assert (path.read_bytes(), kept.read_bytes()) == (b"old\nfirst\n", b"old\ncockpit\nsecond\n")


@pytest.mark.usefixtures("can_swap")
def test_a_save_that_the_swap_displaced_outlives_an_interrupt(path, monkeypatch):
    exchange = swap.exchange

    def interrupted(*names):
        by_rename(path)
        exchange(*names)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(swap, "exchange", interrupted)
        add_line(path)
    add_line(path)
    assert [kept.read_bytes() for kept in path.parent.glob("*.conflict-*")] == [b"old\neditor\n"]
