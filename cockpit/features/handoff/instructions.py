"""What a thread is told on the supervisor's behalf, and the figures that its quick hooks rely on."""

from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY, day_start, local_day
from cockpit.base.files.recent_records import recent
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.status_file import edit_status
from cockpit.core.sessions.status_log import status_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.core.triage.late import late_items
from cockpit.features.supervisor.budget import record_count
from cockpit.features.supervisor.touched_files import replace_touches
from cockpit.features.supervisor.touches import touches

_LISTED = 5
_AT_THE_CAP = {
    "budget": "Tell the user, and finish what matters most first.",
    "stop-loss": "Start nothing new until the user has chosen: end it, raise the cap, or park it.",
}


def _orders_at_the_cap(survey: Survey, session: Session) -> dict[str, str]:
    """The findings are imported only here, since they would slow the start of every thread."""
    from cockpit.features.supervisor.caps import cap_findings

    orders = {}
    for finding in cap_findings(survey, [session]):
        if finding.kind in _AT_THE_CAP:
            used = finding.message.removeprefix(session.label)
            orders[f"{finding.kind} {finding.subject}"] = f"This session{used} {_AT_THE_CAP[finding.kind]}"
    return orders


def standing_orders(survey: Survey, session: Session) -> dict[str, str]:
    """Each order under a key that stays the same for as long as the order does."""
    orders = {}
    if blocked := [item for item in late_items(survey) if item.is_overdue and item.session == session.id][
        :_LISTED
    ]:
        listed = phrases.quotation("\n".join(f"- {phrases.shorten(item.title, 160)}" for item in blocked))
        orders["wait " + " ".join(item.id for item in blocked)] = (
            f"These wait on the user. Wait for the answer; do not work around them:\n{listed}"
        )
    if session.budget_hours or session.budget_usd:
        orders |= _orders_at_the_cap(survey, session)
    if session.parked_until and session.is_parked(survey.now):
        day = local_day(session.parked_until.ts)
        orders[f"parked {day}"] = (
            f"The user parked this session until {day}. Remind them before you start work."
        )
    if session.domain and session.refuses_outside_domain:
        orders[f"domain {session.domain}"] = (
            "This session refuses work outside its domain. Decline such a request and suggest "
            f"`cockpit route`. Its domain:\n{phrases.quotation(session.domain, 500)}"
        )
    return orders


def new_orders(survey: Survey, session: Session, thread: str, *, again: bool = False) -> list[str]:
    """The orders that this thread has not had yet; all of them `again` after it has lost its memory."""
    orders = standing_orders(survey, session)
    with edit_status(survey.workspace.state, thread) as status:
        had, status["orders"] = status.get("orders", []), list(orders)
    return [text for key, text in orders.items() if again or key not in had]


def publish_figures(survey: Survey, session: Session) -> None:
    workspace, today, yesterday = survey.workspace, day_start(local_day(survey.now)), survey.now - DAY
    calls = calls_since(survey, recent(fanout_log(workspace), today, survey.now), today)
    banked = recent(status_log(workspace), yesterday, survey.now)
    record_count(
        workspace, session.id, sum(c.is_dispatch and c.owner == session.id for c in calls), survey.now
    )
    files = {
        key: {number: touch.ts for number, touch in by_session.items()}
        for key, by_session in touches(survey, banked, yesterday, UnbankedCounter(survey)).items()
    }
    replace_touches(workspace.state, files)
