"""Every kind of write, killed half-way, on a full disk and in a read-only folder.

COCKPIT_TEST_KILLS is how many writes are killed in all. COCKPIT_TEST_SMALL_DISK names an empty file system
of a few megabytes, which is then really filled.
"""

import contextlib
import ctypes
import errno
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from support.faults import CHANGES, Scene, kill_somewhere
from support.project import Project
from support.writes import WRITES, Write, furnish

KILLS = int(os.environ.get("COCKPIT_TEST_KILLS", 2 * len(WRITES)))
EACH = -(-KILLS // len(WRITES))


@pytest.fixture(autouse=True)
def on_linux():
    if sys.platform != "linux":
        pytest.skip("forks a warm parent, which is safe only on Linux")


def check_refusal(scene, outcome):
    """There is no traceback, and a success without a warning means that all was written."""
    scene.check(confirmed=outcome.get("said") == "")
    scene.check_next_write()


def with_no_room(scene, chance):
    """From some call on, each one that needs room fails."""
    left = [chance.randrange(sum(name in CHANGES and before for name, before in scene.calls))]

    def fail_later():
        for name in CHANGES & set(dir(os)) - {"write"}:
            setattr(os, name, failing(getattr(os, name)))

    def failing(function):
        def call(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return function(*arguments, **options)

        return call

    scene.reset()
    return scene.run(arrange=fail_later)


def with_short_writes(scene, chance):
    """No file may grow past a size, so a write stops in the middle, as on a full disk."""
    import resource

    sizes = [
        len(data) for name, all_ in scene.after.items() if all_ != scene.before.get(name) for data in all_
    ]
    size = chance.randrange(max(sizes, default=100) + 40)
    scene.reset()
    return scene.run(arrange=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def with_read_only(scene, top):
    def give_up_root():
        # Root ignores modes only through its capabilities. This is version 3 of the call, with none.
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0

    scene.reset()
    folders = [at for at, _, _ in os.walk(top)]
    try:
        for folder in folders:
            os.chmod(folder, 0o555)
        return scene.run(arrange=give_up_root)
    finally:
        for folder in folders:
            os.chmod(folder, 0o755)


@pytest.mark.parametrize("kind", WRITES)
def test_a_write_leaves_every_file_whole_whatever_befalls_it(project, kind, record_property):
    furnish(project)
    scene, chance, endings = Scene(project, WRITES[kind]), random.Random(kind), Counter()
    while endings["killed"] + endings["half-way"] < EACH:
        endings[kill_somewhere(scene, chance)] += 1
    record_property("endings", dict(endings))
    for _ in range(-(-EACH // 3)):
        check_refusal(scene, with_no_room(scene, chance))
        check_refusal(scene, with_short_writes(scene, chance))
    for top in (project.root, project.home):
        check_refusal(scene, with_read_only(scene, top))


def test_a_writer_that_empties_the_file_first_is_caught(project):
    furnish(project)
    scene = Scene(project, Write(lambda project, n: project.write("notes.md", f"Version {n}\n")))
    chance = random.Random(0)
    with pytest.raises(AssertionError, match="neither old nor new"):
        for _ in range(100):
            kill_somewhere(scene, chance)


def test_a_bank_that_cannot_be_written_keeps_its_words(project):
    furnish(project)
    refusal = with_read_only(Scene(project, WRITES["bank"]), project.root)["refused"]
    assert "Permission denied" in refusal
    assert "Bridges need paint" in Path(refusal.rpartition("kept at ")[2].strip()).read_text()


@pytest.fixture
def small_disk(monkeypatch):
    disk = os.environ.get("COCKPIT_TEST_SMALL_DISK")
    if not disk or shutil.disk_usage(disk).total > 64 << 20:
        pytest.skip("COCKPIT_TEST_SMALL_DISK names no file system of at most 64 MB")
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        home = Path(folder, "top/home")
        shutil.copytree(Path.home(), home)
        for name, path in (("HOME", ""), ("CLAUDE_CONFIG_DIR", ".claude"), ("COCKPIT_HOME", "cockpit")):
            monkeypatch.setenv(name, str(home / path))
        project = Project(home.parent / "shop", home)
        monkeypatch.chdir(project.root)
        yield project, Path(folder, "filler")


@pytest.mark.parametrize("kind", WRITES)
def test_a_write_on_a_disk_that_is_really_full(small_disk, kind):
    project, filler = small_disk
    furnish(project)
    scene = Scene(project, WRITES[kind])
    for pages in range(4):
        scene.reset()
        with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        os.truncate(filler, filler.stat().st_size - 4096 * pages)
        outcome = scene.run()
        filler.unlink()
        check_refusal(scene, outcome)
