"""These actions jot down a pending item, or a note to remember, from any screen."""

import asyncio

from cockpit.core.sessions.records import Session
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Option, Picker


async def add_pending(app: Host) -> None:
    from cockpit.core.triage.adding import add_item, registry_to_write

    workspace, selected = app.workspace, app.page.row.session if app.page.row else None
    registry = workspace.relative(registry_to_write(workspace))

    def find(typed: str) -> list[Option[tuple[Session | None, str]]]:
        homes: list[tuple[Session | None, str]] = [(None, registry)]
        if selected:
            homes.append((selected, f"session {selected.label}"))
        return [Option((home, typed), typed, f"add to {name}") for home, name in homes if typed.strip()]

    title = f"Add a pending item in {app.name}" if app.name else "Add a pending item"
    picker = Picker(title, "What is to be done", find, classes="-wide", empty="")
    if choice := await app.push_screen_wait(picker):
        item = await asyncio.to_thread(add_item, workspace, choice[1], app.builder.clock(), choice[0])
        app.report(f"Added to {workspace.relative(item.path)}.")


async def remember(app: Host) -> None:
    text = await app.push_screen_wait(Ask("Remember this", hint="Postage is free over £40."))
    if not text:
        return
    from cockpit.features.memory.files import MemoryFiles
    from cockpit.features.remember.kinds import KINDS, NoteKind, jot_down

    memory = await asyncio.to_thread(MemoryFiles, app.workspace)
    options = [
        Option(kind, kind.what, f"{kind.audience(memory)} It goes to {kind.where(memory)}.")
        for kind in KINDS.values()
    ]

    def find(typed: str) -> list[Option[NoteKind]]:
        return [option for option in options if typed.strip().casefold() in option.text.casefold()]

    picker = Picker("What kind of note is it?", text, find, classes="-notes-below")
    if kind := await app.push_screen_wait(picker):
        app.report(await asyncio.to_thread(jot_down, memory, kind, text, app.builder.clock()))
