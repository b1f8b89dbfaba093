"""After a tool call: binding a thread that edits a session file, and logging fan-out."""

from __future__ import annotations

import os
import time

from cockpit.agents.claude.tools import DISPATCH_TOOLS, TODO_TOOL, edited_path
from cockpit.base.workspace.root import is_session_file
from cockpit.core.sessions.status_file import (
    ThreadStatus,
    read_status,
    update_status,
)
from cockpit.core.sessions.variables import launch_variable
from cockpit.hooks.event import HookEvent

_LOOK_AGAIN = 60


def after_tool(event: HookEvent) -> None:
    from cockpit.agents.claude import edit_queue

    tool = event.fields.get("tool_name")
    path = edited_path(tool, event.inner("tool_input"))
    if path and edit_queue.is_on(event.state):
        edit_queue.add(event.state, event.thread, path, event.inner("tool_input"))
    if tool in (*DISPATCH_TOOLS, TODO_TOOL):
        _log_fanout(event, str(tool))
    elif is_session_file(path.replace("\\", "/").rpartition("/")[2]):
        binding = event.binding()
        if not (binding.get("session") or binding.get("role")):
            _bind_by_edit(event, path)


def known_status(event: HookEvent) -> ThreadStatus:
    """The thread's status, with its `session` and `label` if it has one. Session files are read rarely."""
    status, now = read_status(event.state, event.thread), time.time()
    bound = event.binding().get("session")
    rebound = bound and bound not in (status.get("session"), status.get("looked_for"))
    if rebound or ("session" not in status and now - status.get("looked", 0) > _LOOK_AGAIN):
        found = listing_session(event)
        news: ThreadStatus = {"session": found[0], "label": found[1]} if found else {"looked": now}
        return update_status(event.state, event.thread, news | {"looked_for": bound})
    return status


def session_of(event: HookEvent) -> str | None:
    """The session of the event's thread. A fork has none, since it must not take what is meant for its
    parent.
    """
    return None if event.binding().get("role") else known_status(event).get("session")


def listing_session(event: HookEvent) -> tuple[str, str] | None:
    """The id and label of the thread's session, found with the standard library alone."""
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.sessions.folder import read_sessions

    sessions = sorted(read_sessions(open_workspace(event.root)), key=lambda session: session.ended)
    bound = event.binding().get("session")
    launched = launch_variable("COCKPIT_SESSION", event.root)
    claims = [session for session in sessions if session.id == bound]
    claims += [session for session in sessions if event.thread in session.threads]
    claims += [session for session in sessions if session.id == launched]
    return (claims[0].id, claims[0].label) if claims else None


def _bind_by_edit(event: HookEvent, path: str) -> None:
    """Bind a thread in private state only, since it may edit the file again. The header follows at Stop."""
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.sessions.folder import read_sessions

    edited = os.path.normcase(os.path.realpath(os.path.join(str(event.fields.get("cwd", "")), path)))
    for session in read_sessions(open_workspace(event.root)):
        if os.path.normcase(os.path.realpath(session.path)) == edited and not listing_session(event):
            event.set_binding(session=session.id, how="edit", at=time.time())


def _log_fanout(event: HookEvent, tool: str) -> None:
    import json

    from cockpit.agents.claude.user_setup import user_hooks
    from cockpit.base.files import jsonl
    from cockpit.base.files.dates import iso
    from cockpit.base.files.secrets import mask
    from cockpit.base.workspace.workspace import open_workspace

    workspace = open_workspace(event.root)
    if "fan-out" in user_hooks(workspace):
        return
    given, call = event.inner("tool_input"), event.fields.get("tool_use_id")
    took = event.fields.get("duration_ms")
    owner = listing_session(event)
    record = {
        "session": owner[0] if owner else event.thread,
        "ts": iso(time.time() - (took / 1000 if isinstance(took, int | float) else 0)),
        "task_subject": mask(str(given.get("subject") or given.get("description") or ""), quick=True)[:200],
        "parent_session": event.thread,
        "tool": tool,
        "tool_use_id": call,
    }
    path = workspace.path(workspace.config.fanout_log)

    def logged() -> bool:
        with path.open("rb") as log:
            log.seek(max(0, path.stat().st_size - 65_536))
            return bool(call) and json.dumps(call).encode() in log.read()

    jsonl.append(path, record, unless=logged)
