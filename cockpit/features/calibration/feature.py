"""Calibration keeps the user's preferences, which say how they like to be worked with."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ReadyJob, ScreenPart

if TYPE_CHECKING:
    from cockpit.features.calibration import analyser, forget
    from cockpit.tui.pages import profile as profile_page
else:
    analyser = imported_later("cockpit.features.calibration.analyser")
    forget = imported_later("cockpit.features.calibration.forget")
    profile_page = imported_later("cockpit.tui.pages.profile")

PROFILE = ScreenPart(
    "Memory",
    "profile",
    "P",
    "Preferences",
    "how you like to be worked with",
    lambda: profile_page.ProfilePage(),
)

FEATURE = Feature(
    commands=[CommandPlace("calibration", "Memory", "cockpit.cli.calibration")],
    parts=[PROFILE],
    actions=[
        PROFILE.action(
            "profile-try",
            "=",
            "try a prompt",
            "Show what a prompt would bring up",
            lambda page: page.do_try(),
        ),
        PROFILE.action(
            "profile-mute",
            "z",
            "mute",
            "Stop delivering the preference, or deliver it again",
            lambda page: page.do_mute(),
        ),
        PROFILE.action(
            "profile-pin",
            "^",
            "pin",
            "Deliver it whatever the prompt, or stop that",
            lambda page: page.do_pin(),
        ),
        PROFILE.action("profile-edit", "e", "edit", "Reword it", lambda page: page.do_edit()),
        PROFILE.action(
            "profile-delete",
            "x",
            "delete",
            "Delete it; it is not learned again",
            lambda page: page.do_delete(),
        ),
        PROFILE.action(
            "profile-new", "N", "new", "Add a preference for every thread", lambda page: page.do_new()
        ),
        PROFILE.action(
            "profile-accept", "a", "accept", "Do what the review case suggests", lambda page: page.do_accept()
        ),
        PROFILE.action(
            "profile-keep",
            "K",
            "keep",
            "Dismiss the case, and keep the preference as it is",
            lambda page: page.do_keep(),
        ),
        PROFILE.action(
            "profile-undo",
            "u",
            "undo",
            "Reverse your last change, or the one selected in the history",
            lambda page: page.do_undo(),
        ),
    ],
    jobs=[
        ReadyJob(
            "calibration",
            "0 3 * * *",
            "Learn from this workspace's idle threads how you like to work",
            lambda run: analyser.as_job(run),
        )
    ],
    forget=lambda _, thread: forget.forget_quotes(thread),
)
