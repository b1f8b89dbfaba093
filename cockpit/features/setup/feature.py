"""Installing, configuring and checking Cockpit."""

from cockpit.features.record import CommandPlace, Feature

FEATURE = Feature(
    commands=[
        CommandPlace("demo", "Set up", "cockpit.cli.setup"),
        CommandPlace("install", "Set up", "cockpit.cli.setup"),
        CommandPlace("doctor", "Set up", "cockpit.cli.setup"),
        CommandPlace("init", "Settings", "cockpit.cli.setup"),
        CommandPlace("config", "Settings", "cockpit.cli.setup"),
        CommandPlace("trust", "Settings", "cockpit.cli.setup"),
        CommandPlace("uninstall", "Settings", "cockpit.cli.setup"),
        CommandPlace("completion", "Settings", "cockpit.cli.setup"),
    ],
)
