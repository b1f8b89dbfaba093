"""Hours, tokens and rate limits."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ScreenPart

if TYPE_CHECKING:
    from cockpit.tui.pages import fanout as fanout_page
    from cockpit.tui.pages import timesheet as timesheet_page
    from cockpit.tui.pages import usage as usage_page
else:
    fanout_page = imported_later("cockpit.tui.pages.fanout")
    timesheet_page = imported_later("cockpit.tui.pages.timesheet")
    usage_page = imported_later("cockpit.tui.pages.usage")

USAGE = ScreenPart(
    "Usage",
    "usage",
    "U",
    "Tokens",
    "tokens by day and session, and rate limits",
    lambda: usage_page.UsagePage(),
)
TIMESHEET = ScreenPart(
    "Usage", "timesheet", "$", "Timesheet", "what to bill each client", lambda: timesheet_page.TimesheetPage()
)
FANOUT = ScreenPart(
    "Usage", "fanout", "F", "Fan-out", "subagents started, by day and hour", lambda: fanout_page.FanoutPage()
)

FEATURE = Feature(
    commands=[
        CommandPlace("usage", "Reports", "cockpit.cli.usage"),
        CommandPlace("fanout", "Reports", "cockpit.cli.usage"),
    ],
    parts=[USAGE, TIMESHEET, FANOUT],
    actions=[
        TIMESHEET.action(
            "timesheet-days", "=", "days", "Choose the range of days", lambda page: page.do_days()
        ),
        TIMESHEET.action(
            "timesheet-export",
            "y",
            "export",
            "Write what is listed to a CSV file",
            lambda page: page.do_export(),
        ),
    ],
)
