"""One workspace in the app. Pages and actions are handed a host, so they never stray into another."""

import asyncio
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.tui.forwarding import ForwardsToApp
from cockpit.tui.loader import SurveyLoader

if TYPE_CHECKING:
    from cockpit.core.actions.alerts import Alerts
    from cockpit.core.actions.findings import Finding

_RISKS_REST = 20


def _read_risks(survey: Survey, _: int) -> "list[Finding]":
    from cockpit.features.findings import read_findings

    return read_findings(survey)


class WorkspaceHost(ForwardsToApp):
    """A `Host`. Whatever is not particular to a workspace is the app's."""

    def __init__(self, root: Path, name: str = "") -> None:
        """A workspace has a name only when it is shown among others."""
        self.root, self.name = root, name
        self.board = Board(root, time.time(), (), (), (), (), (), (), 0, 0, complete=False, partial=True)
        self.edition = 0
        self.failure = ""
        """Why its rows are missing or out of date."""
        self.is_open = False
        self._risks = SurveyLoader(lambda: self, _read_risks, lambda: self.page.refresh_board(), _RISKS_REST)

    def use(self, builder: BoardBuilder) -> "WorkspaceHost":
        self.board = builder.build(complete=False)
        self.builder: BoardBuilder = builder
        self.workspace: Workspace = builder.workspace
        self.is_open, self.failure = True, ""
        return self

    def open(self, clock: Callable[[], float] = time.time, first: int | None = None) -> bool:
        try:
            self.use(BoardBuilder(open_workspace(self.root, self.name), clock, first=first))
        except (CockpitError, OSError) as error:
            self.failure, self.board.partial = str(error), False
        return self.is_open

    @cached_property
    def alerts(self) -> "Alerts":
        from cockpit.core.actions.alerts import Alerts

        return Alerts(self.workspace)

    @property
    def snoozed(self) -> dict[str, float]:
        """Return the snoozed alerts. The first screen does without them, and so gets none."""
        return self.alerts.snoozed if "alerts" in vars(self) else {}

    @property
    def risks(self) -> "list[Finding]":
        return self._risks.value or []

    def read_risks_again(self, *, at_once: bool = True) -> None:
        """Look for risks again, but not during a first reading of the transcripts, which that would slow."""
        if self.board.complete:
            self._risks.want(self.edition, at_once=at_once)

    def survey(self) -> Survey:
        """A fresh reading for a worker; actions never rely on what the screen last showed."""
        return Survey(self.workspace, self.builder.clock())

    def perform(self, name: str, row: BoardRow | None = None) -> None:
        self.app.perform(name, row, self)

    def note_use(self, name: str) -> None:
        """Count a use of the action in a thread, so that no key waits for the disk."""
        from cockpit.features.usage.tally import count_use

        if not self.demo:
            asyncio.get_running_loop().run_in_executor(None, count_use, f"app: {name}")

    def reopen_workspace(self) -> None:
        """Open the workspace again, after its settings have changed."""
        self.open(self.builder.clock)
        self.app.watch_again()
