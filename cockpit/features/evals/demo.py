"""The demo's eval cases, and their scores over the last weeks."""

from cockpit.agents.claude.eval_cases import PROJECT, case_files, write_new
from cockpit.base.files.dates import DAY
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.evals.instructions import instructions_of
from cockpit.features.evals.measure import CaseRun, Measurement
from cockpit.features.evals.scores import keep_score

_CASES = {
    "How did the UK ads do last week?": "It gives the figures first, in pounds.",
    "Raise the bid on loose leaf tea to 60p": "It says that bids are capped at 40p, and asks.",
    "Write a subject line for the spring newsletter": "It has no exclamation mark and no discount.",
    "Add VAT to these three order lines": "It rounds once, for the whole order.",
}


def add_evals(workspace: Workspace, now: float) -> None:
    for prompt, expected in _CASES.items():
        write_new(workspace, case_files(workspace, PROJECT, prompt, expected), by_user=True)
    for days, score in ((24, 0.42), (17, 0.58), (11, 0.5), (6, 0.75), (1, 0.83)):
        done = Measurement([CaseRun("", score)], 0.03)
        keep_score(workspace, PROJECT, instructions_of(workspace, PROJECT), done, now - days * DAY)
