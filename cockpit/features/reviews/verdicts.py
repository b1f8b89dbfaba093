"""How each reviewer has done on cases whose verdicts are known."""

from pathlib import Path

from cockpit.base.files import state_file
from cockpit.base.workspace.workspace import Workspace

USUAL_DOMAIN = {"plan": "strategy", "decision": "strategy", "prompt": "code", "diff": "code"}
Record = dict[tuple[str, str], tuple[int, int]]
_Scores = dict[str, dict[str, dict[str, bool]]]
"""Whether the latest verdict was right, for each domain, reviewer and case."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "reviewer-scores.json"


def scored_record(workspace: Workspace) -> Record:
    """The known cases that each reviewer got right, out of those that it answered, for each domain."""
    return {
        (domain, name): (sum(cases.values()), len(cases))
        for domain, reviewers in state_file.load(_path(workspace), _Scores).items()
        for name, cases in reviewers.items()
    }


def keep_verdicts(workspace: Workspace, kind: str, domain: str, case: str, right: dict[str, bool]) -> None:
    with state_file.edit(_path(workspace), _Scores) as scores:
        for name, was_right in right.items():
            scores.setdefault(domain or USUAL_DOMAIN[kind], {}).setdefault(name, {})[case] = was_right
