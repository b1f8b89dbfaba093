"""Making, filing and retiring sessions."""

import asyncio

from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.workspace.private import keep_notes_inside, make_private
from cockpit.core.actions import new_session as making
from cockpit.core.actions.filing import file_under
from cockpit.core.actions.gather import gather
from cockpit.core.actions.retire import left_behind, retire
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.records import Session
from cockpit.tui.actions.prompter import DialogPrompter
from cockpit.tui.command_box import matching_rows
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Option, Picker


def _session(row: BoardRow) -> Session:
    if row.session is None:
        raise CockpitError("This thread belongs to no session.")
    return row.session


def session_options(app: Host, typed: str) -> list[Option[Session | str]]:
    rows = matching_rows(app.board, typed)
    return [Option(row.session, row.label, row.session.last_touch) for row in rows if row.session]


async def settle_where_notes_live(app: Host) -> None:
    if not making.has_no_home_for_notes(app.workspace):
        return
    options = [
        Option("outside", "Outside the repository", "Only you see them, and git status stays clean."),
        Option(
            "inside",
            "In the repository",
            "Among its files, where a commit shares them.",
        ),
    ]
    picker = Picker("Where should your notes live?", "", lambda _: options, classes="-notes-below")
    choice = await app.push_screen_wait(picker)
    if choice is None:
        raise Declined
    await asyncio.to_thread(make_private if choice == "outside" else keep_notes_inside, app.workspace.key)
    app.reopen_workspace()


async def file_thread(app: Host, row: BoardRow) -> None:
    def options(typed: str) -> list[Option[Session | str]]:
        name = typed.strip() or row.name
        new: Option[Session | str] = Option(name, f"New session: {name}")
        return [*session_options(app, typed), new] if typed.strip() else [new, *session_options(app, "")]

    choice = await app.push_screen_wait(
        Picker(f"File “{row.name}” under", "A session, or a new name", options)
    )

    if choice:
        await settle_where_notes_live(app)
        session = await asyncio.to_thread(lambda: file_under(app.survey(), row.key, choice))
        app.home.pick_when_listed(str(session.path))
        app.report(f"Filed under session {session.label}.")


async def new_session(app: Host, row: BoardRow | None = None, *, worktree: bool = False) -> None:
    parent = row.session if row else None
    title = f"Name the successor of {parent.label}" if parent else "Name the new session"
    if name := await app.push_screen_wait(Ask(title)):
        await settle_where_notes_live(app)
        session, cwd = await app.in_own_thread(
            lambda: making.new_session(app.survey(), name, parent=parent, worktree=worktree)
        )
        app.home.pick_when_listed(str(session.path))
        where = f" in {app.workspace.relative(cwd)}" if worktree else ""
        app.report(
            f"Made session {session.label}{where}. Press {app.keys['resume']} to start its first thread."
        )


async def gather_leftovers(app: Host) -> None:
    await gather(await asyncio.to_thread(app.survey), DialogPrompter(app))


async def rename(app: Host, row: BoardRow) -> None:
    if name := await app.push_screen_wait(Ask(f"Rename session {row.id}", row.name)):
        session = await asyncio.to_thread(lifecycle.rename_session, _session(row), name)
        app.report(f"Renamed to {session.label}.")


async def end(app: Host, row: BoardRow, *, verb: str) -> None:
    session = _session(row)
    session = await retire(
        DialogPrompter(app),
        await asyncio.to_thread(app.survey),
        session,
        verb,
        left_behind(app.board, session),
    )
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
    app.page.refresh_board()
    app.report(f"{row.label} is snoozed until {short(until, now)}." if until else f"{row.label} is awake.")
