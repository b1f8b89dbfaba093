"""A scratch workspace over a corpus, with a home and an environment of its own."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from benchmarks.corpus import truth_of
from benchmarks.figures import Invalid

PROGRAMS = Path(sys.executable).parent
SESSIONS = 15
ALL_GAUGES = [rf"Stream{index:02} [^\n%]*%" for index in range(SESSIONS)]
COUNTED = r"Triage · \d+ wait"
FANOUT_LOG, STATUS_LOG = ".claude/fanout-log.jsonl", ".claude/multi-session-status.jsonl"
_LOGGED_DAYS = 365


def utc(ts: float) -> str:
    return datetime.fromtimestamp(ts, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def fanout_line(session: int, ts: float, serial: int) -> str:
    line = {"session": str(session), "ts": utc(ts), "task_subject": f"Look into case {serial} of the shop"}
    return json.dumps(line | {"tool": "Agent", "tool_use_id": f"toolu_logged{serial:018}"}) + "\n"


def status_line(session: int, ts: float, serial: int) -> str:
    line = {"session": str(session), "ts": utc(ts), "status": "ACTIVE", "summary": f"Settled case {serial}."}
    return json.dumps(line | {"files_touched": [f"src/part{(serial + n) % 900}.py" for n in range(3)]}) + "\n"


def scratch_environment(home: Path, claude_folder: Path) -> dict[str, str]:
    (home / "cockpit").mkdir(parents=True)
    return {
        "PATH": f"{PROGRAMS}:{os.environ['PATH']}",
        "HOME": str(home),
        "COCKPIT_HOME": str(home / "cockpit"),
        "CLAUDE_CONFIG_DIR": str(claude_folder),
        "CODEX_HOME": str(home / "codex"),
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "LANG": "C.UTF-8",
    }


def forget(env: dict[str, str]) -> None:
    """Leave Cockpit as on a first run, with no cache and nothing kept."""
    for folder in ("cache", "state/kept"):
        shutil.rmtree(Path(env["COCKPIT_HOME"], folder), ignore_errors=True)


def timed(
    command: Sequence[str], env: dict[str, str], cwd: Path, data: bytes = b"", *, may_fail: bool = False
) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, input=data, env=env, cwd=cwd, capture_output=True)
    if done.returncode and not (may_fail and done.stdout):
        raise Invalid(f"{' '.join(command)} failed: {done.stderr.decode()[-500:]}")
    return time.perf_counter() - start, done.stdout


class Rig:
    """Sessions that between them list every thread of the corpus, none of it banked."""

    def __init__(self, folder: Path, corpus: Path, times: int = 1) -> None:
        self.root, self.home, self.corpus = folder / "work", folder / "home", corpus
        self.truth, self.sessions = truth_of(corpus), SESSIONS * times
        self.threads = list(self.truth["last_context"])
        self.env = scratch_environment(self.home, corpus)
        self.session(0).parent.mkdir(parents=True)
        for index in range(self.sessions):
            self.write_session(index)
        self.registry(110)
        self._write_logs(5000 * times)

    def write_session(self, index: int, *more_threads: str) -> None:
        """With 20 bank entries; one session in fifteen has 400, which make 200 KB."""
        threads = [*self.threads[index :: self.sessions], *more_threads]
        bullets = "".join(
            f"- Step {n} of the work, done and checked against the figures.\n" for n in range(8)
        )
        lines = ["---", f"session: {index + 10}", f"name: Stream{index:02}", "continuationSessionIds:"]
        lines += [*(f"  - {thread}" for thread in threads), "---", ""]
        lines += ["## NEXT-SESSION RESUME", f"Pointer{index:02}", "## Pending", "- Task", "## Bank log"]
        for n in range(400 if index % SESSIONS == 1 else 20):
            lines.append(f"### Bank entry — 2020-01-01 {n // 60:02}:{n % 60:02}")
            lines += [f"Bank {n} of stream {index}.", "", bullets]
        self.session(index).write_text("\n".join(lines), "utf-8")

    def _write_logs(self, lines: int) -> None:
        """A year of each, which ends an hour ago."""
        (self.root / ".claude").mkdir()
        end, step = time.time() - 3600, _LOGGED_DAYS * 86_400 / max(1, lines)
        for name, line in ((FANOUT_LOG, fanout_line), (STATUS_LOG, status_line)):
            rows = (line(n % self.sessions + 10, end - (lines - n) * step, n) for n in range(lines))
            (self.root / name).write_text("".join(rows))

    def registry(self, items: int) -> None:
        tasks = (
            f"### Chore{n:04} of the shop\n**Status:** READY\n**Added:** 2026-01-05\n\n" for n in range(items)
        )
        (self.root / "pending-tasks-registry.md").write_text("".join(tasks))

    def session(self, index: int) -> Path:
        return self.root / f"memory/working-context/session-{index + 10}-stream.md"

    def transcript(self, thread: str) -> Path:
        return next(self.corpus.glob(f"projects/*/{thread}.jsonl"))

    def configure(self, text: str) -> None:
        (self.home / "cockpit/config.toml").write_text(text)

    def forget(self) -> None:
        forget(self.env)

    def timed(self, *command: str, data: bytes = b"", may_fail: bool = False) -> tuple[float, bytes]:
        return timed(command, self.env, self.root, data, may_fail=may_fail)

    def check_totals(self, totals: dict[str, int], keys: tuple[str, ...]) -> None:
        if [totals[key] for key in keys] != list(self.truth["tokens"].values()):
            raise Invalid(f"the totals are {totals}, not {self.truth['tokens']}")


@contextlib.contextmanager
def rigged(corpus: Path, times: int = 1) -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as folder:
        yield Rig(Path(folder).resolve(), corpus, times)


@contextlib.contextmanager
def own_home() -> Iterator[Path]:
    """A scratch folder, and an environment that points into it, for a part that calls Cockpit directly."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        homes = {"HOME": folder, "COCKPIT_HOME": folder / "cockpit", "CLAUDE_CONFIG_DIR": folder / "claude"}
        env = {key: str(path) for key, path in homes.items()} | {"PATH": os.environ["PATH"]}
        with mock.patch.dict(os.environ, env, clear=True):
            yield folder
