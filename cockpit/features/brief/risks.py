"""The risks that no single row of the board shows: the supervisor's findings, and a memory that has grown."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.budget import Budget, read_baseline
from cockpit.features.supervisor.records import Finding
from cockpit.features.supervisor.review import risky_findings


class Risk(Struct, frozen=True):
    text: str
    note: str = ""
    path: Path | None = None
    line: int | None = None
    finding: Finding | None = None
    short: str = "always-on memory has grown"

    @property
    def is_collision(self) -> bool:
        return self.finding is not None and self.finding.kind == "collision"

    @property
    def headline(self) -> str:
        """For the top strip."""
        if self.finding is None:
            return self.short
        kind, names = self.finding.kind, " and ".join(self.finding.sessions)
        return {
            "collision": f"{names} changed {self.finding.value}",
            "fanout": f"{names} is over its fan-out budget",
            "stop-loss": f"{names} is past its cap",
            "budget": f"{names} is near its cap",
            "no-cost": f"the cost of {names} is unknown",
            "drift": " did work that fits ".join(self.finding.sessions),
            "absorption": f"{names} disagree on an absorption",
        }[kind]


def _memory_growth(workspace: Workspace) -> list[Risk]:
    if read_baseline(workspace) is None or not (budget := Budget(workspace)).over:
        return []
    move = budget.moves()[0]
    text = f"Always-on memory is {budget.over:,} tokens over its baseline"
    return [Risk(text, f"{move.path.name}: {move.message}", move.path, move.line)]


def _unmeasured(workspace: Workspace) -> list[Risk]:
    if not workspace.path(workspace.config.evals_folder).is_dir():
        return []
    from cockpit.features.evals.scores import standings

    changed = ", ".join(one.suite for one in standings(workspace) if one.has_changed)
    text = f"Instructions changed without being measured: {changed}"
    return [Risk(text, "cockpit evals compare", short="instructions are unmeasured")] if changed else []


def read_risks(survey: Survey) -> list[Risk]:
    findings = [Risk(finding.message, finding=finding) for finding in risky_findings(survey)]
    return [*findings, *_memory_growth(survey.workspace), *_unmeasured(survey.workspace)]
