"""The daily brief."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import OPEN, CommandPlace, Feature, ScreenPart, on_app

if TYPE_CHECKING:
    from cockpit.features.brief import expiry
    from cockpit.tui.pages import brief as brief_page
else:
    expiry = imported_later("cockpit.features.brief.expiry")
    brief_page = imported_later("cockpit.tui.pages.brief")

BRIEF = ScreenPart("Brief", "brief", "d", "Brief", "what to do today", lambda: brief_page.BriefPage())

FEATURE = Feature(
    commands=[
        CommandPlace("brief", "Look", "cockpit.cli.reports"),
        CommandPlace("export", "Other screens and programs", "cockpit.cli.other_programs"),
    ],
    parts=[BRIEF],
    actions=[
        on_app(
            "supervisor",
            "S",
            "findings",
            "Brief: the supervisor's findings and suggestions",
            OPEN,
            lambda app: app.open_part("brief", "supervisor"),
        ),
        BRIEF.action(
            "supervisor-follow",
            "a",
            "follow advice",
            "Do what the finding recommends",
            lambda page: page.do_follow(),
        ),
        BRIEF.action(
            "supervisor-dismiss",
            "x",
            "dismiss",
            "Stop showing the finding, or close the item",
            lambda page: page.do_dismiss(),
        ),
        BRIEF.action(
            "brief-keep",
            "K",
            "keep",
            "Keep the item, which starts its clock again",
            lambda page: page.do_keep(),
        ),
        BRIEF.action("brief-defer", "z", "defer", "Hide the item until a day", lambda page: page.do_defer()),
        BRIEF.action("brief-undo", "u", "undo", "Take back the last decision", lambda page: page.do_undo()),
    ],
    findings=lambda survey, everything: expiry.findings(survey, everything),
)
