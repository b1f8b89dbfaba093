"""This action offers the ways to land a session's branch, and hands what stops it to the thread."""

from cockpit.core.actions.reply import reply
from cockpit.core.actions.retire import left_behind
from cockpit.core.board.records import BoardRow
from cockpit.features.changes import pull_request
from cockpit.features.changes.merge import ENDING_WORDS, MergePlan, carry_out_merge, plan_merge
from cockpit.features.changes.readiness import Stopped, insist_on_a_person
from cockpit.tui.actions.launch import launcher_for
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Notice


def _plan(app: Host, number: str) -> tuple[MergePlan, bool]:
    pull_request.refresh_pull_requests(app.workspace, number)
    return plan_merge(app.survey(), number), pull_request.can_open_one(app.workspace)


async def _offer(app: Host, row: BoardRow) -> None:
    launcher = launcher_for(app)
    insist_on_a_person(launcher)
    plan, has_gh = await app.in_own_thread(lambda: _plan(app, row.id))
    verb = "" if plan.is_merged else "merge, "
    keys = [("y", f"{verb}end")]
    if row.unbanked and not row.expired:
        keys.append(("b", f"{verb}bank, end"))
    if not plan.is_merged:
        keys.append(("m", "only merge"))
        if has_gh:
            keys.append(("p", "pull request"))
    text = f"{plan.text}\n\n{ENDING_WORDS}{left_behind(app.board, plan.session)}"
    key = await app.push_screen_wait(Notice(f"Merge {row.label}?", text, keys))
    if key == "p":
        await pull_request.open_pull_request(launcher, row.id)
    elif key:
        session = await carry_out_merge(launcher, plan, end=key != "m", bank=key == "b")
        if session.ended:
            app.report(f"Ended session {row.label}.")


async def _hand_over(app: Host, row: BoardRow, stopped: Stopped) -> None:
    notice = Notice(f"{row.label} is not merged", stopped.offer, [("s", "send it to the thread")], wide=True)
    if await app.push_screen_wait(notice):
        replied = await reply(launcher_for(app), row.id, stopped.for_thread, "the app")
        app.report(f"{row.label}: {replied.message}", ok=replied.state != "undelivered")


async def merge(app: Host, row: BoardRow) -> None:
    try:
        await _offer(app, row)
    except Stopped as stopped:
        await _hand_over(app, row, stopped)


async def open_pull_request(app: Host, row: BoardRow) -> None:
    try:
        await pull_request.open_pull_request(launcher_for(app), row.id)
    except Stopped as stopped:
        await _hand_over(app, row, stopped)


async def follow_pull_requests(app: Host) -> None:
    await app.in_own_thread(lambda: pull_request.refresh_pull_requests(app.workspace))
