"""A session can have caps in hours and money. They give a warning at 80%, and a stop-loss when passed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cockpit.core.actions.findings import Finding
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.features.supervisor import remedies

_NEAR = 0.8


class Cap(NamedTuple):
    key: str
    """The key is the cap's name in the session's header."""
    limit: float
    used: float

    @property
    def words(self) -> str:
        if self.key == "budget_usd":
            spent = f"${self.used:.2f}" if self.used else "an unknown part"
            return f"{spent} of its ${self.limit:g}"
        return f"{round(self.used, 2):g} of its {self.limit:g} hours"


def read_caps(survey: Survey, sessions: Sequence[Session]) -> dict[Session, list[Cap]]:
    """Read the sessions' caps. Nothing is read for a session that has none."""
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
        worst = max(caps, key=lambda cap: cap.used / cap.limit)
        if worst.used >= _NEAR * worst.limit:
            yield _at_the_cap(session, worst, caps)
        elif session.budget_usd and not caps[-1].used and session.banks:
            yield Finding(
                "no-cost",
                f"{session.label} has a cap in money, but none of its threads has reported a cost.",
                "Only Cockpit's status line knows of cost. `cockpit install` adds it.",
                headline=f"the cost of {session.id} is unknown",
                sessions=(session.id,),
            )


def _at_the_cap(session: Session, worst: Cap, caps: list[Cap]) -> Finding:
    if worst.used > worst.limit:
        kind, where, advice = "stop-loss", "past", "End it, raise the cap, or park it until a date."
    else:
        kind, where, advice = "budget", "near", "Finish what matters most, or raise the cap."
    return Finding(
        kind,
        f"{session.label} has used {worst.words}.",
        advice,
        evidence=tuple(f"{cap.key}: it has used {cap.words}." for cap in caps),
        remedies=remedies.at_the_cap(session, worst.key, worst.limit),
        headline=f"{session.id} is {where} its cap",
        sessions=(session.id,),
        subject=f"{worst.key} {worst.limit:g}",
    )
