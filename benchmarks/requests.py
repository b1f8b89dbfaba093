"""A request's way to the screen, an answer's way to the hook, and what 15 waiting hooks cost."""

import json
import os
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from benchmarks.figures import Figure, Invalid
from benchmarks.rig import COUNTED, SESSIONS, Rig, rigged
from benchmarks.terminal import Terminal
from cockpit.tui.typing_guard import HOLD

_WAIT = 20


def _ask(rig: Rig, index: int, command: str) -> subprocess.Popen[bytes]:
    """The hook of a thread whose dialog is open. Its registry lies in the scratch home, not in the corpus."""
    thread, folder = rig.threads[index], rig.home / "asking"
    (folder / "sessions").mkdir(parents=True, exist_ok=True)
    entry = {"pid": os.getpid(), "sessionId": thread, "status": "waiting"}
    (folder / f"sessions/{index}.json").write_text(json.dumps(entry))
    event = {"hook_event_name": "PermissionRequest", "session_id": thread, "cwd": str(rig.root)}
    event |= {"transcript_path": str(folder / f"projects/work/{thread}.jsonl"), "tool_name": "Bash"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    hook = subprocess.Popen(["cockpit-hook", "event"], env=rig.env | {"CLAUDE_PID": str(index)}, **pipes)
    hook.stdin.write(json.dumps(event | {"tool_input": {"command": command}}).encode())
    hook.stdin.close()
    return hook


def _busy_seconds(hooks: list[subprocess.Popen[bytes]]) -> float:
    """Linux counts nanoseconds here; the usual counters would round each hook's share to nothing."""
    if not psutil.LINUX:
        return sum(sum(psutil.Process(hook.pid).cpu_times()[:2]) for hook in hooks)
    return sum(int(Path(f"/proc/{hook.pid}/schedstat").read_text().split()[0]) for hook in hooks) / 1e9


def answering(options: Namespace) -> Iterator[Figure]:
    shown, reached = [], []
    with rigged(options.corpus) as rig, Terminal(rig, "cockpit") as app:
        app.wait_for(COUNTED)
        for run in range(options.runs):
            app.rest(0.5)
            with _ask(rig, 0, f"touch file{run}") as hook:
                shown.append(app.wait_for(f"touch file{run}"))
                app.rest(1.2)
                began = time.perf_counter()
                app.send("a")
                if b'"allow"' not in hook.stdout.readline():
                    raise Invalid("the hook did not allow the call")
                reached.append(time.perf_counter() - began - HOLD)
        hooks = [_ask(rig, index, f"touch many{index}") for index in range(SESSIONS)]
        try:
            app.wait_for(f"NEEDS YOU {SESSIONS}")
            before = _busy_seconds(hooks)
            app.rest(_WAIT)
            share = 100 * (_busy_seconds(hooks) - before) / _WAIT
            if any(hook.poll() is not None for hook in hooks):
                raise Invalid("a hook stopped waiting")
        finally:
            for hook in hooks:
                hook.kill()
                hook.wait()
    yield Figure("From the hook's start to the request on screen", median(shown), at_most=0.3)
    yield Figure("From the end of the key's wait to the hook's decision", median(reached), at_most=0.1)
    yield Figure("15 waiting hooks together", share, "% of a core", at_most=1)
