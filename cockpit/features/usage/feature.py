"""Hours, tokens and rate limits."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ScreenPart

if TYPE_CHECKING:
    from cockpit.tui.pages import fanout as fanout_page
    from cockpit.tui.pages import usage as usage_page
else:
    fanout_page = imported_later("cockpit.tui.pages.fanout")
    usage_page = imported_later("cockpit.tui.pages.usage")

USAGE = ScreenPart(
    "Usage",
    "usage",
    "U",
    "Tokens",
    "tokens by day and session, and rate limits",
    lambda: usage_page.UsagePage(),
)
FANOUT = ScreenPart(
    "Usage", "fanout", "F", "Fan-out", "subagents started, by day and hour", lambda: fanout_page.FanoutPage()
)

FEATURE = Feature(
    commands=[
        CommandPlace("usage", "Reports", "cockpit.cli.usage"),
        CommandPlace("fanout", "Reports", "cockpit.cli.usage"),
    ],
    parts=[USAGE, FANOUT],
)
