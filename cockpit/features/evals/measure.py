"""Running cases under some instructions, and telling a difference between two measurements from noise."""

import json
import math
import re
import statistics
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from cockpit.agents.claude.eval_cases import SCHEMA, Case
from cockpit.agents.claude.eval_runner import Played, Trial, insist_on_a_runner, play, runner_options
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process import Deadline
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.evals.instructions import Instructions, as_prompt


class CaseRun(Struct):
    case: str
    score: float | None
    """The run's score, or None if it failed, which says nothing of the instructions."""
    why: str = ""
    reply: str = ""


class Measurement(Struct):
    runs: list[CaseRun]
    cost: float

    @property
    def by_case(self) -> dict[str, list[float]]:
        scores: dict[str, list[float]] = {}
        for run in self.runs:
            if run.score is not None:
                scores.setdefault(run.case, []).append(run.score)
        return scores

    @property
    def score(self) -> float | None:
        return statistics.mean(map(statistics.mean, self.by_case.values())) if self.by_case else None

    @property
    def errors(self) -> list[str]:
        return [run.why for run in self.runs if run.score is None]


Measure = Callable[[Sequence[Case], Instructions, float, float], Measurement]
"""A function that measures instructions. Its last two arguments are the dollars and seconds that it may use.
"""


def percent(score: float | None) -> str:
    return "no score" if score is None else f"{score:.0%}"


def _schema_fault(schema: dict[str, Any], reply: str) -> str:
    import jsonschema
    import referencing.exceptions

    try:
        value = json.loads(re.sub(r"\A\s*```\w*|```\s*\Z", "", reply))
        # With an empty registry, no reference is fetched from the network.
        jsonschema.Draft202012Validator(schema, registry=referencing.Registry()).validate(value)
    except (ValueError, RecursionError):
        return "the reply is not JSON"
    except jsonschema.ValidationError as error:
        return str(error.message)
    except referencing.exceptions.Unresolvable as error:
        raise CockpitError(f"A schema may refer only to its own parts, and not to {error.ref}.") from None
    return ""


def _graded(case: Case, played: Played) -> CaseRun:
    if played.error:
        return CaseRun(case.name, None, played.error)
    faults = dict(played.faults)
    for grader in (grader for grader in case.graders if grader["type"] == SCHEMA):
        if fault := _schema_fault(grader["schema"], played.reply):
            faults[grader["name"]] = fault
    passed = sum(grader.get("weight", 1) for grader in case.graders if grader["name"] not in faults)
    why = "; ".join(f"{name}: {fault}" for name, fault in faults.items())
    return CaseRun(
        case.name, passed / sum(g.get("weight", 1) for g in case.graders), why, played.reply[:2000]
    )


def with_claude(workspace: Workspace, runs: int, cancel: threading.Event | None = None) -> Measure:
    config = workspace.config
    if config.llm_backend == "off":
        raise CockpitError('Model calls are switched off by llm.backend = "off".')
    insist_on_a_runner(workspace)

    def measure(cases: Sequence[Case], given: Instructions, dollars: float, seconds: float) -> Measurement:
        trials = {
            c.name: Trial(
                c.prompt, as_prompt(given), c.settings, [g for g in c.graders if g["type"] != SCHEMA]
            )
            for c in cases
        }
        options = runner_options(runs, dollars, config.evals_tools, config.model)
        played, cost = play(config.claude, trials, options, Deadline(seconds, cancel))
        unplayed = [Played("", {}, "the budget ran out")] * runs
        every = (_graded(c, one) for c in cases for one in [*played.get(c.name, ()), *unplayed][:runs])
        return Measurement(list(every), cost)

    return measure


class Difference(NamedTuple):
    verdict: str
    change: float | None
    interval: tuple[float, float] | None

    @property
    def words(self) -> str:
        if self.change is None or self.interval is None:
            return "cannot tell, since no case has a score on both sides"
        low, high = (f"{100 * end:+.0f}" for end in self.interval)
        return f"{self.verdict}: {100 * self.change:+.0f} points, with a 95% interval from {low} to {high}"


def difference(before: Measurement, after: Measurement) -> Difference:
    """Case by case, so that one which failed on one side cannot tilt the result."""
    old, new = before.by_case, after.by_case
    if not (shared := sorted(old.keys() & new.keys())):
        return Difference("cannot tell", None, None)
    change = statistics.mean(statistics.mean(new[case]) - statistics.mean(old[case]) for case in shared)
    samples = [side[case] for side in (old, new) for case in shared]
    variance = sum((statistics.variance(s) if s[1:] else 0.25) / len(s) for s in samples) / len(shared) ** 2
    # A few runs can agree by chance, so some variance is always assumed, as Agresti and Caffo do.
    variance += 2 / (sum(map(len, samples)) / 2 + 2) ** 2
    freedom = max(2, sum(len(sample) - 1 for sample in samples))
    reach = (1.96 + 2.4 / freedom + 4 / freedom**2) * math.sqrt(variance)  # Student's t, closely
    if change > reach:
        verdict = "better"
    elif change < -reach:
        verdict = "worse"
    else:
        verdict = "cannot tell"
    return Difference(verdict, change, (max(-1, change - reach), min(1, change + reach)))
