"""Flows of several launches, each of which waits for the one before."""

import asyncio
from dataclasses import replace

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions import cycle as cycling
from cockpit.core.actions.cycle_savings import record_cycle
from cockpit.core.actions.wrap_up import wrap_up
from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import restore_words, unbanked_words
from cockpit.tui.actions.launch import agreed_to_fork, carry_out, copy, go, planned
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Checklist, Notice, Tick


async def cycle(app: Host, row: BoardRow, *, keep_thread: bool = False) -> None:
    survey, bank = await planned(app, "bank", row)
    verb = "Bank" if keep_thread else "Cycle"
    if not (await agreed_to_fork(app, survey, bank, row, verb) and await carry_out(app, survey, bank)):
        return
    if keep_thread or app.workspace.config.keep_thread:
        await asyncio.to_thread(record_cycle, survey, row.id, bank.parent, None)
        await copy(app, "/compact", "Copied, to paste into the thread")
        if row.process:
            await go(app, replace(row, fork_process=None))
        return
    later, fresh = await planned(app, "resume", row, force=True)
    if not await carry_out(app, later, fresh, force=True):
        return
    await asyncio.to_thread(record_cycle, survey, row.id, bank.parent, fresh.thread)
    if old := await asyncio.to_thread(cycling.closable, survey, bank):
        text = f"It is idle in {old.place}, with nothing newer than the bank. {cycling.CLOSE_WARNING}"
        if await app.push_screen_wait(
            Notice(f"Close the old thread of {row.label}?", text, [("y", "close it")])
        ):
            await asyncio.to_thread(cycling.close_banked, survey, bank)
            app.report(f"Closed the old thread of {row.label}.")
    elif row.process:
        app.report(f"The old thread of {row.label} is busy or has newer work, so it stays open.")


async def _counted(app: Host) -> None:
    """A checklist made from the first, quick reading would show no unbanked work."""
    while not app.board.complete:
        await asyncio.sleep(0.05)


async def restore(app: Host) -> None:
    await _counted(app)
    rows = cycling.to_restore(app.board)
    if not rows:
        app.report("No session was cut off.")
        return
    ticks = [
        Tick(
            row,
            row.label,
            restore_words(app.board, row),
            ("fresh", *["original"] * (not row.expired), ""),
            "fresh",
        )
        for row in rows
    ]
    chosen = await app.push_screen_wait(Checklist("These were open when they were cut off", ticks, "restore"))
    if chosen is None:
        return
    await asyncio.to_thread(
        lambda: cycling.dismiss(app.survey(), [tick.value for tick in ticks if not tick.mode])
    )
    for tick in chosen:
        # Several starting at once have corrupted Claude Code's own config.
        kind = "original" if tick.mode == "original" else "resume"
        if not await carry_out(app, *await planned(app, kind, tick.value)):
            return


async def end_of_day(app: Host) -> None:
    await _counted(app)
    rows = cycling.touched_today(app.board)
    if not rows:
        app.report("No session was touched today.")
        return
    ticks = []
    for row in rows:
        tokens = phrases.tokens(row.context.tokens or 0) if row.context else "few"
        forked = f"forks {tokens} tokens; {unbanked_words(row)} unbanked"
        mode = "wrap up" if row.unbanked else "digest"
        modes = ("wrap up", "digest", "") if row.unbanked else ("digest", "")
        ticks.append(
            Tick(row, row.label, forked if row.unbanked else "all banked; costs no tokens", modes, mode)
        )
    chosen = await app.push_screen_wait(Checklist("End of day", ticks, "wrap up")) or []
    failed = []
    for tick in chosen:
        try:
            if tick.mode == "digest":
                await asyncio.to_thread(_digest, app, tick.value)
            elif not await carry_out(app, *await planned(app, "wrap-up", tick.value)):
                failed.append(tick.value.id)
        except CockpitError as error:
            app.report(str(error), ok=False)
            failed.append(tick.value.id)
        if app.stopping.is_set() or (app.demo and failed):
            return
    if chosen:
        done = f"Today's digest has {len(chosen) - len(failed)} of {phrases.count(len(chosen), 'session')}."
        app.report(done + (f" Not done: {', '.join(failed)}." if failed else ""), ok=not failed)


def _digest(app: Host, row: BoardRow) -> None:
    survey = app.survey()
    wrap_up(survey, survey.session(row.id))
