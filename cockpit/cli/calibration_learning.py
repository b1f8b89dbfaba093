"""These commands learn preferences from threads."""

import re
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import insist_on_own
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import command, json_option, report, say, warn, workspace
from cockpit.core.sessions.caller import calling_thread
from cockpit.core.sessions.survey import Survey
from cockpit.features.calibration import deliveries, gates, overview, rows, selfmod
from cockpit.features.calibration.store import exists, writing
from cockpit.features.calibration.turns import as_text, read_turns
from cockpit.features.usage.thread_report import named_transcript

if TYPE_CHECKING:
    from cockpit.agents.llm.caller import Caller

_which = click.argument("which", metavar="[FILE|UUID]", required=False)
_model = click.option(
    "--model", default="", metavar="NAME", help="A tier or model, in place of calibration.model."
)
_here = click.option("--here", is_flag=True, help="Only this workspace's threads, not every project's.")
_idle = click.option(
    "--idle-minutes",
    "minutes",
    type=click.IntRange(0),
    default=gates.IDLE_MINUTES,
    show_default=True,
    help="Leave newer threads alone.",
)


def _transcript(found: Workspace, which: str | None) -> Path:
    if not (which := which or calling_thread()):
        raise CockpitError("Name a transcript or a thread.")
    return named_transcript(Survey(found), which)


def _caller(found: Workspace, *, unattended: bool) -> "Caller":
    from cockpit.agents.llm.caller import Caller

    return Caller(found, "calibration", unattended=unattended)


def _range(_: click.Context, __: click.Parameter, text: str | None) -> range:
    match = re.fullmatch(r"(\d{0,9})(-?)(\d{0,9})", text or "-")
    if not (match and match[0]) or int(match[1] or 0) > int(match[3] or sys.maxsize):
        raise click.BadParameter("write it as 3-10")
    return range(int(match[1] or 0), int(match[3] or (sys.maxsize - 1 if match[2] else match[1])) + 1)


@command("extract")
@_which
@click.option("--with-tools", is_flag=True, help="Add a line for each tool call and result.")
@click.option(
    "--corrections-only", is_flag=True, help="Only prompts that sound like corrections, and what they answer."
)
@click.option(
    "--turn-range", "numbers", callback=_range, metavar="A-B", help="Only these turns, counted from 1."
)
@click.option(
    "--last-N-minutes",
    "--last-n-minutes",
    "minutes",
    type=click.FloatRange(0),
    metavar="N",
    help="Only the thread's last N minutes.",
)
@json_option
def extract(
    which: str | None,
    with_tools: bool,
    corrections_only: bool,
    numbers: range,
    minutes: float | None,
    as_json: bool,
) -> None:
    """Print a thread as the analyser reads it: what the user and the assistant said."""
    turns = read_turns(_transcript(workspace(), which), tools=with_tools)
    since = max(turn.ts for turn in turns) - 60 * minutes if turns and minutes is not None else 0
    corrections = {turn.number for turn in turns if turn.is_correction}
    if corrections_only:
        turns = [turn for turn in turns if corrections & {turn.number, turn.number + 1}]
    turns = [turn for turn in turns if turn.number in numbers and turn.ts >= since]
    data = [asdict(turn) | {"ts": iso(turn.ts or None), "correction": turn.is_correction} for turn in turns]
    report(as_json, {"turns": data}, as_text(turns))


@command("analyse")
@_which
@click.option("--dry-run", is_flag=True, help="Call the model, but store nothing.")
@click.option("--force", is_flag=True, help="Even if the thread is short, or was analysed lately.")
@_model
@json_option
def analyse(which: str | None, dry_run: bool, force: bool, model: str, as_json: bool) -> None:
    """Have a model read one thread for preferences, memories and verdicts. Spends tokens."""
    from cockpit.features.calibration import analyser

    found = workspace()
    caller, path = _caller(found, unattended=False), _transcript(found, which)
    done = analyser.analyse(caller, path, model=model, force=force, keep=not dry_run)
    text = done.text()
    if dry_run:
        text += "\nThis was a dry run; nothing is stored."
    report(as_json, done.as_json(), text)


@command("cron")
@_idle
@click.option(
    "--limit", type=click.IntRange(0), default=5, show_default=True, help="How many threads at most."
)
@_here
@_model
@json_option
def cron(minutes: int, limit: int, here: bool, model: str, as_json: bool) -> None:
    """Analyse the idle threads that are due, oldest first, then apply the rules. Spends tokens."""
    from cockpit.features.calibration import analyser

    insist_on_own()
    caller = _caller(workspace(), unattended=True)
    done = analyser.cron(caller, model=model, minutes=minutes, limit=limit, here=here)
    report(as_json, done.as_json(), done.text())
    sys.exit(1 if done.failed else 0)


@command("list-idle")
@_idle
@_here
@json_option
def list_idle(minutes: int, here: bool, as_json: bool) -> None:
    """List the transcripts that `cron` would take, in its order."""
    due = gates.idle_threads(workspace(), time.time(), minutes, here=here)
    data = [
        {"thread": d.path.stem, "path": str(d.path), "turns": d.turns, "idle_since": iso(d.idle_since)}
        for d in due
    ]
    if as_json or due:
        report(as_json, {"threads": data}, "\n".join(str(one.path) for one in due))
    else:
        warn("No thread is due.")


@command("selfmod")
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@json_option
def apply_rules(dry_run: bool, as_json: bool) -> None:
    """Archive, promote and decay preferences by the rules, and queue the doubtful ones. Calls no model."""
    insist_on_own()
    deliveries.drain()
    with writing(keep=not dry_run and exists()) as store:
        changes, queued = selfmod.apply_rules(store)
        cases = [overview.review_json(review, rows.get(store, review.row)) for review in queued]
    lines = [f"Preference {c.row}: {c.action} ({overview.change_words(c)})." for c in changes]
    if cases:
        lines.append(f"Queued {phrases.count(len(cases), 'case')} for --review.")
    data = {"changes": list(map(overview.change_json, changes)), "queued": cases}
    report(as_json, data, "\n".join(lines) or "Nothing to change.")
    if dry_run and lines and not as_json:
        say("This was a dry run; nothing is stored.")


VERBS = (extract, analyse, cron, list_idle, apply_rules)
