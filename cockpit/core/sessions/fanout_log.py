"""The fan-out log's lines. A hook reads them, so this needs only the standard library."""

import sys
from dataclasses import dataclass
from typing import Any

from cockpit.agents.claude.tools import DISPATCH_TOOLS, TODO_TOOL
from cockpit.base.files.jsonl import Log
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.status_log import owner_and_time

_TOOLS = {name.lower(): name for name in (*DISPATCH_TOOLS, TODO_TOOL)}


@dataclass(frozen=True, slots=True)
class FanoutCall:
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


def _parse(record: dict[str, Any]) -> FanoutCall:
    subject, tool, call = (str(record.get(key) or "") for key in ("tasksubject", "tool", "tooluseid"))
    owner, ts = owner_and_time(record)
    return FanoutCall(
        sys.intern(owner), ts, subject, _TOOLS.get(tool.strip().lower()) or sys.intern(tool), call
    )


def fanout_log(workspace: Workspace) -> Log[FanoutCall]:
    return Log(workspace.path(workspace.config.fanout_log), _parse)
