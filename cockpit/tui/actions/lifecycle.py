"""Making, filing and retiring sessions."""

import asyncio

from cockpit.base.files import phrases
from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.command_box import matching_rows
from cockpit.core.actions.filing import adopt
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import unbanked_words
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.records import Session
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Notice, Option, Picker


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

    def file(target: Session | str) -> Session:
        survey = app.survey()
        made = (
            lifecycle.create_session(app.workspace, target, survey.now) if isinstance(target, str) else target
        )
        if row.process and not row.unread:
            # An answer that was read as the thread's must not come back unread as the session's.
            mark_read(app.workspace, made.id, row.answered_at)
        adopt(survey, row.key, made)
        return made

    if choice:
        session = await asyncio.to_thread(file, choice)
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


async def _agreed(app: Host, row: BoardRow, verb: str, text: str) -> bool:
    warning = f" It has {unbanked_words(row)} unbanked." if row.unbanked else ""
    if items := sum(
        p.item.session == row.id and p.item.path == _session(row).path for p in app.board.open_items
    ):
        warning += f" Its {phrases.count(items, 'pending item')} will leave triage."
    return bool(
        await app.push_screen_wait(Notice(f"{verb.title()} {row.label}?", text + warning, [("y", verb)]))
    )


async def end(app: Host, row: BoardRow) -> None:
    if await _agreed(app, row, "end", "Its status becomes ENDED. You can reopen it."):
        await asyncio.to_thread(lifecycle.end_session, _session(row))
        app.report(f"Ended session {row.label}.")


async def reopen(app: Host, row: BoardRow) -> None:
    if not row.ended:
        raise CockpitError(f"{row.label} has not ended. Press {app.keys['ended']} to show those that have.")
    await asyncio.to_thread(lifecycle.reopen_session, app.workspace, _session(row))
    app.report(f"Reopened session {row.label}.")


async def archive(app: Host, row: BoardRow) -> None:
    if await _agreed(
        app, row, "archive", f"Its file moves to the archive folder. `cockpit reopen {row.id}` undoes that."
    ):
        session = await asyncio.to_thread(lifecycle.archive_session, _session(row))
        app.report(f"Moved to {app.workspace.relative(session.path)}.")


async def snooze(app: Host, row: BoardRow) -> None:
    alerts, now = app.alerts, app.builder.clock()
    until = await asyncio.to_thread(alerts.toggle_snooze, row, now)
    app.snoozed = alerts.snoozed
    app.page.refresh_board()
    app.report(f"{row.label} is snoozed until {short(until, now)}." if until else f"{row.label} is awake.")
