"""Budgets, collisions and routing among sessions."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import KEEP, CommandPlace, Feature, on_app, on_row

if TYPE_CHECKING:
    from cockpit.features.supervisor import findings
    from cockpit.tui.actions import supervise
else:
    findings = imported_later("cockpit.features.supervisor.findings")
    supervise = imported_later("cockpit.tui.actions.supervise")


FEATURE = Feature(
    commands=[
        CommandPlace("absorb", "Sessions", "cockpit.cli.supervise"),
        CommandPlace("route", "Sessions", "cockpit.cli.supervise"),
        CommandPlace("allow", "Sessions", "cockpit.cli.supervise"),
        CommandPlace("cap", "Sessions", "cockpit.cli.supervise"),
        CommandPlace("supervise", "Sessions", "cockpit.cli.supervise"),
    ],
    actions=[
        on_app(
            "route",
            "",
            "route",
            "Rank the sessions for a task, and hand it to one",
            KEEP,
            lambda app: supervise.route_task(app),
        ),
        on_row(
            "allow",
            "",
            "allow",
            "Allow it another budget of subagents today",
            KEEP,
            needs.session,
            lambda app, row: supervise.allow(app, row),
        ),
    ],
    findings=lambda survey, everything: findings.findings(survey, everything),
)
