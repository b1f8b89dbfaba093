"""This feature reviews what a session changed, and merges it."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import KEEP, LOOK, CommandPlace, Feature, on_row

if TYPE_CHECKING:
    from cockpit.tui.actions import changes, merge
else:
    changes = imported_later("cockpit.tui.actions.changes")
    merge = imported_later("cockpit.tui.actions.merge")


FEATURE = Feature(
    commands=[CommandPlace("diff", "Git", "cockpit.cli.changes")],
    actions=[
        on_row(
            "changes",
            "ctrl+d",
            "review",
            "Review what it changed, and comment on lines",
            LOOK,
            needs.session,
            lambda app, row: changes.review_changes(app, row),
        ),
        on_row(
            "merge",
            "ctrl+g",
            "merge",
            "Merge its branch, and end it",
            KEEP,
            needs.session,
            lambda app, row: merge.merge(app, row),
        ),
        on_row(
            "pull-request",
            "",
            "pull request",
            "Push its branch and open a pull request",
            KEEP,
            needs.session,
            lambda app, row: merge.open_pull_request(app, row),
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
