"""Commands that look back: the timeline and the weekly retro."""

from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, days_back, iso, minute
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.core.sessions.records import session_id
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.entry import KINDS, Choice, TimelineEntry, skill_name
from cockpit.features.retro import wording
from cockpit.features.retro.chronicle import Chronicle
from cockpit.features.retro.week import Retro, Week, named_week, read_retro


def _entry_json(found: Workspace, entry: TimelineEntry) -> dict[str, Any]:
    texts = ("kind", "skill", "branch", "session", "thread", "outcome", "title")
    return {
        "ts": iso(entry.ts),
        **{name: getattr(entry, name) or None for name in texts},
        "duration_s": entry.duration,
        "path": entry.path and found.relative(entry.path),
        "line": entry.line,
    }


def _session(_: click.Context, __: click.Parameter, value: str | None) -> str:
    if value and not session_id(value):
        raise click.BadParameter(f"{value} is not a session's number")
    return session_id(value) or ""


@command("timeline")
@click.option("--session", metavar="N", callback=_session, help="Only this session.")
@click.option("--branch", default="", metavar="NAME", help="Only this branch.")
@click.option("--skill", default="", metavar="NAME", help="Only this skill.")
@click.option("--kind", type=click.Choice(KINDS), help="Only this kind of entry.")
@click.option(
    "--days", type=click.IntRange(1, 10_000), metavar="N", help="Only today and the days before it."
)
@click.option("--limit", type=click.IntRange(0), default=50, metavar="N", help="The newest 50; 0 for all.")
@json_option
def timeline(
    session: str, branch: str, skill: str, kind: str | None, days: int | None, limit: int, as_json: bool
) -> None:
    """List skill runs, banks, compactions, checkpoints and more, newest first."""
    found = workspace()
    survey, chronicle = Survey(found), Chronicle(found)
    everything = chronicle.read(survey)
    since = day_start(days_back(survey.now, days)[0]) if days else float("-inf")
    chosen = Choice(session, branch, skill_name(skill), kind or "").apply(
        e for e in everything if e.ts >= since
    )
    shown = chosen[: limit or None]
    for problem in chronicle.problems:
        warn(found.describe(problem))
    if as_json:
        folders = [found.relative(folder) for folder in chronicle.shelf.folders]
        entries = [_entry_json(found, entry) for entry in shown]
        report(True, {"entries": entries, "total": len(chosen), "folders": folders}, "")
        return
    rows = [
        [minute(e.ts), e.session, e.branch, wording.what(e), e.outcome, phrases.shorten(wording.about(e), 60)]
        for e in shown
    ]
    text = table([["Time", "Session", "Branch", "What", "Outcome", ""], *rows])
    more = f"\n{len(chosen) - len(shown)} older; --limit 0 lists all." if len(chosen) > len(shown) else ""
    empty = (
        "Nothing matches." if everything else f"Nothing has happened yet. Looked in {chronicle.shelf.home}"
    )
    report(False, None, text + more if shown else empty)


def _week_json(retro: Retro, week: Week) -> dict[str, Any]:
    return {
        "week": week.name,
        "start": str(week.monday),
        "end": str(week.sunday),
        "totals": week.totals,
        "skills": [
            {"branch": branch or None, "skill": skill, "runs": count}
            for branch, runs in week.skills.items()
            for skill, count in runs.most_common()
        ],
        "health": [{"ts": iso(score.ts), "score": score.score} for score in week.scores],
        "learnings_added": [{"key": r.key, "type": r.type, "insight": r.insight} for r in week.learned],
        "learnings_applied": [{"key": key, "times": times} for key, times in week.applied.most_common()],
        "sessions": [
            {"id": key or None, "name": retro.names.get(key)}
            | {"tokens": week.tokens[key], "banks": week.banks[key], "fanout": week.fanout[key]}
            for key in week.sessions
        ],
    }


def _plain(retro: Retro) -> str:
    parts = [f"Retro: {wording.title(retro)}"]
    for title, rows, header in wording.all_sections(retro):
        parts.append(
            table([[title, *header[1:]], *rows], range(1, 4)) if header else f"{title}\n{table(rows)}"
        )
    return "\n\n".join(parts)


@command("retro")
@click.option("--week", default="this", metavar="WEEK", help="this, last, 2026-W17, or any day in it.")
@click.option("--markdown", is_flag=True, help="Print markdown.")
@json_option
def retro(week: str, markdown: bool, as_json: bool) -> None:
    """Sum up a week, Monday to Sunday, against the week before."""
    found = workspace()
    survey, chronicle = Survey(found), Chronicle(found)
    try:
        monday = named_week(week, survey.now)
    except CockpitError as error:
        raise click.BadParameter(phrases.clean(str(error)), param_hint="--week") from error
    made = read_retro(survey, chronicle, monday)
    for problem in chronicle.problems:
        warn(found.describe(problem))
    data = _week_json(made, made.week) | {"before": _week_json(made, made.before)}
    report(as_json, data, wording.markdown(made) if markdown else _plain(made))
