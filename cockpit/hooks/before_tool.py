"""Before a tool call: a word about a file that another session changed, and the fan-out budget."""

from __future__ import annotations

import time

from cockpit.agents.claude.tools import DISPATCH_TOOLS, edited_path
from cockpit.base.files.path_names import anchored, comparable
from cockpit.core.sessions.status_file import (
    edit_status,
    read_status,
)
from cockpit.features.supervisor.touched_files import touch
from cockpit.hooks.event import HookEvent
from cockpit.hooks.tools import session_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DAY = 86_400


def before_tool(event: HookEvent) -> dict[str, Any] | None:
    tool, given = event.fields.get("tool_name"), event.inner("tool_input")
    if tool in DISPATCH_TOOLS:
        session = session_of(event)
        return _check_budget(event, session) if session else None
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


def _todo_subjects(event: HookEvent) -> set[str]:
    """The user's own logger may write to-do items with no `tool`; only the transcript tells them apart."""
    import contextlib

    from cockpit.base.files.json_text import parse_json

    subjects: set[str] = set()
    with contextlib.suppress(OSError), open(str(event.fields.get("transcript_path")), "rb") as transcript:
        for line in (line for line in transcript if b'"TaskCreate"' in line):
            with contextlib.suppress(ValueError, LookupError, AttributeError, TypeError):
                row = parse_json(line.decode(errors="replace"))
                blocks = row["message"]["content"] if row.get("type") == "assistant" else []
                subjects.update(b["input"].get("subject") for b in blocks if b.get("name") == "TaskCreate")
    return subjects


def _check_budget(event: HookEvent, session: str) -> dict[str, Any] | None:
    from cockpit.base.files.recent_records import recent
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.sessions.fanout_log import fanout_log
    from cockpit.features.supervisor.budget import admit

    workspace = open_workspace(event.root)
    now = time.time()
    lines = recent(fanout_log(workspace), now - _DAY, now)
    calls = [call for call in lines if call.owner in (session, event.thread) and call.is_dispatch]
    todos = _todo_subjects(event) if any(not call.tool for call in calls) else set()
    logged = [call.ts for call in calls if call.tool or call.subject not in todos]
    verdict, limit = admit(workspace, session, str(event.fields.get("tool_use_id") or ""), logged, now)
    spent = f"Cockpit: session {session} has used its {limit} subagent starts for today."
    if verdict == "warn":
        return {"systemMessage": spent, **event.inject(f"{spent} Start more only if the work needs it.")}
    if verdict == "deny":
        reason = f"{spent} Do not retry. Ask the user to bank this session; they can allow more from Cockpit."
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}
    return None
