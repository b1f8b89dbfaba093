"""When a thread ends: remember whether the user meant it, and what /clear left behind."""

import time

from cockpit.base.files import state_file
from cockpit.hooks.event import HookEvent


def on_end(event: HookEvent) -> None:
    reason = event.fields.get("reason")
    if reason == "clear":
        state_file.update(event.cleared_path, lambda state: state.update(thread=event.thread), hurried=True)
    if event.scripted:
        return
    if reason == "other":
        event.note(vanished=time.time())
    else:
        event.note(seen_open="")
