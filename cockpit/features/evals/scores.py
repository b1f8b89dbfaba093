"""The scores that are kept, and the two ways to get one."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from cockpit.agents.claude.eval_cases import TOPIC, digest_of, suites, trusted_cases, untrusted_cases
from cockpit.base.files import phrases, state_file
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.findings import WEEK, Finding
from cockpit.core.sessions.survey import Survey
from cockpit.features.evals.instructions import Instructions, instructions_of
from cockpit.features.evals.measure import Measurement, difference, percent, with_claude
from cockpit.features.record import Untrusted

Agree = Callable[[str], object]
"""A function that is told the cost before anything is spent, and raises if the user declines."""


class KeptScore(TypedDict):
    ts: Time
    score: float
    run_cost: float
    instructions: str
    """A digest of the instructions that were measured."""


_Kept = dict[str, list[KeptScore]]


def _path(workspace: Workspace) -> Path:
    return workspace.state / "eval-scores.json"


def keep_score(
    workspace: Workspace, suite: str, instructions: Instructions, done: Measurement, now: float
) -> None:
    if done.score is not None:
        each = done.cost / len(done.runs)
        with state_file.edit(_path(workspace), _Kept) as kept:
            kept.setdefault(suite, []).append(
                KeptScore(ts=now, score=done.score, run_cost=each, instructions=digest_of(instructions))
            )


class SuiteStanding(NamedTuple):
    suite: str
    scores: list[KeptScore]
    has_changed: bool
    """Whether the suite's instructions differ from those that were last measured."""


def standings(workspace: Workspace) -> list[SuiteStanding]:
    kept, found = state_file.load(_path(workspace), _Kept), []
    for suite in suites(workspace):
        scores, has_changed = kept.get(suite, []), False
        with contextlib.suppress(CockpitError):
            for last in scores[-1:]:
                has_changed = last["instructions"] != digest_of(instructions_of(workspace, suite))
        found.append(SuiteStanding(suite, scores, has_changed))
    return found


def cost_words(workspace: Workspace, suite: str, runs: int, dollars: float) -> str:
    last = state_file.load(_path(workspace), _Kept).get(suite, [])[-1:]
    guess = f", for about ${runs * last[0]['run_cost']:.2f}" if last else ""
    payer = " They are billed to ANTHROPIC_API_KEY." if os.environ.get("ANTHROPIC_API_KEY") else ""
    return (
        f"This makes up to {phrases.count(runs, 'run')} of Claude{guess}.{payer} It stops at ${dollars:.2f}."
    )


def _side(done: Measurement) -> dict[str, Any]:
    runs = [{"case": run.case, "score": run.score, "why": run.why} for run in done.runs]
    return {"score": done.score, "failed": len(done.errors), "cost_usd": done.cost, "runs": runs}


def evaluate(
    workspace: Workspace,
    suite: str,
    agree: Agree,
    *,
    runs: int = 0,
    revision: str = "",
    cancel: threading.Event | None = None,
) -> tuple[dict[str, Any], str]:
    """Run a suite, and report as JSON and as text.

    With a `revision`, the working copy is compared with that.
    """
    left_out: list[str] = []
    config, cases = workspace.config, trusted_cases(workspace, suite, left_out.append)
    runs = runs or max(1, config.evals_runs)
    sides = [instructions_of(workspace, suite, side) for side in dict.fromkeys(("", revision))]
    measure = with_claude(workspace, runs, cancel)
    same = f"The instructions are the same at {revision}; `--against {revision}~1` goes further back. "
    cost = cost_words(workspace, suite, len(sides) * len(cases) * runs, config.evals_dollars)
    agree(same + cost if sides[1:] == sides[:1] else cost)
    limits = config.evals_dollars / len(sides), 60 * config.evals_minutes / len(sides)
    now = measure(cases, sides[0], *limits)
    keep_score(workspace, suite, sides[0], now, time.time())
    data, errors = {"suite": suite, **_side(now), "left_out": left_out}, now.errors
    lines = list(
        {run.case: f"{run.case}: {run.why}" for run in now.runs if run.score not in (1, None)}.values()
    )
    lines += [*left_out, f"The score of {suite} is {percent(now.score)}."]
    if revision:
        before = measure(cases, sides[1], *limits)
        found = difference(before, now)
        data |= {"before": _side(before), **found._asdict()}
        lines.append(f"At {revision} it is {percent(before.score)}. The verdict is {found.words}.")
        errors += before.errors
    if errors:
        lines.append(f"{phrases.count(len(errors), 'run')} failed, and did not count: {errors[0]}")
    return data, "\n".join(lines)


def findings(survey: Survey, everything: bool) -> Iterator[Finding]:
    workspace = survey.workspace
    if not workspace.path(workspace.config.evals_folder).is_dir():
        return
    if changed := ", ".join(one.suite for one in standings(workspace) if one.has_changed):
        yield Finding(
            "unmeasured",
            f"Instructions changed without being measured: {changed}",
            "cockpit evals compare",
            headline="instructions are unmeasured",
            subject=changed,
            dismissed_for=WEEK,
        )


def untrusted(workspace: Workspace) -> Untrusted:
    cases = untrusted_cases(workspace)
    return Untrusted(TOPIC, cases, dict.fromkeys(cases, "an eval case"))
