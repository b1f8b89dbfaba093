"""These are the changes that the supervisor makes when asked, by a command or by following a finding."""

import re

from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.findings import Remedy
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.sessions import edits
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.adding import add_item
from cockpit.core.triage.decisions import future_day
from cockpit.features.supervisor.budget import allow_more

_UNITS = {"budget_hours": "hours", "budget_usd": "dollars"}


def absorb(survey: Survey, number: str, into: str) -> str:
    gone, heir = survey.session(number), survey.session(into)
    edits.absorb(gone, heir)
    return f"Session {gone.label} is absorbed into {heir.label}."


def allow(survey: Survey, number: str) -> str:
    session = survey.session(number)
    limit = allow_more(survey.workspace, session.id, survey.now)
    return f"Session {session.label} may start {limit} subagents today."


def hand_over(survey: Survey, task: str, number: str) -> str:
    session = survey.session(number)
    add_item(survey.workspace, task, survey.now, session)
    return f"Added to the Pending of session {session.label}."


def set_caps(survey: Survey, number: str, amounts: dict[str, str], park: str | None = None) -> None:
    """Write the caps, which are keyed by their names in the header. An amount of 0 takes a cap away."""
    limits = {key: text.strip() for key, text in amounts.items()}
    for amount in limits.values():
        if not re.fullmatch(r"\d{1,9}(\.\d+)?", amount, re.ASCII):
            raise CockpitError(f"{amount!r} is not a number such as 12.5.")
    if park:
        limits["parked_until"] = future_day(park, survey.now)
    if limits:
        edits.set_limits(survey.session(number), **limits)


def absorbing(gone: Session, heir: Session) -> Remedy:
    async def run(prompter: Prompter, survey: Survey, _: str) -> None:
        text = f"{gone.label} ends, and both files record that {heir.label} took it over."
        await insist(prompter, Confirmation("Absorb it?", text, "absorb"))
        prompter.report(await prompter.work(lambda: absorb(survey, gone.id, heir.id)))

    return Remedy("absorb it", run)


def allowing(session: Session) -> Remedy:
    async def run(prompter: Prompter, survey: Survey, _: str) -> None:
        prompter.report(await prompter.work(lambda: allow(survey, session.id)))

    return Remedy("allow more today", run)


def handing_over(task: str, session: Session) -> Remedy:
    async def run(prompter: Prompter, survey: Survey, _: str) -> None:
        prompter.report(await prompter.work(lambda: hand_over(survey, task, session.id)))

    return Remedy(f"hand it to session {session.id}", run, dismisses=True)


def setting_domain(session: Session, suggested: str) -> Remedy:
    async def run(prompter: Prompter, survey: Survey, domain: str) -> None:
        await prompter.work(lambda: edits.set_domain(survey.session(session.id), domain))
        prompter.report(f"Set the domain of {session.label}.")

    return Remedy("set the domain", run, f"The domain of {session.label}", suggested)


def at_the_cap(session: Session, key: str, limit: float) -> tuple[Remedy, ...]:
    """A session that is near or past a cap can be ended, given a higher cap, or parked."""

    async def end(prompter: Prompter, survey: Survey, _: str) -> None:
        # A hook reads the caps' findings too, and has no other use for the board.
        from cockpit.core.actions.retire import left_behind, retire
        from cockpit.core.board.builder import BoardBuilder

        board = await prompter.work(BoardBuilder(survey.workspace).build)
        await retire(prompter, survey, survey.session(session.id), "end", left_behind(board, session))
        prompter.report(f"Ended session {session.label}.")

    async def raise_cap(prompter: Prompter, survey: Survey, amount: str) -> None:
        await prompter.work(lambda: set_caps(survey, session.id, {key: amount}))
        prompter.report(f"The cap of {session.label} is now {amount} {_UNITS[key]}.")

    async def park(prompter: Prompter, survey: Survey, until: str) -> None:
        await prompter.work(lambda: set_caps(survey, session.id, {}, until))
        prompter.report(f"Parked {session.label} until {future_day(until, survey.now)}.")

    return (
        Remedy("end it", end),
        Remedy(
            "raise the cap", raise_cap, f"The cap of {session.label}, in {_UNITS[key]}", f"{1.5 * limit:g}"
        ),
        Remedy("park it", park, f"Park {session.label} until", "2w", "YYYY-MM-DD, 3d, 2w or 1m"),
    )
