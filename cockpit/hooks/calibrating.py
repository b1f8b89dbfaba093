"""Calibration's part in a thread. It is about the person, so it also works outside a workspace."""

from __future__ import annotations

import os
from typing import Any

from cockpit.features.calibration import places
from cockpit.hooks.event import HookEvent

_EMBEDDING_SECONDS = 3
_ROOM = 10_000


def calibrate(event: HookEvent, answer: dict[str, Any] | None) -> dict[str, Any] | None:
    """`answer` with whatever the profile has to add to it."""
    if event.name == "SessionStart" and event.fields.get("source") == "compact":
        from cockpit.features.calibration.told import forget_told

        forget_told(event.thread)
    if not os.path.exists(places.active_path()) or event.scripted:
        return answer
    before, text = answer["hookSpecificOutput"]["additionalContext"] if answer else "", ""
    if event.name == "Stop":
        _catch_up(event)
    elif not event.binding().get("role"):
        from cockpit.features.calibration.injector import inject, inject_whole

        folder = os.path.realpath(event.folder)
        if event.name == "SessionStart":
            text = inject_whole(
                event.root, folder, event.thread, _ROOM - len(before.encode(errors="replace"))
            )
        elif event.typed and not event.is_command:
            text = inject(event.root, folder, event.thread, event.typed, event.fields.get("prompt_id"))
    return {**(answer or {}), **event.inject(f"{text}\n{before}".strip())} if text else answer


def _catch_up(event: HookEvent) -> None:
    """The end of a turn runs in the background, so it does the writing that a prompt may not wait for."""
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.features.calibration import deliveries, embedder

    deliveries.drain()
    embedder.backfill(open_workspace(event.root), _EMBEDDING_SECONDS)
