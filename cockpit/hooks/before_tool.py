"""Before a tool call, this hook has the supervisor check a file's edit or a subagent's start."""

from __future__ import annotations

from typing import Any

from cockpit.agents.claude.tools import DISPATCH_TOOLS, edited_path
from cockpit.features.supervisor.touched_files import collision_notice
from cockpit.hooks.event import HookEvent
from cockpit.hooks.tools import session_of


def before_tool(event: HookEvent) -> dict[str, Any] | None:
    tool, given = event.fields.get("tool_name"), event.inner("tool_input")
    if tool in DISPATCH_TOOLS:
        from cockpit.hooks.before_subagent import before_subagent

        session = session_of(event)
        return before_subagent(event, session) if session else None
    if (path := edited_path(tool, given)) and (session := session_of(event)):
        notice = collision_notice(event.root, event.state, session, event.thread, path)
        return event.inject(notice) if notice else None
    return None
