"""The supervisor's commands."""

import click

from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import command, json_option, number_argument, report, table, warn, workspace
from cockpit.core.sessions import edits
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.adding import add_item
from cockpit.core.triage.backlog import Backlog
from cockpit.features.supervisor import review, routing
from cockpit.features.supervisor.budget import allow_more
from cockpit.features.supervisor.records import KIND_WORDS


@command("supervise")
@click.option("--dismiss", "dismissed", multiple=True, metavar="ID", help="Stop showing this finding.")
@click.option("--all", "everything", is_flag=True, help="Add dismissed findings.")
@json_option
def supervise(dismissed: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Report collisions, drift, half-done absorptions, overdue items and runaway fan-out."""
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
