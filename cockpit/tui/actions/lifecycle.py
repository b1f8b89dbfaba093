"""Making, filing and retiring sessions."""

import asyncio

from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.command_box import matching_rows
from cockpit.core.actions.filing import file_under
from cockpit.core.actions.retire import left_behind, retire
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.records import Session
from cockpit.tui.actions.prompter import DialogPrompter
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Option, Picker


def _session(row: BoardRow) -> Session:
    if row.session is None:
        raise CockpitError("This thread belongs to no session.")
    return row.session


def session_options(app: Host, typed: str) -> list[Option[Session | str]]:
    rows = matching_rows(app.board, typed)
    return [Option(row.session, row.label, row.session.last_touch) for row in rows if row.session]


async def file_thread(app: Host, row: BoardRow) -> None:
    def options(typed: str) -> list[Option[Session | str]]:
        name = typed.strip() or row.name
        new: Option[Session | str] = Option(name, f"New session: {name}")
        return [*session_options(app, typed), new] if typed.strip() else [new, *session_options(app, "")]

    choice = await app.push_screen_wait(
        Picker(f"File “{row.name}” under", "A session, or a new name", options)
    )

    if choice:
        session = await asyncio.to_thread(lambda: file_under(app.survey(), row.key, choice))
        app.home.pick_when_listed(str(session.path))
        app.report(f"Filed under session {session.label}.")


async def new_session(app: Host, row: BoardRow | None = None) -> None:
    parent = row.session if row else None
    title = f"Name the successor of {parent.label}" if parent else "Name the new session"
    if name := await app.push_screen_wait(Ask(title)):
        now = app.builder.clock()
        session = await asyncio.to_thread(lifecycle.create_session, app.workspace, name, now, parent=parent)
        app.home.pick_when_listed(str(session.path))
        app.report(f"Made session {session.label}. Press {app.keys['resume']} to start its first thread.")


async def rename(app: Host, row: BoardRow) -> None:
    if name := await app.push_screen_wait(Ask(f"Rename session {row.id}", row.name)):
        session = await asyncio.to_thread(lifecycle.rename_session, _session(row), name)
        app.report(f"Renamed to {session.label}.")


async def end(app: Host, row: BoardRow, *, verb: str) -> None:
    session = _session(row)
    session = await retire(DialogPrompter(app), session, verb, left_behind(app.board, session))
    moved = f"Moved to {app.workspace.relative(session.path)}."
    app.report(moved if verb == "archive" else f"Ended session {row.label}.")


async def reopen(app: Host, row: BoardRow) -> None:
    if not row.ended:
        raise CockpitError(f"{row.label} has not ended. Press {app.keys['ended']} to show those that have.")
    await asyncio.to_thread(lifecycle.reopen_session, app.workspace, _session(row))
    app.report(f"Reopened session {row.label}.")


async def snooze(app: Host, row: BoardRow) -> None:
    alerts, now = app.alerts, app.builder.clock()
    until = await asyncio.to_thread(alerts.toggle_snooze, row, now)
    app.snoozed = alerts.snoozed
    app.page.refresh_board()
    app.report(f"{row.label} is snoozed until {short(until, now)}." if until else f"{row.label} is awake.")
