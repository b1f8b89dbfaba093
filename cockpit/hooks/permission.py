"""While a thread asks the user something: offer the request in Cockpit too, and pass on an answer."""

import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cockpit.agents.claude import user_setup
from cockpit.agents.claude.live import shows_dialog
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.requests.held import Held
from cockpit.core.requests.holding import hold
from cockpit.hooks.event import HookEvent


def _orphan_check(claude: str) -> Callable[[], bool]:
    if sys.platform == "win32":
        from cockpit.agents.claude.live import is_alive

        return lambda: claude.isdigit() and not is_alive(int(claude), None)
    parent = os.getppid()
    return lambda: os.getppid() != parent


def on_request(event: HookEvent, since: float) -> dict[str, Any] | None:
    if event.scripted:
        return None
    workspace, fields = open_workspace(event.root), event.fields
    # A thread that was launched before `cockpit install` has this hook twice.
    is_spare = "CLAUDE_PLUGIN_ROOT" in os.environ and any(
        hook.is_ours and hook.event == event.name for hook in user_setup.hooks(workspace)
    )
    if is_spare or not workspace.config.answering:
        return None
    main, subagent = str(fields.get("transcript_path") or ""), str(fields.get("agent_id") or "")
    own = os.path.join(main.removesuffix(".jsonl"), "subagents", f"agent-{subagent}.jsonl")
    held = Held(
        thread=event.thread,
        subagent=subagent,
        tool=str(fields.get("tool_name")),
        given=event.inner("tool_input"),
        suggestions=fields.get("permission_suggestions"),
        cwd=str(fields.get("cwd") or ""),
        transcript=own if subagent else main,
        since=since,
    )
    if held["tool"] == "ExitPlanMode" and user_setup.forbids_auto_mode(workspace, Path(event.folder)):
        from cockpit.agents.claude.permissions import NO_AUTO_MODE

        held["suggestions"] = [NO_AUTO_MODE]
    # Escape in the terminal ends the hook with this signal.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    claude = os.environ.get("CLAUDE_PID", "")
    try:
        decision = hold(
            workspace.state, held, lambda: shows_dialog(main, claude, event.thread), _orphan_check(claude)
        )
    except SystemExit:
        return None
    return {"hookSpecificOutput": {"hookEventName": event.name, "decision": decision}} if decision else None
