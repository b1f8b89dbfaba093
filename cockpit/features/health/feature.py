"""A project's health checks."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[CommandPlace("health", "Reports", "cockpit.cli.health")],
)
