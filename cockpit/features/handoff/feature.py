"""What a fresh thread is given."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[
        CommandPlace("catch-up", "Called by skills", "cockpit.cli.bank"),
        CommandPlace("heartbeat", "Called by skills", "cockpit.cli.bank"),
    ],
)
