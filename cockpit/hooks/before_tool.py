"""Before a tool call: a word about a file that another session changed, and the fan-out budget."""

from __future__ import annotations

import os
import time

from cockpit.base.files import state_file
from cockpit.base.files.path_names import anchored, comparable
from cockpit.base.workspace.root import status_path
from cockpit.hooks.event import HookEvent
from cockpit.hooks.tools import session_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DAY = 86_400
_NOTED_RECENTLY = 600


def before_tool(event: HookEvent) -> dict[str, Any] | None:
    tool, given = event.fields.get("tool_name"), event.inner("tool_input")
    if tool in ("Agent", "Task"):
        session = session_of(event)
        return _check_budget(event, session) if session else None
    if tool in ("Write", "Edit", "MultiEdit") and given.get("file_path") and (session := session_of(event)):
        return _check_file(event, session, anchored(str(given["file_path"]), event.root))
    return None


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _check_file(event: HookEvent, session: str, path: str) -> dict[str, Any] | None:
    index_path, key, now = status_path(event.state, "touched"), comparable(path), time.time()
    index = state_file.load(index_path)
    if "log" not in index or _size(index["log"][0]) != index["log"][1]:
        index = _take_in_status_log(event, index_path, now)
    changed = index.get("files", {}).get(key, {})
    if now - changed.get(session, 0) > _NOTED_RECENTLY:
        state_file.update(
            index_path,
            lambda s: s.setdefault("files", {}).setdefault(key, {}).update({session: now}),
            hurried=True,
        )
    others = sorted(other for other, ts in changed.items() if other != session and now - ts < _DAY)
    if not others or key in state_file.load(event.status_path).get("collisions", []):
        return None
    first: list[bool] = []

    def claim(status: dict[str, Any]) -> None:
        first.append(key not in status.setdefault("collisions", []))
        status["collisions"] += [key] if first[0] else []

    state_file.update(event.status_path, claim, hurried=True)
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.features.supervisor.shared_files import is_shared

    workspace = open_workspace(event.root)
    if not first[0] or is_shared(workspace, path):
        return None
    return event.inject(
        f"Cockpit: session {' and '.join(others)} also changed {workspace.relative(path)} in the last day. "
        "Read it again before relying on what you remember of it, keep their changes, and tell the user."
    )


def _take_in_status_log(event: HookEvent, index_path: str, now: float) -> dict[str, Any]:
    """The user's own tools may have added to it since a hook last had time to look."""
    from cockpit.base.files.recent_records import recent
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.core.sessions.status_log import status_log

    log = status_log(open_workspace(event.root))
    size = _size(str(log.path))
    lines = recent(log, now - _DAY, now)

    def change(index: dict[str, Any]) -> None:
        index["log"] = [str(log.path), size]
        for line in (line for line in lines if 0 < len(line.owner) < 36):
            for name in line.files:
                changed = index.setdefault("files", {}).setdefault(comparable(anchored(name, event.root)), {})
                changed[line.owner] = max(line.ts, changed.get(line.owner, 0))

    return state_file.update(index_path, change, hurried=True)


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
