"""The week in review."""

from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.retro import wording
from cockpit.features.retro.chronicle import Chronicle
from cockpit.features.retro.week import Retro, Week, named_week, read_retro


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
