"""Routing a task, and raising a session's fan-out budget."""

import asyncio

from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.records import Session
from cockpit.core.triage.adding import add_item
from cockpit.features.supervisor.budget import allow_more
from cockpit.features.supervisor.routing import route
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Option, Picker


async def route_task(app: Host) -> None:
    sessions = [row.session for row in app.board.rows if row.session and not row.ended]

    def find(text: str) -> list[Option[tuple[Session, str]]]:
        reasons = {found.session: found.reason for found in route(sessions, text)} if text.strip() else {}
        order = dict.fromkeys([*reasons, *sessions])
        return [Option((session, text), session.label, reasons.get(session, "")) for session in order]

    picker = Picker("Hand a task to a session's Pending", "The task", find, classes="-wide")
    if choice := await app.push_screen_wait(picker):
        await asyncio.to_thread(add_item, app.workspace, choice[1], app.board.now, choice[0])
        app.report(f"Added to the Pending of session {choice[0].label}.")


async def allow(app: Host, row: BoardRow) -> None:
    limit = await asyncio.to_thread(allow_more, app.workspace, row.id, app.board.now)
    app.report(f"Session {row.label} may start {limit} subagents today.")
    app.read_risks_again()
