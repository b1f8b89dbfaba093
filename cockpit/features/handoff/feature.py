"""What a fresh thread is given."""

from typing import TYPE_CHECKING

from cockpit.base.system.importing import imported_later
from cockpit.features.record import CommandPlace, Feature, ReadyJob

if TYPE_CHECKING:
    from cockpit.features.handoff import reflection
else:
    reflection = imported_later("cockpit.features.handoff.reflection")

FEATURE = Feature(
    commands=[
        CommandPlace("catch-up", "Called by skills", "cockpit.cli.bank"),
        CommandPlace("heartbeat", "Called by skills", "cockpit.cli.bank"),
    ],
    jobs=[
        ReadyJob(
            "reflection",
            "0 2 * * *",
            "Reflect on each session's day, for its next resume",
            lambda run: reflection.reflect(run),
        )
    ],
)
