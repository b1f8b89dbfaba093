"""`cockpit-hook`: runs inside Claude Code many times a minute, so it decides with `json` and `os` alone.

It exits 0 whatever happens, because any other status can block the user's prompt or tool call.
"""

from __future__ import annotations

import gc
import json
import os
import sys
import time
from typing import TYPE_CHECKING, Any

from cockpit.hooks.failure_log import log_failure

if TYPE_CHECKING:
    from cockpit.hooks.event import HookEvent


def _respond(arguments: list[str], data: bytes) -> str:
    if arguments[:1] == ["statusline"]:
        from cockpit.hooks.status_line import status_line

        return status_line(arguments[1:], data)
    if arguments[:1] == ["guard"]:
        from cockpit.hooks.guard import guard

        return json.dumps(guard(data))
    from cockpit.hooks.event import HookEvent

    event = HookEvent.anywhere(data)
    if event.name == "PermissionRequest":
        since = time.time()
        from cockpit.hooks.permission import on_request

        answer = on_request(event, since)
    else:
        answer = _answer(event) if event.in_workspace else None
    if event.name in ("UserPromptSubmit", "SessionStart", "Stop"):
        from cockpit.hooks.calibrating import calibrate

        try:
            answer = calibrate(event, answer)
        except Exception as error:
            log_failure(event.name, error)
    if event.name == "Stop" and os.path.exists(os.path.join(event.state, "replies")) and not event.scripted:
        from cockpit.hooks.turns import send_queued_reply

        send_queued_reply(event)
    if event.name == "Stop" and event.in_workspace:
        from cockpit.hooks.turns import keep_threads

        keep_threads(event)
    return json.dumps(answer) if answer else ""


def _answer(event: HookEvent) -> dict[str, Any] | None:
    from cockpit.hooks import skill_runs

    answer: dict[str, Any] | None = None
    if event.name in skill_runs.EVENTS:
        try:
            skill_runs.follow(event)
        except Exception as error:
            log_failure(event.name, error)
    if event.name == "PostToolUse":
        from cockpit.hooks.tools import after_tool

        after_tool(event)
    elif event.name == "PreToolUse":
        from cockpit.hooks.before_tool import before_tool

        answer = before_tool(event)
    elif event.name == "UserPromptSubmit":
        from cockpit.hooks.prompt import on_prompt

        answer = on_prompt(event)
    elif event.name == "SessionEnd":
        from cockpit.hooks.ending import on_end

        on_end(event)
    elif event.name in ("SessionStart", "Stop"):
        from cockpit.hooks import turns

        answer = turns.on_start(event) if event.name == "SessionStart" else turns.on_stop(event)
    return answer


def main() -> None:
    # Nearly all that a hook makes stays until it exits, so looking for garbage only delays it.
    gc.set_threshold(200_000)
    data = b""
    try:
        if sys.stdin.isatty():
            output = "cockpit-hook reads Claude Code's JSON on standard input. `cockpit install` sets it up."
        else:
            data = sys.stdin.buffer.read()
            output = _respond(sys.argv[1:], data)
        if output:
            sys.stdout.buffer.write(output.encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
    except BaseException as error:
        name = data.partition(b'"hook_event_name"')[2][:40].split(b'"')[1:2]
        log_failure(name[0].decode(errors="replace") if name else " ".join(sys.argv[1:2]) or "hook", error)
    # Tearing the interpreter down takes as long as the work did, and can itself fail on a closed pipe.
    os._exit(0)
