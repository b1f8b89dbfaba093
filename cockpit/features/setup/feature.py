"""Installing, configuring and checking Cockpit."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import APP, CommandPlace, Feature, on_app

if TYPE_CHECKING:
    from cockpit.features.setup import moves
    from cockpit.tui.actions import install
else:
    moves = imported_later("cockpit.features.setup.moves")
    install = imported_later("cockpit.tui.actions.install")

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
    findings=lambda survey, _: moves.possible_moves(survey),
    actions=[
        on_app(
            "install",
            "",
            "install",
            "Add the hooks, so that threads started by hand can be answered here",
            APP,
            lambda app: install.offer_install(app),
        )
    ],
)
