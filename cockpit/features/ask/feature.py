"""Questions put to a model."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import APP, CommandPlace, Feature, on_app

if TYPE_CHECKING:
    from cockpit.tui.actions import question
else:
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
)
