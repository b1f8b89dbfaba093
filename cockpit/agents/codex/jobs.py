"""This module owns the list of the threads that Cockpit has put in Codex's shared server.

The server unloads an idle thread after a minute, so only this list says that such a thread is still open.
"""

import contextlib
import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from cockpit.agents.codex.markers import codex_home
from cockpit.base.files import state_file
from cockpit.base.files.folders import key_for, state_folder
from cockpit.base.files.state_records import Time


class StoredJob(TypedDict):
    server: str
    """The `ServerRun.name` of the server that was given the thread."""
    cwd: str
    env: dict[str, str]
    """The launch's own variables, none of which is a secret."""
    closed: NotRequired[Time]


class ServerRun(NamedTuple):
    pid: int = 0
    name: str = ""
    """The name tells this run of the server from any other that had its pid."""


def running_server() -> ServerRun:
    """The server's present run, which is empty if it is down."""
    import psutil

    from cockpit.base.system.process_tree import still_runs

    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, psutil.Error):
        record = json.loads(Path(codex_home(), "app-server-daemon", "daemon.pid").read_bytes())
        program = psutil.Process(record["pid"])
        if still_runs(program) and "--managed-daemon" in program.cmdline():
            return ServerRun(program.pid, f"{program.pid} {record['processStartTime']}")
    return ServerRun()


def jobs_folder() -> Path:
    return Path(state_folder(), "accounts", key_for(codex_home()))


def read_jobs() -> dict[str, StoredJob]:
    return state_file.load(jobs_folder() / "jobs.json", dict[str, StoredJob])


def edit_jobs() -> AbstractContextManager[dict[str, StoredJob]]:
    return state_file.edit(jobs_folder() / "jobs.json", dict[str, StoredJob])
