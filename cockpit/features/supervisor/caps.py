"""A session's caps in hours and money: a warning at 80%, and a stop-loss finding past them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.supervisor.records import Finding

_NEAR = 0.8


class Cap(NamedTuple):
    key: str
    """Its name in the header."""
    limit: float
    used: float

    @property
    def words(self) -> str:
        if self.key == "budget_usd":
            return f"{f'${self.used:.2f}' if self.used else 'an unknown part'} of its ${self.limit:g}"
        return f"{round(self.used, 2):g} of its {self.limit:g} hours"


def read_caps(survey: Survey, sessions: Sequence[Session]) -> dict[Session, list[Cap]]:
    """Nothing is read for a session that has no cap."""
    caps: dict[Session, list[Cap]] = {}
    if timed := [session for session in sessions if session.budget_hours]:
        from cockpit.features.usage.hours import read_hours, total_hours

        sheet = read_hours(survey)
        for one in timed:
            caps[one] = [Cap("budget_hours", one.budget_hours or 0, total_hours(sheet, one.id).attended)]
    if priced := [session for session in sessions if session.budget_usd]:
        from cockpit.features.usage.tokens import read_costs

        costs = read_costs(survey)
        for one in priced:
            caps.setdefault(one, []).append(Cap("budget_usd", one.budget_usd or 0, costs.get(one.id, 0)))
    return caps


def cap_findings(survey: Survey, sessions: Sequence[Session]) -> Iterator[Finding]:
    watched = [session for session in sessions if not session.ended and not session.is_parked(survey.now)]
    for session, caps in read_caps(survey, watched).items():
        worst, ids = max(caps, key=lambda cap: cap.used / cap.limit), (session.id,)
        message, subject = f"{session.label} has used {worst.words}.", f"{worst.key} {worst.limit:g}"
        evidence = tuple(f"{cap.key}: it has used {cap.words}." for cap in caps)
        if worst.used > worst.limit:
            advice = "End it, raise the cap, or park it until a date."
            yield Finding("stop-loss", ids, message, evidence, advice, subject, worst.key)
        elif worst.used >= _NEAR * worst.limit:
            advice = "Finish what matters most, or raise the cap."
            yield Finding("budget", ids, message, evidence, advice, subject, worst.key)
        elif session.budget_usd and not caps[-1].used and session.banks:
            message = f"{session.label} has a cap in money, but none of its threads has reported a cost."
            advice = "Only Cockpit's status line knows of cost. `cockpit install` adds it."
            yield Finding("no-cost", ids, message, (), advice)


def typed_amount(text: str) -> str:
    """A cap as it goes into the header. 0 takes it away."""
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", text := text.strip(), re.ASCII):
        raise CockpitError(f"{text!r} is not a number such as 12.5.")
    return text
