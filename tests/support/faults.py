"""Running one write in a forked child that is killed or starved, and judging what it left behind."""

import json
import os
import random
import re
import shutil
import signal
import sqlite3
import sys
import time
import traceback
import warnings
from contextlib import closing
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import hook_log
from support.state import is_sound
from support.writes import Refused

_MODULES = ("posix", "io", "_io", "fcntl", "sqlite3", "_sqlite3")
_IN_MEMORY = ("BytesIO", "StringIO")
CHANGES = {"write", "fsync", "replace", "rename", "link", "mkdir", "flush"}
"""The calls that need room on the disk."""
_PROFILE = ("content, state FROM rows", "row, text FROM phrasings", "row, action FROM history")
_CALLS = CHANGES | {"open", "unlink", "rmdir", "chmod", "flock", "close", "__exit__", "execute", "truncate"}


def at_each_call(act):
    """From now on, call `act(name, is_before)` on both sides of every call that touches a file."""

    def watch(_, event, function):
        if event in ("c_call", "c_return") and function.__name__ in _CALLS:
            owner = function.__module__ or type(function.__self__).__module__
            if owner in _MODULES and type(function.__self__).__name__ not in _IN_MEMORY:
                act(function.__name__, event == "c_call")

    sys.setprofile(watch)


def in_child(work, kill_after=None):
    """What `work` returned, or None if the child was killed before it could say."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            # Random parts of names must come out the same in each run.
            os.urandom = random.Random(0).randbytes
            try:
                said = {"said": work()}
            except (CockpitError, Refused) as error:
                said = {"refused": str(error)}
            except BaseException:
                said = {"crashed": traceback.format_exc()}
            sys.setprofile(None)
            os.write(writing, json.dumps(said).encode())
        finally:
            os._exit(0)
    os.close(writing)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    outcome = json.loads(data) if data else None
    assert not (outcome and "crashed" in outcome), outcome["crashed"]
    return outcome


def snapshot(top):
    return {Path(at, name): Path(at, name).read_bytes() for at, _, names in os.walk(top) for name in names}


def _timeless(data):
    return re.sub(rb"\d\d:\d\d(:[\d.]+)?|\d{6,}(\.\d+)?|\d+\.\d+|duration_s\W+\d+", b"T", data)


def _profile(path):
    """What the store says, with each delivery counted once whether it is in there or still in the spool."""
    with closing(sqlite3.connect(path)) as database:
        said = [database.execute(f"SELECT {what}").fetchall() for what in _PROFILE]
        given = {uid for (uid,) in database.execute("SELECT uid FROM deliveries")}
    for spooled in path.parent.glob("spool/*.json"):
        given.update(f"{spooled.name}:{uid}" for uid in json.loads(spooled.read_bytes())["rows"])
    return repr([said, len(given)]).encode()


class Scene:
    """A workspace just before a write, with what the write makes of it when nothing goes wrong."""

    def __init__(self, project, write):
        self.project, self.write, self.top = project, write, project.root.parent
        write.prepare(project, 0)
        write.do(project, 0)
        write.prepare(project, 1)
        self._files = snapshot(self.top)
        self._times = {path: path.stat().st_mtime_ns for path in self._files}
        self._folders = {Path(at) for at, _, _ in os.walk(self.top)}
        self.before = self.users_files()
        self.reset()
        self.calls, self.seconds = in_child(self._rehearse)["said"]
        self.after = self.users_files()

    def _rehearse(self):
        calls, start = [], time.monotonic()
        at_each_call(lambda *call: calls.append(call))
        self.write.do(self.project, 1)
        return list(calls), time.monotonic() - start

    def run(self, act=None, kill_after=None, arrange=lambda: None):
        def work():
            arrange()
            at_each_call(act or (lambda *_: None))
            result = self.write.do(self.project, 1)
            # A hook confirms nothing: it must not fail, so it keeps quiet.
            return "unconfirmed" if isinstance(result, str) else getattr(result, "stderr", "")

        return in_child(work, kill_after)

    def reset(self):
        for at, folders, _ in os.walk(self.top):
            for folder in [name for name in folders if Path(at, name) not in self._folders]:
                shutil.rmtree(Path(at, folder))
                folders.remove(folder)
        now = snapshot(self.top)
        for path in now.keys() - self._files.keys():
            path.unlink()
        for path, data in self._files.items():
            if now.get(path) != data:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                os.utime(path, ns=(self._times[path],) * 2)

    def _is_private(self, path):
        return any(path.is_relative_to(self.project.home / "cockpit" / name) for name in ("cache", "state"))

    def users_files(self):
        """Each name's contents, less the times in them. The archive holds the same file as its parent."""
        found = {}
        for path, data in sorted(snapshot(self.top).items()):
            if path.name == "store.sqlite":
                found["the profile"] = [_profile(path)]
            elif path.name == "insights.md" or not (self._is_private(path) or path.suffix == ".tmp"):
                name = re.sub(r"\d{6,}|-\d(?=\.md)|-[0-9a-f]{4}(?=\.md)|/archive", "", str(path))
                found.setdefault(name, []).append(_timeless(data))
        return {name: sorted(contents) for name, contents in found.items()}

    def check(self, *, confirmed):
        """Every file is old or new, and new if the write was confirmed. True if it stopped half-way."""
        now = self.users_files()
        for name in {*now, *self.before, *self.after}:
            allowed = [self.after.get(name)] if confirmed else [self.before.get(name), self.after.get(name)]
            if name.endswith(".jsonl") and not confirmed:
                # A log may have got some of its new lines, each of them whole.
                old, new = (b"".join(files.get(name, [])) for files in (self.before, self.after))
                ends = [line.end() for line in re.finditer(b"\n|^", new) if line.end() >= len(old)]
                allowed += [[new[:end]] for end in ends]
            assert now.get(name) in allowed, f"{name} is neither old nor new: {now.get(name)}"
        files = snapshot(self.top)
        for path, data in files.items():
            assert ".damaged-" not in path.name, path
            if self._is_private(path) and path.suffix == ".json" and "settings" not in str(path.parent):
                assert is_sound(path, {k: v for k, v in json.loads(data).items() if k != "version"}), path
            if path.suffix == ".jsonl" and str(path) != hook_log():
                assert all(map(json.loads, data.splitlines())), path
            if path.suffix == ".sqlite":
                with closing(sqlite3.connect(path)) as database:
                    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return now not in (self.before, self.after) or any(path.suffix == ".tmp" for path in files)

    def check_next_write(self):
        """No lock or litter stands in the way, and everything can still be read."""
        self.write.prepare(self.project, 2)
        self.write.do(self.project, 2)
        assert self.project.json("status")["problems"] == []
        assert not [path for path in snapshot(self.top) if ".damaged-" in path.name]


def kill_somewhere(scene, chance):
    """One SIGKILL: at a file call two times in three, else at any moment. Returns how it ended."""
    scene.reset()
    if chance.random() < 2 / 3:
        # Most calls only read, so half of the draws are from those next to a change.
        near = [i + d for i, (name, _) in enumerate(scene.calls) if name in CHANGES for d in range(6)]
        left = [min(chance.choice(chance.choice([near, range(len(scene.calls))])), len(scene.calls) - 1)]

        def act(*_):
            left[0] -= 1
            if left[0] < 0:
                os.kill(os.getpid(), signal.SIGKILL)

        outcome = scene.run(act)
    else:
        outcome = scene.run(kill_after=chance.uniform(0, scene.seconds))
    assert outcome is None or "said" in outcome, outcome
    half_way = scene.check(confirmed=outcome is not None)
    scene.check_next_write()
    return "finished" if outcome else "half-way" if half_way else "killed"
