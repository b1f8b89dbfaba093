"""When a thread ends: remember whether the user meant it, and what /clear left behind."""

import os
import time
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import remove
from cockpit.base.system.boot import boot_id
from cockpit.core.sessions.status_file import (
    status_folder,
)
from cockpit.core.sessions.vanishings import note_vanishing
from cockpit.hooks.event import HookEvent


class _Cleared(TypedDict, total=False):
    thread: str


def _cleared_path(event: HookEvent) -> str:
    """/clear starts a thread that does not name the one before it; only their process joins them."""
    pid = os.environ.get("CLAUDE_PID", "")
    return os.path.join(status_folder(event.state), f"cleared-{pid if pid.isdigit() else os.getppid()}.json")


def take_cleared(event: HookEvent) -> str:
    """The thread that /clear ended to start this one."""
    thread = state_file.load(_cleared_path(event), _Cleared, lean=True).get("thread", "")
    remove(_cleared_path(event))
    return thread


def on_end(event: HookEvent) -> None:
    reason = event.fields.get("reason")
    if reason == "clear":
        with state_file.edit(_cleared_path(event), _Cleared, lean=True, hurried=True) as cleared:
            cleared["thread"] = event.thread
    if event.scripted:
        return
    if reason == "other":
        event.set_binding(vanished=time.time(), boot=boot_id())
        note_vanishing(event.thread, time.time())
    else:
        event.set_binding(seen_open="")
    if os.path.isdir(os.path.join(event.state, "replies")):
        from cockpit.base.workspace.workspace import open_workspace
        from cockpit.core.requests.queue import THREAD_ENDED, give_up

        give_up(open_workspace(event.root), event.thread, THREAD_ENDED)
