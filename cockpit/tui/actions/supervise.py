"""These actions hand a task to a session, and raise a session's fan-out budget."""

import asyncio

from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.records import Session
from cockpit.features.supervisor import remedies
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
        session, task = choice
        app.report(await asyncio.to_thread(lambda: remedies.hand_over(app.survey(), task, session.id)))


async def allow(app: Host, row: BoardRow) -> None:
    app.report(await asyncio.to_thread(lambda: remedies.allow(app.survey(), row.id)))
    app.read_risks_again()
