"""Questions put to a model."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import APP, CommandPlace, Feature, ReadyJob, on_app

if TYPE_CHECKING:
    from cockpit.features.ask import jobs as ask_jobs
    from cockpit.tui.actions import question
else:
    ask_jobs = imported_later("cockpit.features.ask.jobs")
    question = imported_later("cockpit.tui.actions.question")


FEATURE = Feature(
    commands=[
        CommandPlace("ledger", "Reports", "cockpit.cli.ask"),
        CommandPlace("ask", "Models", "cockpit.cli.ask"),
    ],
    actions=[
        on_app(
            "ask",
            "Q",
            "ask a model",
            "Put a question to a model, which spends tokens",
            APP,
            lambda app: question.ask(app),
        )
    ],
    jobs=[
        ReadyJob(
            "daily-brief", "0 7 * * *", "Rank the day's brief", lambda run: ask_jobs.rank_the_brief(run)
        ),
        ReadyJob(
            "weekly-triage",
            "0 8 * * 1",
            "Suggest what to close, keep or make a decision card of",
            lambda run: ask_jobs.suggest_triage(run),
        ),
    ],
)
