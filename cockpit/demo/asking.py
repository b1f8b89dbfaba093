"""Threads of the demo that ask, wait as a hook would, and go on once they are answered."""

import itertools
import threading
import time
from typing import Any

from cockpit.agents.claude.sample import Transcript
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.requests.held import Held
from cockpit.core.requests.holding import hold
from cockpit.demo.generate import MIGRATION, Shop

_BETWEEN = 12
_OPTIONS = [
    {"label": "Keep it for a month", "description": "Old baskets can still be restored."},
    {"label": "Drop it now", "description": "The migration has copied everything."},
]
_QUESTION = {"question": "What should happen to the old basket table?", "options": _OPTIONS}
_EDIT = {"old_string": "const steps = 5;", "new_string": "const steps = 3;\nallowGuests();"}
_PLAN = (
    "# Retest the payment form\n\n1. Pay as a guest on a phone.\n2. Pay with a saved card.\n3. Refund both."
)


def _wait(
    shop: Shop, workspace: Workspace, thread: Transcript, call: str, asked: Any, stop: threading.Event
) -> None:
    tool, given = asked
    since = shop.now - 240 if call == shop.first_call else time.time()
    held = Held(
        thread=thread.id, subagent="", tool=tool, given=given, suggestions=None,
        cwd=str(shop.root), transcript=str(thread.path), since=since,
    )  # fmt: skip
    if decision := hold(workspace.state, held, lambda: True, stop.is_set):
        thread.result(time.time(), call, decision.get("message", "ok"), failed="message" in decision)
        thread.reply(time.time(), "I will leave that." if "message" in decision else "That went through.")
        thread.register(time.time(), "busy", tmux="shop:@38.%38")


def keep_asking(shop: Shop, workspace: Workspace, stop: threading.Event) -> None:
    """Session 38 asks one of each kind in turn."""
    thread, call = shop.threads["38"], shop.first_call
    edit = "Edit", {"file_path": str(shop.root / "site/checkout/form.js"), **_EDIT}
    script: tuple[Any, ...] = (
        MIGRATION,
        ("AskUserQuestion", {"questions": [_QUESTION]}),
        edit,
        ("ExitPlanMode", {"plan": _PLAN}),
    )
    for asked in itertools.cycle(script):
        if not call:
            call = thread.ask(time.time(), *asked)
            thread.register(time.time(), "waiting", tmux="shop:@38.%38")
        _wait(shop, workspace, thread, call, asked, stop)
        call = ""
        if stop.wait(_BETWEEN):
            return
