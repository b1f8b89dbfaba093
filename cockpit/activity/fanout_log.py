"""The fan-out log's lines. A hook reads them, so this needs only the standard library."""

import sys
from dataclasses import dataclass
from typing import Any

from cockpit.files.jsonl import Log
from cockpit.sessions.status_log import owner_and_time
from cockpit.threads.tools import DISPATCH_TOOLS, TODO_TOOL
from cockpit.workspace.workspace import Workspace

_TOOLS = {name.lower(): name for name in (*DISPATCH_TOOLS, TODO_TOOL)}


@dataclass(frozen=True, slots=True)
class Call:
    owner: str
    """A session id, or the UUID of an unfiled thread."""
    ts: float
    subject: str
    tool: str = ""
    id: str = ""
    failed: bool = False

    @property
    def is_dispatch(self) -> bool:
        return self.tool in ("", *DISPATCH_TOOLS)

    @property
    def is_todo(self) -> bool:
        return self.tool == TODO_TOOL


def _parse(record: dict[str, Any]) -> Call:
    subject, tool, call = (str(record.get(key) or "") for key in ("tasksubject", "tool", "tooluseid"))
    owner, ts = owner_and_time(record)
    return Call(sys.intern(owner), ts, subject, _TOOLS.get(tool.strip().lower()) or sys.intern(tool), call)


def fanout_log(workspace: Workspace) -> Log[Call]:
    return Log(workspace.path(workspace.config.fanout_log), _parse)
