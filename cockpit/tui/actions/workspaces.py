"""Choosing the projects that share one board."""

import asyncio
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import from_home
from cockpit.base.workspace.known import add_workspace, listed_workspaces, remove_workspace
from cockpit.core.sessions.projects import other_projects
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Checklist, Tick


async def choose_workspaces(app: Host) -> None:
    if app.demo:
        raise CockpitError("The demo has one workspace. Here you would choose those that share the board.")
    listed = {root: name for name, root in listed_workspaces().items()}
    here = [app.root] * bool(app.board.rows)
    roots = dict.fromkeys([*listed, *here, *await asyncio.to_thread(other_projects, app.workspace)])
    if not roots:
        raise CockpitError("Cockpit sees threads in no project. Add one with `cockpit workspaces add PATH`.")
    ticks: list[Tick[Path]] = [
        Tick(
            root,
            listed.get(root, root.name),
            from_home(str(root)),
            ("show", ""),
            "show" * (root in (*listed, *here)),
        )
        for root in roots
    ]
    if await app.push_screen_wait(Checklist("Which projects share the board?", ticks, "show them")) is None:
        return
    for tick in ticks:
        if tick.mode and tick.value not in listed:
            await asyncio.to_thread(add_workspace, tick.value)
        elif not tick.mode and tick.value in listed:
            await asyncio.to_thread(remove_workspace, listed[tick.value])
    await app.turn_to("sessions")
    app.show_listed_workspaces()
