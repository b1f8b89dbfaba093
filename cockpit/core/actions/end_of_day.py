"""Wrapping up, one after the other, the sessions that were touched today."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

from cockpit.agents.agent import NoBackground
from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, local_day
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.actions.launch import Launcher
from cockpit.core.actions.prompter import Confirmation, Prompter, Step, Tone
from cockpit.core.actions.wrap_up import wrap_up
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import unbanked_words

T = TypeVar("T")
NOTHING_TODAY = "No session was touched today."


def _step(row: BoardRow) -> Step[BoardRow]:
    if not row.unbanked:
        return Step(row, row.short_label, "all banked; costs no tokens", ("digest", ""), "digest")
    tokens = phrases.tokens(row.context.tokens or 0) if row.context else "few"
    note = f"forks {tokens} tokens; {unbanked_words(row)} unbanked"
    return Step(row, row.short_label, note, ("wrap up", "digest", ""), "wrap up")


def day_steps(board: Board) -> list[Step[BoardRow]]:
    """The sessions worked on or banked today, those with unbanked work first."""
    morning = day_start(local_day(board.now))
    banked = {bank.session for bank in board.banks if bank.ts >= morning}
    rows = [row for row in board.sessions if row.last_active >= morning or row.id in banked]
    return [_step(row) for row in sorted(rows, key=lambda row: not row.unbanked)]


class DayClosed(NamedTuple):
    summary: str
    """It is empty if nothing was chosen."""
    failed: dict[Step[BoardRow], str]
    """Each step that failed has the reason."""


@dataclass(frozen=True, slots=True)
class _Unattended:
    """This prompter asks nothing, since the user may have left."""

    face: Prompter

    async def confirm(self, question: Confirmation) -> bool:
        if not question.unasked:
            raise CockpitError(f"It needs your answer. {question.text} {question.title}")
        return True

    async def choose(self, title: str, steps: Sequence[Step[T]], verb: str) -> None:
        raise CockpitError(f"It needs your answer. {title}")

    def report(self, message: str, tone: Tone = "done") -> None:
        if tone != "progress":
            self.face.report(message, tone)

    async def work(self, job: Callable[[], T]) -> T:
        return await self.face.work(job)


async def _carry_out(launcher: Launcher, step: Step[BoardRow]) -> None:
    launcher = replace(launcher, prompter=_Unattended(launcher.prompter), unattended=True)
    number = step.value.id
    if step.mode != "digest":
        try:
            await launcher.launch("wrap-up", number, ask=False)
            return
        except CockpitError as error:
            if not isinstance(error.__cause__, NoBackground):
                raise
        # In a terminal a wrap-up stays to ask for feedback, but a bank closes its own window.
        await replace(launcher, unattended=False).launch("bank", number, ask=False)
    survey = await launcher.survey()
    await launcher.prompter.work(partial(wrap_up, survey, survey.session(number)))


async def end_of_day(
    prompter: Prompter, launchers: Mapping[str, Launcher], steps: Sequence[Step[BoardRow]]
) -> DayClosed:
    """This asks once and then runs by itself, and leaves no window. One failure does not stop the rest.

    `launchers` has one for each row's workspace.
    """
    failed: dict[Step[BoardRow], str] = {}
    if not steps:
        prompter.report(NOTHING_TODAY)
        return DayClosed("", failed)
    await prompter.choose("End of day", steps, "wrap up")
    chosen = [step for step in steps if step.mode]
    for place, step in enumerate(chosen, 1):
        launcher = launchers[step.value.workspace]
        prompter.report(f"Wrapping up {place} of {len(chosen)}: {step.text}…", "progress")
        try:
            await _carry_out(launcher, step)
        except CockpitError as error:
            if isinstance(error, Declined) or launcher.stop.is_set():
                raise
            failed[step] = str(error)
            prompter.report(str(error), "warning")
    if not chosen:
        return DayClosed("", failed)
    summary = f"Today's digest has {len(chosen) - len(failed)} of {phrases.count(len(chosen), 'session')}."
    if failed:
        summary += f" Not done: {', '.join(step.value.address for step in failed)}."
    prompter.report(summary, "warning" if failed else "done")
    return DayClosed(summary, failed)
