"""The health feature runs and scores a project's checks."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[CommandPlace("health", "Reports", "cockpit.cli.health")],
)
