"""Second opinions from other models."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature

if TYPE_CHECKING:
    from cockpit.agents.claude import edit_queue
else:
    edit_queue = imported_later("cockpit.agents.claude.edit_queue")

FEATURE = Feature(
    commands=[CommandPlace("review", "Models", "cockpit.cli.review")],
    forget=lambda workspace, thread: edit_queue.drop_thread(workspace.state, thread),
)
