"""Which finished turns the user has seen."""

from cockpit.base.files import state_file
from cockpit.base.workspace.workspace import Workspace


def read_marks(workspace: Workspace) -> dict[str, float]:
    return state_file.load(workspace.state / "read.json")


def mark_read(workspace: Workspace, owner: str, ts: float) -> None:
    state_file.update(workspace.state / "read.json", lambda marks: marks.update({owner: ts}))
