"""These actions decide pending items of any workspace, from Triage or from the Brief."""

import asyncio
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from cockpit.base.files import phrases
from cockpit.core.triage import decisions
from cockpit.core.triage.records import AgedItem
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask


class _History:
    """Each workspace undoes its own decisions, so this remembers in which of them each was made."""

    def __init__(self) -> None:
        self.workspaces: list[list[str]] = []
        self.lock = asyncio.Lock()


_histories: WeakKeyDictionary[object, _History] = WeakKeyDictionary()


async def decide(app: Host, chosen: Sequence[AgedItem], verb: str, value: str = "") -> None:
    history, changed = _histories.setdefault(app.home, _History()), list[str]()
    async with history.lock:
        for name in dict.fromkeys(pending.workspace for pending in chosen):
            host = app.host_named(name)
            made = [decisions.Decision(one.item, verb, value) for one in chosen if one.workspace == name]
            await asyncio.to_thread(decisions.decide, host.workspace, made, host.board.now)
            if not changed:
                history.workspaces.append(changed)
            changed.append(name)
    what = f"“{phrases.shorten(chosen[0].item.title, 30)}”" if len(chosen) == 1 else f"{len(chosen)} items"
    to = f" to {value}" if value else ""
    app.report(f"{decisions.VERBS[verb]} {what}{to}. Press {app.keys['triage-undo']} to undo.")


async def day_to_defer_to(app: Host) -> str:
    text = await app.push_screen_wait(Ask("Defer until (a date, or 3d, 2w, 1m)", "2w"))
    return decisions.future_day(text, app.board.now) if text else ""


async def undo(app: Host) -> None:
    history, restored, missed = _histories.setdefault(app.home, _History()), 0, 0
    async with history.lock:
        for host in map(app.host_named, history.workspaces.pop() if history.workspaces else [app.name]):
            lines, edited = await asyncio.to_thread(decisions.undo, host.workspace, host.board.now)
            restored, missed = restored + lines, missed + len(edited)
    stay = f" {missed} had been edited since, and stay." if missed else ""
    app.report(f"Restored {phrases.count(restored, 'line')}.{stay}", ok=not missed)
