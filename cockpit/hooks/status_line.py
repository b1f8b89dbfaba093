"""Claude Code's status line. It reads one small file and never a transcript."""

from __future__ import annotations

import json
import os
import sys
import time

from cockpit.agents.claude.markers import chained_command, is_our_command, own_folder
from cockpit.base.files import phrases
from cockpit.core.sessions.status_file import (
    update_status,
)
from cockpit.features.usage.limit_samples import record_limits
from cockpit.hooks.event import HookEvent
from cockpit.hooks.failure_log import log_failure
from cockpit.hooks.tools import known_status


def status_line(arguments: list[str], data: bytes) -> str:
    ours = ""
    try:
        event = HookEvent.read(data)
        ours = _our_line(event) if event else ""
    except Exception as error:
        # The user's own line must still appear.
        log_failure("statusline", error)
    command = chained_command(arguments) or _hidden_command()
    return "\n".join(filter(None, (_run(command, data) if command else "", ours)))


def _our_line(event: HookEvent) -> str:
    status, now = known_status(event), time.time()
    cost = event.inner("cost").get("total_cost_usd")
    if cost and cost != status.get("cost"):
        update_status(event.state, event.thread, {"cost": cost})
    event.record_window()
    record_limits(own_folder(), event.inner("rate_limits"), now)

    parts = [phrases.clean(phrases.shorten(status.get("label", "unfiled"), 40))]
    window = event.inner("context_window")
    tokens, percent = window.get("total_input_tokens"), window.get("used_percentage")
    if tokens and (size := status.get("window")):
        # Just after a resume Claude Code measures against the model's size, not the compaction window.
        percent = 100 * tokens / size
    if tokens and percent is not None:
        parts.append(f"context {min(100, int(percent + 0.5))}%")
    if "prompts" in status:
        work = phrases.work(status["prompts"], status["files"])
        parts.append("all banked" if work == "nothing" else f"{work} unbanked")
    return " · ".join(parts)


def _hidden_command() -> str:
    """The status line of a settings file that Cockpit's, in settings.local.json, takes precedence over."""
    user, project = own_folder(), os.environ.get("CLAUDE_PROJECT_DIR")
    for folder in [os.path.join(project, ".claude"), user] if project else [user]:
        try:
            with open(os.path.join(folder, "settings.json"), "rb") as file:
                command = str(json.loads(file.read())["statusLine"]["command"])
        except (OSError, ValueError, LookupError, TypeError):
            continue
        if not is_our_command(command):
            return command
        if " --then" in command:
            import shlex

            return chained_command(shlex.split(command)) or ""
    return ""


def _run(command: str, data: bytes) -> str:
    from cockpit.base.system.process import Deadline, Unfinished, run

    argv: list[str] | None = None
    if sys.platform == "win32":
        from cockpit.base.system.programs import find_program

        # Claude Code runs these in Git Bash, or else in PowerShell.
        bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or find_program("sh")
        argv = [bash, "-c", command] if bash else ["powershell", "-NoProfile", "-Command", command]
    try:
        done = run(argv or command, Deadline(10), stdin=data, keep_terminal=True, patience=0)
    except Unfinished as error:
        log_failure("statusline", error)
        return ""
    return done.text.rstrip("\r\n")
