"""These commands list, follow and dismiss findings, and make the supervisor's changes."""

import shlex

import click

from cockpit.base.files.dates import local_day
from cockpit.cli.common import (
    command,
    json_option,
    number_argument,
    report,
    table,
    warn,
    workspace,
    yes_option,
)
from cockpit.cli.prompter import TerminalPrompter
from cockpit.core.actions.findings import Finding, dismiss, follow, undismissed, with_id
from cockpit.core.sessions.survey import Survey
from cockpit.features.findings import read_findings
from cockpit.features.supervisor import remedies, routing
from cockpit.features.supervisor.budget import allowance
from cockpit.features.supervisor.caps import read_caps
from cockpit.features.supervisor.findings import suggestions, unread_lines


def _finding_json(finding: Finding) -> dict[str, object]:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "sessions": finding.sessions,
        "message": finding.message,
        "evidence": finding.evidence,
        "advice": finding.advice,
        "remedies": [remedy.name for remedy in finding.remedies],
    }


def _finding_text(finding: Finding) -> str:
    lines = [finding.text]
    for remedy in finding.remedies:
        line = f"To {remedy.verb}: cockpit supervise --follow {finding.id}"
        if len(finding.remedies) > 1:
            line += f" --remedy {remedy.name}"
        if remedy.question:
            line += f" --answer {shlex.quote(remedy.default or 'N')}"
        lines.append(line)
    return "\n    ".join(lines)


@command("supervise")
@click.option("--dismiss", "dismissed", multiple=True, metavar="ID", help="Stop showing this finding.")
@click.option("--follow", "followed", metavar="ID", help="Carry out this finding's remedy.")
@click.option("--remedy", default="", metavar="NAME", help="With --follow: which one, if it has several.")
@click.option("--answer", default="", metavar="TEXT", help="With --follow: what the remedy asks for.")
@click.option("--all", "dismissed_too", is_flag=True, help="Add dismissed findings.")
@yes_option
@json_option
def supervise(
    dismissed: tuple[str, ...],
    followed: str | None,
    remedy: str,
    answer: str,
    dismissed_too: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """List the findings with their evidence, follow one, or dismiss some.

    An ID may also come from `audit`, `memory lint` or `tool-map`.
    """
    if (remedy or answer) and not followed:
        raise click.UsageError("--remedy and --answer go with --follow.")
    survey = Survey(workspace())
    known = read_findings(survey, everything=True, dismissed_too=True) if dismissed or followed else []
    for finding in [with_id(known, key) for key in dismissed]:
        dismiss(survey.workspace, finding, survey.now)
    if followed:
        finding, prompter = with_id(known, followed), TerminalPrompter(yes, as_json)
        prompter.run(follow(prompter, survey, finding, finding.remedy(remedy), answer))
        if as_json:
            report(True, {"id": followed, "notes": prompter.said}, "")
        return
    findings = [*read_findings(survey, dismissed_too=True), *suggestions(survey)]
    if not dismissed_too:
        findings = undismissed(survey.workspace, findings, survey.now)
    for problem in unread_lines(survey):
        warn(survey.workspace.describe(problem))
    data = {
        "findings": [_finding_json(one) for one in findings if one.kind != "domain"],
        "domains": [
            {"id": one.id, "session": one.sessions[0], "domain": one.remedy().default}
            for one in findings
            if one.kind == "domain"
        ],
    }
    report(as_json, data, "\n".join(map(_finding_text, findings)) or "Nothing to report.")


@command("route")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--to", metavar="N", help="Add the task to this session's Pending.")
@json_option
def route(words: tuple[str, ...], to: str | None, as_json: bool) -> None:
    """Rank the sessions that a task could belong to, with reasons."""
    survey, text = Survey(workspace()), " ".join(words)
    if to:
        report(as_json, {"added_to": survey.session(to).id}, remedies.hand_over(survey, text, to))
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
    told = remedies.absorb(survey, number, into)
    report(as_json, {"absorbed": survey.session(number).id, "into": survey.session(into).id}, told)


@command("allow")
@number_argument
@json_option
def allow(number: str, as_json: bool) -> None:
    """Give session N another budget's worth of subagent starts for today."""
    survey = Survey(workspace())
    told, session = remedies.allow(survey, number), survey.session(number)
    report(
        as_json,
        {"session": session.id, "allowance": allowance(survey.workspace, session.id, survey.now)},
        told,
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
    remedies.set_caps(survey, number, {key: text for key, text in typed.items() if text is not None}, park)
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
    text = f"Session {session.label} {used}."
    if day:
        text += f" It is parked until {day}."
    report(as_json, data, text)
