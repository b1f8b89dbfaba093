"""This command runs a project's health checks, and shows their score."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, minute
from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.cli.prompter import ending_checks_on_signals
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.scores import Score, label, read_scores
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.checkup import Checkup, Progress, check_up
from cockpit.features.health.stack import read_stack, runnable_stack
from cockpit.features.retro.wording import TREND, fixes, trend


def _progress(total: int) -> Progress:
    """A line for each check that ends, and in a terminal one more for those that still run."""
    told: set[int] = set()

    def show(results: list[CheckResult], running: list[HealthCheck], seconds: float) -> None:
        width = shutil.get_terminal_size().columns - 1 if sys.stderr.isatty() else 0
        wipe = f"\r{' ' * width}\r" if width else ""
        for result in results:
            if id(result) not in told:
                told.add(id(result))
                line = (
                    f"[{len(told)}/{total}] {result.check.category}: {result.status} ({result.seconds:.1f} s)"
                )
                click.echo(wipe + line, err=True)
        if width and running:
            line = f"{seconds:.0f} s, waiting for {', '.join(check.category for check in running)}"
            click.echo(wipe + line[:width], err=True, nl=False)

    return show


def _check_json(check: HealthCheck) -> dict[str, Any]:
    return {"category": check.category, "command": check.line, "origin": check.origin}


def _result_json(result: CheckResult) -> dict[str, Any]:
    fields = ("status", "detail", "findings", "passed", "examples")
    found = {name: getattr(result, name) for name in fields}
    return _check_json(result.check) | found | {"duration_s": round(result.seconds, 1)}


def _history_json(scores: Sequence[Score]) -> list[dict[str, Any]]:
    return [
        {"ts": iso(s.ts), "branch": s.branch or None, "score": s.score, "categories": s.categories}
        for s in scores
    ]


def _scores(folders: TimelineFolders) -> list[Score]:
    scores, problems = read_scores(folders)
    for problem in problems:
        warn(folders.workspace.describe(problem))
    return scores


def _summary(scores: Sequence[Score], results: Sequence[CheckResult] = ()) -> list[str]:
    lines = ["", f"Health: {scores[-1].score:.1f}/10"]
    if len(scores) > 1:
        lines.append(f"Trend: {trend(scores)}")
    if scores[-1].fixes:
        lines += ["", "Fix first"]
    for number, (category, advice) in enumerate(fixes(scores[-1]), 1):
        lines.append(f"{number}. {category}, {advice}")
        lines += [f"     {line}" for r in results if r.check.category == category for line in r.examples]
    return lines


def _report(checkup: Checkup, scores: list[Score], as_json: bool) -> None:
    score = checkup.score
    rows = [["Category", "Score", "", "Command", "Result"]]
    for result in checkup.results:
        points = score.categories[result.check.category] if score and result.status != "skipped" else None
        verdict = ["–", "skipped"] if points is None else [f"{points:g}", label(points)]
        rows.append([result.check.category, *verdict, phrases.shorten(result.check.line, 24), result.detail])
    data = {
        "score": score and score.score,
        "categories": score.categories if score else {},
        "checks": [_result_json(result) for result in checkup.results],
        "fixes": [asdict(fix) for fix in score.fixes] if score else [],
        "history": _history_json(scores[-TREND:]),
    }
    lines = [table(rows, [1])]
    if score:
        lines += _summary(scores, checkup.results)
    report(as_json, data, "\n".join(lines))


def _show_history(scores: list[Score], as_json: bool) -> None:
    rows = [[minute(s.ts), s.branch, f"{s.score:.1f}", s.entry.title] for s in scores[-TREND:]]
    text = (
        "\n".join([table(rows, [2]), *_summary(scores)]) if scores else "No score yet. Run `cockpit health`."
    )
    report(as_json, {"history": _history_json(scores)}, text)


@command("health")
@click.option(
    "--min", "least", type=click.FloatRange(0, 10), metavar="SCORE", help="Exit 1 below this score."
)
@click.option("--timeout", type=click.IntRange(0), metavar="SECONDS", help="For each check; 0 for no limit.")
@click.option("--history", is_flag=True, help="Only show the earlier scores.")
@click.option("--print", "only_print", is_flag=True, help="Only show the commands.")
@json_option
def health(least: float | None, timeout: int | None, history: bool, only_print: bool, as_json: bool) -> None:
    """Run the tests, type checker, linters and dead-code scan, and score them from 0 to 10."""
    if least is not None and (history or only_print):
        raise click.UsageError("--min judges a fresh run, so it does not go with --history or --print.")
    found = workspace()
    folders = TimelineFolders(found)
    if history:
        _show_history(_scores(folders), as_json)
        return
    if only_print:
        checks = read_stack(found)
        text = table([[check.category, check.origin, check.line] for check in checks]) or "Nothing to check."
        report(as_json, {"checks": list(map(_check_json, checks))}, text)
        return
    checks = runnable_stack(found)
    limit = found.config.health_timeout if timeout is None else timeout
    earlier = _scores(folders)
    with ending_checks_on_signals():
        checkup = check_up(folders, checks, limit, _progress(len(checks)))
    score = checkup.score
    if checkup.warning:
        warn(checkup.warning)
    _report(checkup, [*earlier, score] if score else earlier, as_json)
    if score is None:
        raise CockpitError("Every check was skipped, so there is no score.")
    if least is not None and not score.score >= least:
        raise CockpitError(f"The score, {score.score:.1f}, is below {least:g}.")
