"""Calibration's part in a thread. It is about the person, so it also works outside a workspace."""

from __future__ import annotations

import os

from cockpit.features.calibration import places
from cockpit.hooks.event import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EMBEDDING_SECONDS = 3


def calibrate(event: HookEvent, answer: dict[str, Any] | None) -> dict[str, Any] | None:
    """`answer` with whatever the profile has to add to it."""
    if event.name == "SessionStart":
        if event.fields.get("source") == "compact":
            from cockpit.features.calibration.told import forget_told

            forget_told(event.thread)
    elif not os.path.exists(places.active_path()) or event.scripted:
        pass
    elif event.name == "Stop":
        _catch_up(event)
    elif event.typed and not event.is_command and not event.binding().get("role"):
        from cockpit.features.calibration.injector import inject

        folder = os.path.realpath(event.folder)
        if text := inject(event.root, folder, event.thread, event.typed, event.fields.get("prompt_id")):
            before = answer["hookSpecificOutput"]["additionalContext"] if answer else ""
            return {**(answer or {}), **event.inject(f"{text}\n{before}".strip())}
    return answer


def _catch_up(event: HookEvent) -> None:
    """The end of a turn runs in the background, so it does the writing that a prompt may not wait for."""
    from cockpit.base.workspace.workspace import open_workspace
    from cockpit.features.calibration import deliveries, embedder

    deliveries.drain()
    embedder.backfill(open_workspace(event.root), _EMBEDDING_SECONDS)
