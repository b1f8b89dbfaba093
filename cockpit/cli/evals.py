"""Measuring instructions, and bettering them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cockpit.agents.claude import eval_cases as cases
from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.llm.caller import Caller
from cockpit.agents.transcript import USER
from cockpit.base.files import phrases
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.cli.common import (
    Group,
    confirm,
    json_option,
    number_argument,
    report,
    session_argument,
    table,
    workspace,
    yes_option,
)
from cockpit.core.sessions.survey import Survey
from cockpit.features.evals import experiments
from cockpit.features.evals.instructions import suite_named
from cockpit.features.evals.measure import percent
from cockpit.features.evals.scores import Agree, evaluate, standings

_skill_option = click.option("--skill", metavar="NAME", help="Take this skill's cases.")
_runs_option = click.option("--runs", type=click.IntRange(1, 100), help="How often to run each case.")
_file_argument = click.argument("file", type=click.Path(path_type=Path))
_positive = click.FloatRange(0, 1e6, min_open=True)


def _tell(text: str) -> None:
    click.echo(phrases.clean(text), err=True)


def _agreeing(yes: bool) -> Agree:
    return _tell if yes else lambda cost: confirm(f"{cost} Go on?", False)


def _named(found: Workspace, file: Path) -> str:
    return found.relative(
        file.absolute().parent.resolve() / file.name if file.exists() else found.root / file
    )


@click.group("evals", cls=Group)
def evals() -> None:
    """Measure the instructions of the project, a session or a skill, and improve them."""


def _measuring(command: Callable[..., None]) -> Callable[..., None]:
    return session_argument(_skill_option(_runs_option(yes_option(json_option(command)))))


def _evaluate(options: dict[str, Any], revision: str = "") -> None:
    found = workspace()
    suite, agree = suite_named(found, options["number"], options["skill"]), _agreeing(options["yes"])
    data, text = evaluate(found, suite, agree, runs=options["runs"] or 0, revision=revision)
    report(options["as_json"], data, text)
    if data["score"] is None:
        raise click.exceptions.Exit(1)


@evals.command("run")
@_measuring
def run(**options: Any) -> None:
    """Score the project's instructions on its cases, or those of session N. Spends tokens."""
    _evaluate(options)


@evals.command("compare")
@click.option("--against", default="HEAD", show_default=True, metavar="REVISION", help="The git revision.")
@_measuring
def compare(against: str, **options: Any) -> None:
    """Say whether the working copy's instructions are better than a revision's. Spends tokens."""
    _evaluate(options, against)


@evals.command("scores")
@json_option
def scores(as_json: bool) -> None:
    """List each set of cases with its scores."""
    listed, rows = [], []
    for one in standings(workspace()):
        kept = [{"ts": iso(score["ts"]), "score": score["score"]} for score in one.scores]
        listed.append({"suite": one.suite, "scores": kept, "changed": one.has_changed})
        latest = " ".join(percent(score["score"]) for score in one.scores[-8:]) or "never run"
        rows.append([one.suite, latest, ("changed since" if one.has_changed else "")])
    report(as_json, {"suites": listed}, table(rows) or "There are no cases. `cockpit evals add` makes one.")


@evals.command("add")
@number_argument
@click.option("--expect", required=True, metavar="TEXT", help="What a good answer would have done.")
@json_option
def add(number: str, expect: str, as_json: bool) -> None:
    """Turn the last exchange of session N into one of its cases."""
    survey = Survey(workspace())
    found, session = survey.workspace, survey.session(number)
    said = survey.threads.conversation(thread) if (thread := survey.current(session)) else []
    if not (prompts := [one.text for one in said if one.who == USER]):
        raise CockpitError(f"Session {session.label} has no exchange yet.")
    folder = cases.add_case(found, session.id, prompts[-1], expect, by_user=not agent_variable())
    report(as_json, {"path": folder}, f"The case is in {folder}.")


@evals.command("improve")
@_file_argument
@click.option("--dollars", type=_positive, help="Stop at this cost.")
@click.option("--tries", type=click.IntRange(1, 1000), help="Stop after this many proposals.")
@click.option("--minutes", type=_positive, help="Stop after this long.")
@yes_option
@json_option
def improve(file: Path, yes: bool, as_json: bool, **limits: Any) -> None:
    """Look for an edit of FILE that scores better, on a copy. Spends tokens."""
    found = workspace()
    allowed = experiments.allowed_by(found)._replace(**{key: one for key, one in limits.items() if one})
    done = experiments.improve(Caller(found, "evals"), _named(found, file), allowed, _agreeing(yes), _tell)
    report(as_json, *experiments.outcome(done))


@evals.command("apply")
@_file_argument
@click.option("--undo", is_flag=True, help="Take it back.")
@json_option
def apply(file: Path, undo: bool, as_json: bool) -> None:
    """Put the edit that won into FILE."""
    found = workspace()
    experiments.apply_result(found, name := _named(found, file), undo=undo)
    report(as_json, {"file": name}, f"{name} is as it was." if undo else "Applied. --undo takes it back.")
