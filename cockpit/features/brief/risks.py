"""The risks that no single row of the board shows: the supervisor's findings, and a memory that has grown."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.records import EXPIRY_NOTICE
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
        """The top strip shows this, and leaves out a risk that has none."""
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


def _expiring(survey: Survey) -> list[Risk]:
    """The words of a thread are kept only once it is filed. One line names the first that will go."""
    threads = survey.threads
    if not survey.workspace.config.keep:
        return []
    expiries = {thread: threads.expiry(thread) for thread in threads.nearby if thread not in threads.live}
    ending = {thread: ts for thread, ts in expiries.items() if ts and ts - survey.now < EXPIRY_NOTICE}
    unfiled = sorted((thread for thread in ending if survey.is_unfiled(thread)), key=ending.__getitem__)
    if not unfiled:
        return []
    first, left = unfiled[0], ending[unfiled[0]] - survey.now
    name = phrases.shorten(threads.head(first).title, 40) or first[:8]
    text = f"The unfiled thread “{name}” may lose its transcript"
    if left > 0:
        text += f" in {phrases.span(left)}"
    if len(unfiled) > 1:
        text += f", and {len(unfiled) - 1} more soon after"
    return [Risk(text, f"`cockpit adopt {first[:8]} N` keeps its words", short="")]


def read_risks(survey: Survey) -> list[Risk]:
    findings = [Risk(finding.message, finding=finding) for finding in risky_findings(survey)]
    return [*findings, *_memory_growth(survey.workspace), *_unmeasured(survey.workspace), *_expiring(survey)]
