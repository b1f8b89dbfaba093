"""Acting on one of the supervisor's findings."""

import asyncio

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions import edits
from cockpit.features.supervisor.records import Finding
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Notice

REMEDIES = {"absorption": "write both sides", "domain": "set it", "fanout": "allow more"}


async def follow_advice(app: Host, finding: Finding) -> None:
    sessions = [row.session for number in finding.sessions if (row := app.board.row(number)) and row.session]
    if finding.kind == "absorption" and len(sessions) == 2:
        text = f"{sessions[0].label} ends, and both files record that {sessions[1].label} took it over."
        if await app.push_screen_wait(Notice("Absorb it?", text, [("y", "absorb")])):
            await asyncio.to_thread(edits.absorb, *sessions)
            app.report(f"Session {sessions[0].label} is absorbed into {sessions[1].label}.")
    elif finding.kind == "domain" and sessions:
        if domain := await app.push_screen_wait(Ask(f"The domain of {sessions[0].label}", finding.value)):
            await asyncio.to_thread(edits.set_domain, sessions[0], domain)
            app.report(f"Set the domain of {sessions[0].label}.")
    elif finding.kind == "fanout":
        app.perform("allow")
    else:
        raise CockpitError("This one is yours to judge; Cockpit changes nothing for it.")
    app.read_risks_again()
