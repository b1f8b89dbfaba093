"""Which finished turns the user has seen."""

from cockpit.base.files import state_file
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace


def read_marks(workspace: Workspace) -> dict[str, float]:
    return state_file.load(workspace.state / "read.json", dict[str, Time])


def mark_read(workspace: Workspace, owner: str, ts: float) -> None:
    with state_file.edit(workspace.state / "read.json", dict[str, Time]) as marks:
        marks[owner] = ts
