"""The retro feature reviews a week."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ScreenPart

if TYPE_CHECKING:
    from cockpit.tui.pages import retro as retro_page
else:
    retro_page = imported_later("cockpit.tui.pages.retro")

RETRO = ScreenPart(
    "History",
    "retro",
    "V",
    "Week",
    "the week against the one before, and health",
    lambda: retro_page.RetroPage(),
)

FEATURE = Feature(
    commands=[CommandPlace("retro", "Reports", "cockpit.cli.retro")],
    parts=[RETRO],
    actions=[
        RETRO.action("retro-earlier", "left", "earlier", "The week before", lambda page: page.do_earlier()),
        RETRO.action("retro-later", "right", "later", "The week after", lambda page: page.do_later()),
        RETRO.action(
            "retro-health", "H", "check health", "Run the health checks", lambda page: page.do_health()
        ),
        RETRO.action("retro-copy", "y", "copy", "Copy the week as markdown", lambda page: page.do_copy()),
    ],
)
