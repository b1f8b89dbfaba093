"""How each reviewer has done on cases whose verdicts are known."""

from pathlib import Path

from cockpit.base.files import state_file
from cockpit.base.workspace.workspace import Workspace

USUAL_DOMAIN = {"plan": "strategy", "decision": "strategy", "prompt": "code", "diff": "code"}
Record = dict[tuple[str, str], tuple[int, int]]
_Scores = dict[str, dict[str, dict[str, bool]]]
"""For each domain, reviewer and case, whether its latest verdict was right."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "reviewer-scores.json"


def scored_record(workspace: Workspace) -> Record:
    """For each domain and reviewer: the known cases that it got right, out of those that it answered."""
    return {
        (domain, name): (sum(cases.values()), len(cases))
        for domain, reviewers in state_file.load(_path(workspace), _Scores).items()
        for name, cases in reviewers.items()
    }


def keep_verdicts(workspace: Workspace, kind: str, domain: str, case: str, right: dict[str, bool]) -> None:
    with state_file.edit(_path(workspace), _Scores) as scores:
        for name, was_right in right.items():
            scores.setdefault(domain or USUAL_DOMAIN[kind], {}).setdefault(name, {})[case] = was_right
