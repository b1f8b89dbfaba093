"""The brief's line about an always-on tier that has outgrown its baseline."""

from cockpit.base.workspace.workspace import Workspace
from cockpit.features.brief.daily import Line
from cockpit.features.memory.budget import Budget, read_baseline


def growth_lines(workspace: Workspace) -> list[Line]:
    if read_baseline(workspace) is None or not (budget := Budget(workspace)).over:
        return []
    move = budget.moves()[0]
    text = f"Always-on memory is {budget.over:,} tokens over its baseline"
    return [Line("", text, f"{move.path.name}: {move.message}", move.path, move.line)]
