"""Actions that only show something."""

import asyncio

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import read_document
from cockpit.core.board.advice import advice
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.tui.actions.launch import run_in_place
from cockpit.tui.desktop import editor_command
from cockpit.tui.host import Host, Source
from cockpit.tui.views import notices
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.spans import prose


def _selected_source(app: Host) -> Source:
    if app.page.source is None:
        raise CockpitError("What is selected has no file.")
    return app.page.source


async def edit(app: Host, source: Source | None = None) -> None:
    run_in_place(app, editor_command(app.workspace.config, *(source or _selected_source(app))))


async def source(app: Host, found: Source | None = None) -> None:
    found = found or _selected_source(app)
    lines = (await asyncio.to_thread(read_document, found.path)).lines
    title = app.workspace.relative(found.path) + (f":{found.line}" if found.line else "")
    notice = Notice(
        title, lambda width: notices.source_text(lines, found.line, width), [("e", "edit")], wide=True
    )
    if await app.push_screen_wait(notice):
        await edit(app, found)


async def view(app: Host, row: BoardRow) -> None:
    zoom = not (app.page is app.home and app.home.zoomed)
    await app.turn_to("sessions")
    app.home.pick(row)
    app.home.zoom(zoom)
    if row.unread:
        await asyncio.to_thread(mark_read, app.workspace, row.owner, row.answered_at)


async def diff(app: Host, row: BoardRow) -> None:
    from cockpit.features.handoff.since_bank import SinceBank

    def read() -> str:
        survey = app.survey()
        session = survey.session(row.id)
        return SinceBank.read(survey, session, UnbankedCounter(survey).of_session(session)).markdown()

    text = (await asyncio.to_thread(read)).replace("\n> ", "\n").replace("\n>\n", "\n\n")
    await app.push_screen_wait(
        Notice(f"{row.label} since its last bank", lambda w: prose(text, w), wide=True)
    )


async def preview(app: Host, row: BoardRow) -> None:
    from cockpit.features.handoff import preview as previewing

    def read() -> str:
        survey = app.survey()
        return previewing.preview(survey, survey.session(row.id)).text

    await app.push_screen_wait(Notice(row.label, await asyncio.to_thread(read), wide=True))


async def evidence(app: Host, row: BoardRow) -> None:
    board = app.board
    await app.push_screen_wait(
        Notice(row.label, lambda width: notices.evidence(board, row, width), wide=True)
    )


async def select_next(app: Host) -> None:
    """While a thread is held up, this goes only between those that are."""
    kinds = ("needs-you", "asks", "error", "undelivered", "critical", "finished")
    pieces = [piece for piece in advice(app.whole) if piece.kind in kinds]
    pieces = [one for one in pieces if one.kind == "needs-you" and not app.is_snoozed(one.row)] or pieces
    pieces.sort(key=lambda p: -p.weight if p.kind == "needs-you" or (p.row.asks and p.action == "go") else 1)
    rows = list({piece.row.key: piece.row for piece in pieces}.values())
    if not rows:
        app.report("Nothing needs you.")
        return
    keys, current = [row.key for row in rows], app.home.row
    index = keys.index(current.key) + 1 if current and current.key in keys and app.page is app.home else 0
    await app.turn_to("sessions")
    app.home.pick(rows[index % len(rows)])


async def start_filter(app: Host) -> None:
    await app.page.start_filter()


async def toggle_ended(app: Host) -> None:
    await app.turn_to("sessions")
    app.home.toggle_ended()
