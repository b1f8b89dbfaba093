"""Reading what a session changed."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import LOOK, CommandPlace, Feature, on_row

if TYPE_CHECKING:
    from cockpit.tui.actions import changes
else:
    changes = imported_later("cockpit.tui.actions.changes")


FEATURE = Feature(
    commands=[CommandPlace("diff", "Git", "cockpit.cli.changes")],
    actions=[
        on_row(
            "changes",
            "ctrl+d",
            "changes",
            "Read what it changed, and comment on lines",
            LOOK,
            needs.session,
            lambda app, row: changes.review_changes(app, row),
        ),
        on_row(
            "git",
            "",
            "git tool",
            "Open your git tool where it works",
            LOOK,
            needs.any_row,
            lambda app, row: changes.open_git_tool(app, row),
        ),
    ],
)
