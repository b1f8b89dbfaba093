"""The health feature runs and scores a project's checks."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature

if TYPE_CHECKING:
    from cockpit.features.health import stack
else:
    stack = imported_later("cockpit.features.health.stack")

FEATURE = Feature(
    commands=[CommandPlace("health", "Reports", "cockpit.cli.health")],
    untrusted=lambda workspace: stack.untrusted(workspace),
)
