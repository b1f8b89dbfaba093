"""Running one check, and ending it with everything it started when its time is up."""

import os
import re
import subprocess
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import IO

from cockpit.base.files.errors import CockpitError
from cockpit.base.system.processes import UTF8_PIPES, decode_output, end_process
from cockpit.base.system.programs import find_program, runnable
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


def _start(check: HealthCheck, root: Path, output: IO[bytes]) -> subprocess.Popen[bytes] | None:
    """None if the tool is not installed."""
    command: str | list[str]
    if isinstance(check.command, str):
        command = check.command
    else:
        name, *arguments = check.command
        program = _locate(name, root)
        if program is None:
            return None
        command = runnable([program, *arguments])
    # CI keeps test runners out of their watch mode.
    env = {
        "PATH": os.pathsep.join([*_tool_folders(root), *os.get_exec_path()]),
        "NO_COLOR": "1",
        "CI": "true",
    }
    return subprocess.Popen(
        command,
        shell=isinstance(check.command, str),
        cwd=root,
        env=os.environ | env | UTF8_PIPES,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def _run(check: HealthCheck, root: Path, limit: float, stop: threading.Event) -> CheckResult:
    deadline = time.monotonic() + limit
    # A file, unlike a pipe, neither fills up nor stays open because a grandchild holds it.
    with tempfile.TemporaryFile() as output:
        process = _start(check, root, output)
        if process is None:
            return CheckResult(check, "skipped", f"{check.command[0]} is not installed")
        while process.poll() is None:
            if stop.wait(0.03) or (limit and time.monotonic() > deadline):
                end_process(process.pid, patience=0)
                process.wait()
                return CheckResult(check, "timeout", f"stopped after {limit:g} s")
        output.seek(max(0, output.seek(0, os.SEEK_END) - _MOST_OUTPUT))
        text = decode_output(output.read())
    if process.returncode and (name := _unknown_to_cmd(check, root, text)):
        return CheckResult(check, "skipped", f"{name} is not installed")
    return read_output(check, text, process.returncode)


def run_check(check: HealthCheck, root: Path, limit: float, stop: threading.Event) -> CheckResult:
    """A `limit` of 0 is none."""
    start = time.monotonic()
    try:
        result = _run(check, root, limit, stop)
    except (OSError, ValueError, CockpitError) as error:
        result = CheckResult(check, "crashed", f"it could not start: {error}")
    return replace(result, seconds=time.monotonic() - start)
