"""This module runs one check, and ends it with everything it started when its time is up."""

import math
import os
import re
import threading
import time
from dataclasses import replace
from pathlib import Path

from cockpit.base.system.process import UTF8_PIPES, Deadline, Unfinished, decode_output, run
from cockpit.base.system.programs import find_program
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.output import read_output

_TOOL_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
_MOST_OUTPUT = 16 << 20


def _tool_folders(root: Path) -> list[str]:
    return [str(root / name) for name in _TOOL_FOLDERS if (root / name).is_dir()]


def _locate(name: str, root: Path) -> str | None:
    """The project's own copy comes before the one on PATH."""
    places = [*(os.path.join(folder, name) for folder in _tool_folders(root)), name]
    return next(filter(None, map(find_program, places)), None)


def _unknown_to_cmd(check: HealthCheck, root: Path, output: str) -> str:
    """cmd.exe reports a missing program in the user's language, but always quotes its name."""
    name = check.line.split()[0]
    is_quoted = re.search(f"['\"]{re.escape(name)}['\" ]", output.partition("\n")[0])
    return name if os.name == "nt" and is_quoted and not _locate(name, root) else ""


def _run(check: HealthCheck, root: Path, limit: Deadline) -> CheckResult:
    command: str | list[str]
    if isinstance(check.command, str):
        command = check.command
    else:
        name, *arguments = check.command
        program = _locate(name, root)
        if program is None:
            return CheckResult(check, "skipped", f"{name} is not installed")
        command = [program, *arguments]
    # CI keeps test runners out of their watch mode.
    env = {
        "PATH": os.pathsep.join([*_tool_folders(root), *os.get_exec_path()]),
        "NO_COLOR": "1",
        "CI": "true",
    }
    env = os.environ | env | UTF8_PIPES
    done = run(command, limit, cwd=root, env=env, keep_last=_MOST_OUTPUT, merge_errors=True, patience=0)
    text = decode_output(done.output)
    if done.code and (name := _unknown_to_cmd(check, root, text)):
        return CheckResult(check, "skipped", f"{name} is not installed")
    return read_output(check, text, done.code)


def run_check(check: HealthCheck, root: Path, limit: float, stop: threading.Event) -> CheckResult:
    """Run one check for at most `limit` seconds, or with no limit if that is 0."""
    start = time.monotonic()
    try:
        result = _run(check, root, Deadline(limit or math.inf, stop))
    except Unfinished as error:
        if error.kind == "failed":
            result = CheckResult(check, "crashed", str(error))
        else:
            result = CheckResult(check, "timeout", f"stopped after {limit:g} s")
    return replace(result, seconds=time.monotonic() - start)
