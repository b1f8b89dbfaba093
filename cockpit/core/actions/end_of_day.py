"""Wrapping up, one after the other, the sessions that were touched today."""

from collections.abc import Sequence
from functools import partial

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, local_day
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.prompter import Step
from cockpit.core.actions.wrap_up import wrap_up
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import unbanked_words

NOTHING_TODAY = "No session was touched today."


def _step(row: BoardRow) -> Step[BoardRow]:
    if not row.unbanked:
        return Step(row, row.label, "all banked; costs no tokens", ("digest", ""), "digest")
    tokens = phrases.tokens(row.context.tokens or 0) if row.context else "few"
    note = f"forks {tokens} tokens; {unbanked_words(row)} unbanked"
    return Step(row, row.label, note, ("wrap up", "digest", ""), "wrap up")


def day_steps(board: Board) -> list[Step[BoardRow]]:
    """The sessions worked on or banked today, those with unbanked work first."""
    morning = day_start(local_day(board.now))
    banked = {bank.session for bank in board.banks if bank.ts >= morning}
    rows = [row for row in board.sessions if row.last_active >= morning or row.id in banked]
    return [_step(row) for row in sorted(rows, key=lambda row: not row.unbanked)]


async def end_of_day(launcher: Launcher, steps: Sequence[Step[BoardRow]]) -> dict[str, str]:
    """One failure does not stop the rest. Returns why each session that failed did so, by its number."""
    prompter, failed = launcher.prompter, dict[str, str]()
    if not steps:
        prompter.report(NOTHING_TODAY)
        return failed
    await prompter.choose("End of day", steps, "wrap up")
    chosen = [step for step in steps if step.mode]
    for step in chosen:
        number = step.value.id
        try:
            if step.mode == "digest":
                survey = await launcher.survey()
                await prompter.work(partial(wrap_up, survey, survey.session(number)))
            else:
                await launcher.launch("wrap-up", number, ask=False)
        except CockpitError as error:
            if isinstance(error, Declined) or launcher.stop.is_set():
                raise
            failed[number] = str(error)
            prompter.report(str(error), "warning")
    if chosen:
        done = f"Today's digest has {len(chosen) - len(failed)} of {phrases.count(len(chosen), 'session')}."
        prompter.report(
            done + (f" Not done: {', '.join(failed)}." if failed else ""), "warning" if failed else "done"
        )
    return failed
