"""The app left open while fifteen threads work without a break."""

import json
import os
import random
import time
import uuid
from argparse import Namespace
from collections.abc import Iterator
from statistics import median
from typing import Any

import psutil

from benchmarks.figures import Figure, Invalid
from benchmarks.rig import (
    COUNTED,
    FANOUT_LOG,
    SESSIONS,
    STATUS_LOG,
    Rig,
    fanout_line,
    rigged,
    status_line,
    utc,
)
from benchmarks.terminal import Terminal

_TICK = 0.1
_ROWS_A_SECOND = 1
_STEPS_A_TURN = 15
_TURNS_A_BANK = 6


class Worker:
    """One thread as Claude Code and Cockpit's hooks write it: transcript, registry entry and logs."""

    def __init__(self, rig: Rig, index: int) -> None:
        self._rig, self._index, self._chance = rig, index, random.Random(index)
        self._thread, self._tokens, self.rows = str(uuid.uuid4()), 30_000, 0
        self._path = rig.home / f"claude/projects/work/{self._thread}.jsonl"
        self._entry = rig.home / f"claude/sessions/{index}.json"
        for path in (self._path, self._entry):
            path.parent.mkdir(parents=True, exist_ok=True)
        rig.write_session(index, self._thread)
        self.steps = self._work()

    def state(self, status: str) -> None:
        entry = {"pid": os.getpid(), "sessionId": self._thread, "cwd": str(self._rig.root), "status": status}
        now = {"statusUpdatedAt": time.time() * 1000, "waitingFor": "permission prompt"}
        self._entry.write_text(json.dumps(entry | now))

    def _row(self, role: str, content: object) -> None:
        self.rows += 1
        message: dict[str, Any] = {"role": role, "content": content}
        if role == "assistant":
            self._tokens = self._tokens + 400 if self._tokens < 170_000 else 30_000
            usage = {"input_tokens": 3, "cache_read_input_tokens": self._tokens, "output_tokens": 200}
            message |= {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-opus-4-6", "usage": usage}
        row = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self._thread, "cwd": str(self._rig.root)}
        row |= {"timestamp": utc(time.time())}
        self._append(self._path, json.dumps(row | {"message": message}, separators=(",", ":")) + "\n")

    def _append(self, path: str | os.PathLike[str], text: str) -> None:
        with (self._rig.root / path).open("a", encoding="utf-8") as file:
            file.write(text)

    def _tool(self) -> Iterator[None]:
        chance, serial = self._chance, self._chance.getrandbits(48)
        name = chance.choices(("Bash", "Edit", "Agent"), (75, 23, 2))[0]
        given = {"file_path": f"src/part{chance.randrange(60)}.py", "description": "Look into it"}
        call = f"toolu_logged{serial:018}"
        self._row("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        if name == "Agent":
            self._append(FANOUT_LOG, fanout_line(self._index + 10, time.time(), serial))
        yield
        if chance.random() < 0.02:
            self.state("waiting")
            yield from [None] * 5
            self.state("busy")
        self._row("user", [{"type": "tool_result", "tool_use_id": call, "content": "output " * 1000}])
        yield

    def bank(self, summary: str) -> None:
        heading = time.strftime("### Bank entry — %Y-%m-%d %H:%M:%S")
        self._append(self._rig.session(self._index), f"\n{heading}\n{summary}\n")
        self._append(STATUS_LOG, status_line(self._index + 10, time.time(), self.rows))

    def _work(self) -> Iterator[None]:
        while True:
            self.state("busy")
            self._row("user", "Go on with the next part")
            for _ in range(self._chance.randint(1, 2 * _STEPS_A_TURN)):
                yield from self._tool()
            self._row("assistant", [{"type": "text", "text": "That part is done."}])
            self.state("idle")
            yield from [None] * 5
            if self._chance.randrange(_TURNS_A_BANK) == 0:
                self.bank(f"Banked after {self.rows} rows.")


def soak(options: Namespace) -> Iterator[Figure]:
    if not options.soak:
        return
    with rigged(options.corpus) as rig:
        rig.env["CLAUDE_CONFIG_DIR"] = str(rig.home / "claude")
        rig.configure(f"[paths]\nclaude = [{json.dumps(str(options.corpus))}]")
        workers, chance = [Worker(rig, index) for index in range(SESSIONS)], random.Random(0)
        for worker in workers:
            next(worker.steps)
        with Terminal(rig, "cockpit") as app:
            app.wait_for(COUNTED)
            process, samples = psutil.Process(app.process.pid), []
            start, cpu = time.monotonic(), app.cpu()
            while (elapsed := time.monotonic() - start) < options.soak * 60:
                for worker in workers:
                    if chance.random() < _ROWS_A_SECOND * _TICK:
                        next(worker.steps)
                samples.append((process.memory_info().rss / 1e6, process.num_fds(), process.num_threads()))
                app.rest(_TICK)
            share = 100 * (app.cpu() - cpu) / elapsed
            workers[0].bank("StillFollowing")
            followed = app.wait_for("StillFollowing")
        rows = sum(worker.rows for worker in workers)
        if rows < elapsed * SESSIONS * _ROWS_A_SECOND / 2:
            raise Invalid(f"the threads wrote only {rows} rows")
    what = f"Processor time over {options.soak:g} min, with {rows:,} rows written"
    yield Figure(what, share, "% of a core", at_most=5)
    tenth = len(samples) // 10
    early, late = (zip(*part, strict=True) for part in (samples[tenth : 2 * tenth], samples[-tenth:]))
    kinds = (("Memory", "MB", 1.1), ("Open files", "", 1), ("Threads", "", 1))
    for (name, unit, within), before, after in zip(kinds, early, late, strict=True):
        yield Figure(
            f"{name} in the last tenth", median(after), unit, median(before), "In the second", within
        )
    yield Figure("A bank to its paint, at the end (one run)", followed)
