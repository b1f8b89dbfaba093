"""The supervisor's commands."""

import click

from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import command, json_option, number_argument, report, table, warn, workspace
from cockpit.core.sessions import edits
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.adding import add_item
from cockpit.core.triage.backlog import Backlog
from cockpit.core.triage.decisions import future_day
from cockpit.features.supervisor import review, routing
from cockpit.features.supervisor.budget import allow_more
from cockpit.features.supervisor.caps import read_caps, typed_amount
from cockpit.features.supervisor.records import KIND_WORDS


@command("supervise")
@click.option("--dismiss", "dismissed", multiple=True, metavar="ID", help="Stop showing this finding.")
@click.option("--all", "everything", is_flag=True, help="Add dismissed findings.")
@json_option
def supervise(dismissed: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Report collisions, drift, half-done absorptions, overdue items, passed caps and runaway fan-out."""
    survey = Survey(workspace())
    pending = Backlog(survey.workspace).pending(survey.sessions, survey.now)
    known = {f.id: f for f in review.review(survey, pending, dismissed_too=True)} if dismissed else {}
    if unknown := set(dismissed) - known.keys():
        raise CockpitError(f"No finding has the id {', '.join(sorted(unknown))}.")
    for key in dismissed:
        review.dismiss(survey.workspace, known[key], survey.now)
    findings = review.review(survey, pending, dismissed_too=everything)
    for problem in review.unread_lines(survey):
        warn(survey.workspace.describe(problem))
    names = ("id", "kind", "sessions", "message", "evidence", "advice")
    data = {
        "findings": [{name: getattr(f, name) for name in names} for f in findings if f.kind != "domain"],
        "domains": [
            {"id": f.id, "session": f.sessions[0], "domain": f.value} for f in findings if f.kind == "domain"
        ],
    }
    texts = (
        "\n    ".join([f"{f.id}  {KIND_WORDS[f.kind]}: {f.message}", *f.evidence, f"→ {f.advice}"])
        for f in findings
    )
    report(as_json, data, "\n".join(texts) or "Nothing to report.")


@command("route")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--to", metavar="N", help="Add the task to this session's Pending.")
@json_option
def route(words: tuple[str, ...], to: str | None, as_json: bool) -> None:
    """Rank the sessions that a task could belong to, with reasons."""
    survey, text = Survey(workspace()), " ".join(words)
    if to:
        session = survey.session(to)
        add_item(survey.workspace, text, survey.now, session)
        report(as_json, {"added_to": session.id}, f"Added to the Pending of session {session.label}.")
        return
    routes = routing.route(survey.sessions, text)[:5]
    findings = [
        {
            "kind": "route",
            "sessions": [found.session.id],
            "message": f"{found.session.label}: {found.reason}",
            "score": round(found.score, 2),
        }
        for found in routes
    ]
    listed = table([[found.session.id, found.session.name, found.reason] for found in routes], right=(0,))
    report(
        as_json,
        {"findings": findings},
        listed or "No session shares a word with that. It may need a new one.",
    )


@command("absorb")
@number_argument
@click.option("--into", required=True, metavar="M", help="The session that carries on.")
@json_option
def absorb(number: str, into: str, as_json: bool) -> None:
    """End session N, and record in both files that session M took it over."""
    survey = Survey(workspace())
    gone, heir = survey.session(number), survey.session(into)
    edits.absorb(gone, heir)
    report(
        as_json,
        {"absorbed": gone.id, "into": heir.id},
        f"Session {gone.label} is absorbed into {heir.label}.",
    )


@command("allow")
@number_argument
@json_option
def allow(number: str, as_json: bool) -> None:
    """Give session N another budget's worth of subagent starts for today."""
    survey = Survey(workspace())
    session = survey.session(number)
    limit = allow_more(survey.workspace, session.id, survey.now)
    report(
        as_json,
        {"session": session.id, "allowance": limit},
        f"Session {session.label} may start {limit} today.",
    )


@command("cap")
@number_argument
@click.option("--hours", metavar="H", help="Set its cap in hours. 0 takes it away.")
@click.option("--usd", metavar="D", help="Set its cap in dollars. 0 takes it away.")
@click.option("--park", metavar="DATE", help="Hear nothing of its caps until then: YYYY-MM-DD, 3d, 2w or 1m.")
@json_option
def cap(number: str, hours: str | None, usd: str | None, park: str | None, as_json: bool) -> None:
    """Show or set session N's caps in hours and money, or park it."""
    survey = Survey(workspace())
    typed = {"budget_hours": hours, "budget_usd": usd}
    limits = {key: typed_amount(text) for key, text in typed.items() if text is not None}
    if limits := limits | ({"parked_until": future_day(park, survey.now)} if park else {}):
        edits.set_limits(survey.session(number), **limits)
        survey.refresh()
    session = survey.session(number)
    caps = read_caps(survey, [session]).get(session, [])
    parked = session.parked_until if session.is_parked(survey.now) else None
    day = parked and str(local_day(parked.ts))
    data = {
        "session": session.id,
        "caps": [{"key": one.key, "limit": one.limit, "used": round(one.used, 4)} for one in caps],
        "parked_until": day,
    }
    used = f"has used {' and '.join(one.words for one in caps)}" if caps else "has no cap"
    report(as_json, data, f"Session {session.label} {used}." + f" It is parked until {day}." * bool(day))
