"""When the user sends a prompt: deliver what the last turn, or the user in Cockpit, left to say."""

from __future__ import annotations

import os
from typing import Any

from cockpit.core.sessions import outbox
from cockpit.core.sessions.status_file import (
    edit_status,
)
from cockpit.features.memory.reminders import reminders_for, reminders_path
from cockpit.hooks.event import HookEvent
from cockpit.hooks.tools import session_of

_ROOM, _ALL = 6000, 9000


def on_prompt(event: HookEvent) -> dict[str, Any] | None:
    prompt = event.typed
    if prompt is None:
        return None
    words = prompt.split()
    if len(words) == 2 and words[0] == "/resume" and words[1][0].isdigit():
        from cockpit.hooks.turns import on_own_resume

        on_own_resume(event, words[1])
    if event.is_command:
        return None
    with edit_status(event.state, event.thread) as status:
        warning, told = status.pop("warning", ""), status.pop("notices", []) + status.pop("reviews", [])
        if os.path.exists(reminders_path(event.state)) and not event.binding().get("role"):
            told += filter(None, [reminders_for(event.state, prompt, status.setdefault("reminded", []))])
        mark = event.fields.get("prompt_id")
        if "prompts" in status and (mark is None or mark != status.get("prompt_id")):
            status["prompts"] += 1
            status["prompt_id"] = mark
    if session := session_of(event):
        told += outbox.take(event.state, session, min(_ROOM, _ALL - sum(map(len, told))))
    if warning:
        # The phone app may not show a hook's message, but it always shows the answer.
        told.append(
            f"End your answer with this notice from Cockpit, word for word. Do not act on it: {warning}"
        )
    return (
        {**({"systemMessage": warning} if warning else {}), **event.inject("\n".join(told))} if told else None
    )
