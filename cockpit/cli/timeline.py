"""The timeline."""

from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import day_start, days_back, iso, minute
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.core.sessions.records import session_id
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.entry import KINDS, Choice, TimelineEntry, skill_name
from cockpit.features.retro import wording
from cockpit.features.retro.chronicle import Chronicle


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
        folders = [found.relative(folder) for folder in chronicle.folders.folders]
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
        "Nothing matches." if everything else f"Nothing has happened yet. Looked in {chronicle.folders.home}"
    )
    report(False, None, text + more if shown else empty)
