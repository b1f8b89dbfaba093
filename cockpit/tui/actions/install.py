"""Offering to install the hooks, with the change in sight."""

import asyncio

from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.features.setup import install as installing
from cockpit.tui.actions.prompter import DialogPrompter
from cockpit.tui.host import Host

_WHY = "With its hooks installed, Cockpit can answer the requests of threads that you start by hand."


async def offer_install(app: Host) -> None:
    if app.demo:
        raise CockpitError("The demo installs nothing.")
    plan = await asyncio.to_thread(installing.plan_install, app.workspace, user=False, resume=False)
    if not plan.changes:
        raise CockpitError("Cockpit is installed in this workspace already.")
    text = f"{_WHY} `cockpit uninstall` takes them out.\n\n{plan.described}"
    await insist(DialogPrompter(app), Confirmation("Install Cockpit here?", text, "install", is_long=True))
    await asyncio.to_thread(installing.apply, plan)
    app.report("Installed. A request that waits already must still be answered in its terminal.")
