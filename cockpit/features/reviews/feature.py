"""Second opinions from other models."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[CommandPlace("review", "Models", "cockpit.cli.review")],
)
