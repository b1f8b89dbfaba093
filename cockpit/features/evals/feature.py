"""Scoring instructions on cases."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import KEEP, CommandPlace, Feature, ScreenPart, on_row

if TYPE_CHECKING:
    from cockpit.tui.actions import cases
    from cockpit.tui.pages import evals as evals_page
else:
    cases = imported_later("cockpit.tui.actions.cases")
    evals_page = imported_later("cockpit.tui.pages.evals")

EVALS = ScreenPart(
    "History", "evals", "%", "Evals", "how well your instructions score", lambda: evals_page.EvalsPage()
)

FEATURE = Feature(
    commands=[CommandPlace("evals", "Models", "cockpit.cli.evals")],
    parts=[EVALS],
    actions=[
        on_row(
            "case",
            "ctrl+e",
            "make a case",
            "Turn an exchange into an eval case",
            KEEP,
            needs.transcript,
            lambda app, row: cases.make_case(app, row),
        ),
        EVALS.action(
            "evals-run", "a", "run", "Score the instructions on their cases", lambda page: page.do_run()
        ),
        EVALS.action(
            "evals-compare",
            "=",
            "compare",
            "Compare them with the last commit's",
            lambda page: page.do_compare(),
        ),
        EVALS.action(
            "evals-improve",
            "*",
            "improve",
            "Look for a better version, on a copy",
            lambda page: page.do_improve(),
        ),
        EVALS.action(
            "evals-apply",
            "u",
            "apply or undo",
            "Put the edit that won into its file, or take it back",
            lambda page: page.do_apply(),
        ),
    ],
)
