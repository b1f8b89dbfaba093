"""Acting on one of the supervisor's findings."""

import asyncio

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions import edits
from cockpit.core.sessions.records import Session
from cockpit.core.triage.adding import add_item
from cockpit.core.triage.decisions import future_day
from cockpit.features.supervisor.caps import typed_amount
from cockpit.features.supervisor.records import KIND_WORDS, Finding
from cockpit.features.supervisor.review import dismiss
from cockpit.tui.actions.lifecycle import end
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Notice

REMEDIES = ("absorption", "domain", "fanout", "drift", "budget", "stop-loss")
"""The kinds of finding that Cockpit can act on."""


async def _decide_at_the_cap(app: Host, finding: Finding, session: Session) -> None:
    keys = [("e", "end it"), ("r", "raise the cap"), ("p", "park it")]
    key = await app.push_screen_wait(Notice(KIND_WORDS[finding.kind].capitalize(), finding.message, keys))
    if key == "e" and (row := app.board.row(session.id)):
        await end(app, row, verb="end")
    elif key == "r":
        unit, now = (
            finding.value.removeprefix("budget_").replace("usd", "dollars"),
            getattr(session, finding.value),
        )
        if typed := await app.push_screen_wait(
            Ask(f"The cap of {session.label}, in {unit}", f"{1.5 * (now or 0):g}")
        ):
            await asyncio.to_thread(edits.set_limits, session, **{finding.value: typed_amount(typed)})
            app.report(f"The cap of {session.label} is now {typed.strip()} {unit}.")
    elif key == "p":
        question = Ask(f"Park {session.label} until", "2w", "YYYY-MM-DD, 3d, 2w or 1m")
        if typed := await app.push_screen_wait(question):
            day = future_day(typed, app.board.now)
            await asyncio.to_thread(edits.set_limits, session, parked_until=day)
            app.report(f"Parked {session.label} until {day}.")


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
    elif finding.kind in ("budget", "stop-loss") and sessions:
        await _decide_at_the_cap(app, finding, sessions[0])
    elif finding.kind == "drift" and len(sessions) == 2:
        await asyncio.to_thread(add_item, app.workspace, finding.value, app.board.now, sessions[1])
        await asyncio.to_thread(dismiss, app.workspace, finding, app.board.now)
        app.report(f"Added to the Pending of session {sessions[1].label}.")
    elif finding.kind == "fanout":
        app.perform("allow")
    else:
        raise CockpitError("This one is yours to judge; Cockpit changes nothing for it.")
    app.read_risks_again()
