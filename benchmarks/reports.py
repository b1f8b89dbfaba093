"""Every report, with all that it reads at one size and at ten times that."""

import json
import os
import random
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.figures import Figure
from benchmarks.rig import Rig, fanout_line, status_line, utc
from cockpit.agents.claude.sample import Transcript
from cockpit.agents.llm import ledger
from cockpit.agents.llm.records import Spent
from cockpit.base.workspace.workspace import open_workspace
from cockpit.features.calibration import rows
from cockpit.features.calibration.records import Preference
from cockpit.features.calibration.store import writing

REPORTS = (
    *("status", "board", "brief", "requests", "supervise", "route dabeci", "doctor", "catch-up 10"),
    *("triage", "triage packet", "triage loops", "triage inbox", "usage", "fanout", "thread {thread}"),
    *("timeline", "retro", "learnings", "checkpoint list", "ledger", "jobs log", "export {folder}"),
    *("recall dabeci", "memory lint", "memory budget", "tool-map", "calibration"),
)
_dice = random.Random(1)
_WORDS = [
    "".join(_dice.choice("bcdfglmnprst") + _dice.choice("aeiou") for _ in range(3)) for _ in range(3000)
]


def _words(count: int) -> str:
    return " ".join([*_dice.choices(_WORDS, k=count), *["dabeci"] * (_dice.random() < 0.1)])


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _lines(path: Path, records: Iterator[dict[str, object]]) -> None:
    _write(path, "".join(json.dumps(record) + "\n" for record in records))


def _sessions(rig: Rig, count: int, now: float) -> None:
    """Each has a live thread of 20 turns that ends on a request. The first thread grows with the count."""
    for index in range(count):
        thread = Transcript(rig.corpus, rig.root)
        for turn in range(20 * (count if index == 0 else 1)):
            thread.prompt(now - 7200 + turn / 10, _words(10))
            thread.reply(now - 7200 + turn / 10, _words(30), 50_000)
        thread.ask(now - 60, "Bash", {"command": _words(3)})
        thread.register(now - 60, "waiting", waitingFor="permission prompt")
        rig.threads.append(thread.id)
        header = (
            f"session: {index + 10}\nname: {_words(2)}\ndomain: {_words(4)}\noriginSessionId: {thread.id}"
        )
        bank = (
            f"### Bank entry — {utc(now - 86_400)[:10]} 09:00\n{_words(8)}\n\n**Open loops**\n- {_words(5)}"
        )
        _write(
            rig.session(index), f"---\n{header}\n---\n## Pending\n- [ ] {_words(5)}\n## Bank log\n{bank}\n"
        )


def _notes(rig: Rig, count: int, now: float) -> None:
    project = rig.home / ".gstack/projects/work"
    for n in range(count):
        body = f"{_words(80)} [[project_{(n + 1) % count}]]"
        _write(
            rig.root / f"memory/project_{n}.md",
            f"---\ndescription: {_words(8)}\ntype: project\n---\n{body}\n",
        )
        _write(
            project / f"checkpoints/20260101-{n:06}-work.md", f"## Working on: {_words(3)}\n\n{_words(40)}\n"
        )
    for n in range(count // 5):
        _write(
            rig.root / f".claude/skills/skill{n}/SKILL.md", f"---\ndescription: {_words(9)}\n---\nDo it.\n"
        )
        _write(
            rig.root / f"inbox/board/{n}.json",
            json.dumps({"decisions": [{"id": f"Chore{n:04} of the shop", "action": "keep"}]}),
        )
    _write(rig.root / "memory/MEMORY.md", "".join(f"- [Note {n}](project_{n}.md)\n" for n in range(count)))
    lesson = {"type": "pitfall", "confidence": 7, "ts": utc(now)}
    _lines(
        project / "learnings.jsonl", (lesson | {"key": f"k{n}", "insight": _words(12)} for n in range(count))
    )


def _logs(rig: Rig, count: int, now: float) -> None:
    """All within the last day, which is the part that reports read closely."""
    moments, workspace = [now - 80_000 + 70_000 * n / count for n in range(count)], open_workspace(rig.root)
    for name, line in (("fanout-log", fanout_line), ("multi-session-status", status_line)):
        lines = (
            line(n % len(rig.threads) + 10, ts, n).replace("part", f"part{n // 900}-")
            for n, ts in enumerate(moments)
        )
        _write(rig.root / f".claude/{name}.jsonl", "".join(lines))
    run = {"skill": "review", "event": "completed", "outcome": "success", "branch": "main"}
    _lines(rig.home / ".gstack/projects/work/timeline.jsonl", (run | {"ts": utc(ts)} for ts in moments))
    _lines(
        workspace.state / "calls.jsonl",
        (ledger.ModelCall(ts, "ask", "api:a", "ok", 1, Spent(9, 9)).as_json() for ts in moments),
    )
    _lines(
        workspace.state / "runs.jsonl",
        ({"job": "report", "ts": utc(ts), "status": "empty"} for ts in moments),
    )


def _filled(folder: Path, times: int) -> Rig:
    _write(folder / "claude/truth.json", json.dumps({"last_context": {}, "tokens": {}}))
    rig, now = Rig(folder, folder / "claude", 0), time.time()
    rig.configure('[launch]\nclaude = "no-claude"')
    with mock.patch.dict(os.environ, rig.env, clear=True):
        _sessions(rig, 50 * times, now)
        _notes(rig, 200 * times, now)
        _logs(rig, 2000 * times, now)
        rig.registry(500 * times)
        with writing() as store:
            for _ in range(100 * times):
                rows.add(store, Preference(_words(9), "correction", 0.6), [], rows.ANALYSER)
    return rig


def _timed(rig: Rig, report: str) -> float:
    rig.forget()
    words = report.format(thread=rig.threads[0], folder=rig.home / "export").split()
    # These two exit with 1 when they have something to say.
    return rig.timed("cockpit", *words, may_fail=report in ("doctor", "memory lint"))[0]


def ten_times(options: Namespace) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        rigs = [_filled(Path(folder, str(times)).resolve(), times) for times in (1, 10)]
        for report in REPORTS:
            pairs = [[_timed(rig, report) for rig in rigs] for _ in range(min(options.runs, 3))]
            usual, large = map(median, zip(*pairs, strict=True))
            yield Figure(
                f"`{report.partition(' {')[0].replace(' dabeci', '')}`", large, "s", usual, "A tenth", 10
            )
