"""The hooks against Python's own start, and `cockpit usage` against ccusage."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.figures import Figure, Invalid
from benchmarks.rig import Rig, forget, rigged, timed

TOTALS = ("input", "cache_creation", "cache_read", "output")
_THEIR_TOTALS = ("inputTokens", "cacheCreationTokens", "cacheReadTokens", "outputTokens")
_USAGE = ["cockpit", "usage", "--all", "--json"]
_DAILY = ["claude", "daily", "--json", "--offline"]
_EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}
_WINDOW = {"total_input_tokens": 90_000, "used_percentage": 45, "context_window_size": 1_000_000}

START = {"hook_event_name": "SessionStart", "source": "resume"}
STOP = {"hook_event_name": "Stop"}
DISPATCH = {"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_input": {"description": "Look"}}
STATUS_LINE = {"context_window": _WINDOW}
_REMINDED = {"hook_event_name": "UserPromptSubmit", "prompt": "Why do the staging emails go missing?"}
_HOOKS: dict[str, tuple[dict[str, Any], float | None]] = {
    "Before an edit": (_EDIT | {"hook_event_name": "PreToolUse"}, 2),
    "After an edit": (_EDIT | {"hook_event_name": "PostToolUse"}, 2),
    "On a prompt": ({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}, 2),
    "At a skill's start": ({"hook_event_name": "UserPromptExpansion", "command_name": "tidy"}, 2),
    "The status line": (STATUS_LINE, 2.5),
    "Before a subagent starts": (DISPATCH, None),
    "At a thread's start (SessionStart)": (START, 4),
    "At a turn's end (Stop), in the background": (STOP, 5),
}


def hook(rig: Rig, fields: dict[str, Any], run: int = 0) -> float:
    """One call, for the thread with the largest transcript."""
    thread = rig.threads[0]
    event = {"session_id": thread, "cwd": str(rig.root), "transcript_path": str(rig.transcript(thread))}
    data = json.dumps(event | fields | {"prompt_id": run, "tool_use_id": f"toolu_{run}"}).encode()
    seconds, said = rig.timed("cockpit-hook", "statusline" if fields is STATUS_LINE else "event", data=data)
    if (failures := rig.home / "cockpit/state/hook-failures.jsonl").exists():
        raise Invalid(f"a hook failed: {failures.read_text()}")
    if fields is START and b"Pointer00" not in said:
        raise Invalid(f"the thread was not told its resume pointer: {said!r}")
    if fields is _REMINDED and not run and b"a trap" not in said:
        raise Invalid(f"the thread was not reminded: {said!r}")
    return seconds


def _beside_python(rig: Rig, name: str, fields: dict[str, Any], within: float | None, runs: int) -> Figure:
    pairs = [
        (hook(rig, fields, run), rig.timed(sys.executable, "-c", "import json")[0]) for run in range(runs)
    ]
    ours, bare = map(median, zip(*pairs, strict=True))
    return Figure(name, ours, "s", bare, '`python -c "import json"`', within)


def hooks(options: Namespace) -> Iterator[Figure]:
    with rigged(options.corpus) as rig:
        hook(rig, STOP)
        for name, (fields, within) in _HOOKS.items():
            runs = options.runs * (4 if within and within < 4 else 1)
            yield _beside_python(rig, name, fields, within, runs)
        for number in range(500):
            text = f"---\ndescription: Staging emails of shop {number} go to a trap\n---\n"
            (rig.root / f"memory/project_{number}.md").write_text(text, "utf-8")
        rig.configure("[recall]\nbefore_answer = true")
        hook(rig, STOP)
        yield _beside_python(rig, "On a prompt that matches 500 notes", _REMINDED, 2, 4 * options.runs)


def against_ccusage(
    options: Namespace,
    what: str,
    env: dict[str, str],
    root: Path,
    within: tuple[float, float],
    check: Callable[[dict[str, int], tuple[str, ...]], None] = lambda totals, keys: None,
) -> Iterator[Figure]:
    """Time `usage --all` with no cache, then cached, and then ccusage. `check` sees all their totals."""

    def seconds(command: list[str], keys: tuple[str, ...]) -> float:
        taken, output = timed(command, env, root)
        check(json.loads(output)["totals"], keys)
        return taken

    cold, warm, theirs = [], [], []
    for _ in range(options.runs):
        forget(env)
        cold.append(seconds(_USAGE, TOTALS))
        warm.append(seconds(_USAGE, TOTALS))
        if options.ccusage:
            theirs.append(seconds([str(options.ccusage), *_DAILY], _THEIR_TOTALS))
    baseline = "s", median(theirs) if theirs else None, "ccusage"
    yield Figure(f"{what}, no cache", median(cold), *baseline, within=within[0])
    yield Figure(f"{what}, cached", median(warm), *baseline, within=within[1])


def usage(options: Namespace) -> Iterator[Figure]:
    with rigged(options.corpus) as rig:
        what = "`usage --all` on synthetic threads"
        yield from against_ccusage(options, what, rig.env, rig.root, (0.6, 0.1), rig.check_totals)
