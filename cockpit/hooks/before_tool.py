"""Before a tool call: a word about a file that another session changed, or about a subagent."""

from __future__ import annotations

import time
from typing import Any

from cockpit.agents.claude.tools import DISPATCH_TOOLS, edited_path
from cockpit.base.files.path_names import anchored, comparable
from cockpit.core.sessions.status_file import (
    edit_status,
    read_status,
)
from cockpit.features.supervisor.touched_files import touch
from cockpit.hooks.event import HookEvent
from cockpit.hooks.tools import session_of


def before_tool(event: HookEvent) -> dict[str, Any] | None:
    tool, given = event.fields.get("tool_name"), event.inner("tool_input")
    if tool in DISPATCH_TOOLS:
        from cockpit.hooks.before_subagent import before_subagent

        session = session_of(event)
        return before_subagent(event, session) if session else None
    if (path := edited_path(tool, given)) and (session := session_of(event)):
        return _check_file(event, session, anchored(path, event.root))
    return None


def _check_file(event: HookEvent, session: str, path: str) -> dict[str, Any] | None:
    key = comparable(path)
    others = touch(event.root, event.state, session, key, time.time())
    if not others or key in read_status(event.state, event.thread).get("collisions", []):
        return None
    with edit_status(event.state, event.thread) as status:
        if key in status.setdefault("collisions", []):
            return None
        status["collisions"].append(key)
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.features.supervisor.shared_files import is_shared

    workspace = open_workspace(event.root)
    if is_shared(workspace, path):
        return None
    return event.inject(
        f"Cockpit: session {' and '.join(others)} also changed {workspace.relative(path)} in the last day. "
        "Read it again before relying on what you remember of it, keep their changes, and tell the user."
    )
