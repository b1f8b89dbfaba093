"""Cycling a session: bank it, open a fresh thread, and offer to close the old one."""

from collections.abc import Callable
from dataclasses import dataclass

from cockpit.agents.records import Activity, Process
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.actions.cycle_savings import record_cycle
from cockpit.core.actions.launch import Launcher, planned
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.core.actions.standing import add_line, checked_line
from cockpit.core.actions.steering import close_thread
from cockpit.core.launch.plan import Launch
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing_section import TASK
from cockpit.core.sessions.survey import Survey


@dataclass(frozen=True, slots=True)
class Cycled:
    thread: str | None
    """Where the work goes on."""
    kept: bool
    """Whether the work goes on in the old thread, which the user is to compact."""
    closed: bool = False


@dataclass(frozen=True, slots=True)
class Purpose:
    """The task that a cycle gives to the fresh thread."""

    task: str
    describe: Callable[[Survey, Session], str]
    """A function that writes out all that the thread will be given, for the user to read first."""


def cycle_plan(survey: Survey, number: str, *, keep_thread: bool) -> list[Launch]:
    kinds = ("bank",) if keep_thread or survey.workspace.config.keep_thread else ("bank", "resume")
    return [planned(survey, kind, number, force=kind == "resume") for kind in kinds]


async def _hand_over(launcher: Launcher, number: str, purpose: Purpose, *, ask: bool) -> None:
    """The task is written after the bank, since a bank ends the task before it."""
    prompter, survey = launcher.prompter, await launcher.survey()
    await prompter.work(lambda: add_line(survey.session(number), TASK, purpose.task, survey.now))
    if not ask:
        return
    survey = await launcher.survey()
    session = survey.session(number)
    text = await prompter.work(lambda: purpose.describe(survey, session))
    title = f"Give this to a fresh thread of {session.label}?"
    if not await prompter.confirm(Confirmation(title, text, "start it", unasked=True, is_long=True)):
        prompter.report(f"{session.label} is banked. Its task waits for the next resume.")
        raise Declined


def _job_of(survey: Survey, number: str) -> Process | None:
    process = survey.threads.live.get(survey.current(survey.session(number)) or "")
    return process if process and process.job else None


async def _agree_to_stop(launcher: Launcher, number: str) -> None:
    """A cycle ends a thread in the background whatever it is doing, since nobody would see it go on."""
    survey = await launcher.survey()
    job, label = _job_of(survey, number), survey.session(number).label
    if job and job.activity > Activity.IDLE:
        text = "Its thread is still at work in the background. A cycle ends it, and any command that it runs."
        await insist(launcher.prompter, Confirmation(f"Stop {label} to cycle it?", text, "stop it"))


async def _close_job(launcher: Launcher, number: str) -> bool:
    """What the thread did after the bank's fork began reaches the fresh one in its catch-up."""
    survey = await launcher.survey()
    job = _job_of(survey, number)
    if job:
        await launcher.prompter.work(lambda: close_thread(survey, job))
    return job is not None


async def cycle(
    launcher: Launcher,
    number: str,
    *,
    keep_thread: bool = False,
    close: bool = False,
    purpose: Purpose | None = None,
) -> Cycled:
    """Bank a session and open a fresh thread. With `close`, an old thread that can be closed is closed
    without a question. One in the background always is.
    """
    if purpose:
        checked_line(purpose.task)
    prompter, kept = launcher.prompter, keep_thread or launcher.workspace.config.keep_thread
    if not kept:
        await _agree_to_stop(launcher, number)
    bank = await launcher.launch("bank", number, verb="Bank" if keep_thread else "Cycle")
    if purpose:
        await _hand_over(launcher, number, purpose, ask=not kept)
    was_job = not kept and await _close_job(launcher, number)
    fresh = None if kept else (await launcher.launch("resume", number, force=True, behind=True)).thread
    survey = await launcher.survey()
    await prompter.work(lambda: record_cycle(survey, survey.session(number).id, bank.parent, fresh))
    if kept:
        prompter.report("Now type /compact in the thread.")
        return Cycled(bank.parent, kept)
    the_old = f"old thread of {bank.label}"
    if was_job:
        prompter.report(f"Closed the {the_old}.")
        return Cycled(fresh, kept, closed=True)
    if old := await prompter.work(lambda: closable(survey, bank)):
        text = f"It is idle in {old.place}, with nothing newer than the bank. "
        text += "Anything half-typed in its input box is lost."
        if close or await prompter.confirm(
            Confirmation(f"Close the {the_old}?", text, "close it", unasked=False)
        ):
            await prompter.work(lambda: close_banked(survey, bank))
            prompter.report(f"Closed the {the_old}.")
            return Cycled(fresh, kept, closed=True)
        prompter.report(f"The old thread is still open in {old.place}.")
    elif bank.parent in survey.threads.live:
        prompter.report(f"The {the_old} is busy or has newer work, so it stays open.")
    return Cycled(fresh, kept)


def closable(survey: Survey, bank: Launch) -> Process | None:
    """The banked thread's process, if it is idle and nothing was said in it since the bank's fork began."""
    survey.refresh()
    threads = survey.threads
    process = next((threads.live[t] for t in threads.live if threads.speaking(t) == bank.parent), None)
    path = threads.path(bank.parent or "")
    if not (process and path and process.activity is Activity.IDLE) or process.is_shared:
        return None
    return None if threads.conversation(threads.speaking(process.thread), since=bank.covers or 0) else process


def close_banked(survey: Survey, bank: Launch) -> None:
    """Close the banked thread after checking again, since the user may have gone back to it meanwhile."""
    process = closable(survey, bank)
    if process is None:
        raise CockpitError("The old thread has been used since its bank, so it stays open.")
    close_thread(survey, process)
