"""Scoring instructions on cases."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.core.actions import needs
from cockpit.features.record import KEEP, CommandPlace, Feature, ReadyJob, ScreenPart, on_row

if TYPE_CHECKING:
    from cockpit.features.evals import demo, experiments, scores
    from cockpit.tui.actions import cases
    from cockpit.tui.pages import evals as evals_page
else:
    scores = imported_later("cockpit.features.evals.scores")
    experiments = imported_later("cockpit.features.evals.experiments")
    demo = imported_later("cockpit.features.evals.demo")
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
            "",
            "make a case",
            "Turn an exchange into an eval case",
            KEEP,
            needs.transcript,
            lambda app, row: cases.make_case(app, row),
        ),
        EVALS.action(
            "evals-run", "r", "run", "Score the instructions on their cases", lambda page: page.do_run()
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
            ">",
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
    findings=lambda survey, everything: scores.findings(survey, everything),
    jobs=[
        ReadyJob(
            "improve",
            "0 1 * * *",
            "Look for a better version of the instructions in `file`, on a copy",
            lambda run: experiments.as_job(run),
        )
    ],
    untrusted=lambda workspace: scores.untrusted(workspace),
    demo=lambda workspace, now: demo.add_evals(workspace, now),
)
