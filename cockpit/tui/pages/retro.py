"""A week against the one before, beside the project's health."""

import asyncio
from datetime import date

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.clipboard import copy_text
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.health.check import CheckResult, HealthCheck
from cockpit.features.health.checkup import check_up
from cockpit.features.health.stack import runnable_stack
from cockpit.features.retro import wording
from cockpit.features.retro.chronicle import Chronicle
from cockpit.features.retro.week import WEEK, Retro, monday_of, read_retro
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views.retro import health_text, week_text
from cockpit.widgets.dialog import key_name
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import paragraphs


class RetroPage(ReportPage[Retro]):
    NAME = "retro"
    HINTS = ("retro-earlier", "retro-later", "retro-health", "retro-copy", "sessions")
    REST = 10

    def __init__(self) -> None:
        super().__init__()
        self._back = 0
        self._chronicle: Chronicle | None = None
        self._checking = ""
        self.week = Reader()
        self.health = Reader()
        self._panes = Container(self.week, self.health)

    def body(self) -> ComposeResult:
        yield self._panes

    def on_resize(self) -> None:
        self._panes.styles.layout = "horizontal" if self.app.size.width >= 76 else "vertical"

    @property
    def _monday(self) -> date:
        return monday_of(local_day(self.board.now)) - WEEK * self._back

    def read(self, survey: Survey) -> Retro:
        self._chronicle = self._chronicle or Chronicle(survey.workspace)
        return read_retro(survey, self._chronicle, self._monday)

    def draw(self) -> None:
        retro, key = self.data, key_name(self.cockpit.keys["retro-health"])
        if retro is None or self.reading.failure:
            self.week.show(None, lambda width: paragraphs(self.empty_text(""), width, "dim"))
        else:
            self.week.show(retro.week.monday, lambda width: week_text(retro, width))
            self.health.show(retro.week.monday, lambda width: health_text(retro.scores, key, width))
        behind = retro is not None and retro.week.monday != self._monday
        self.week.caption(wording.title(retro) if retro else "Week", "reading…" if behind else "")
        self.health.caption("Health", self._checking)

    def take_key(self, key: str) -> bool:
        return super().take_key({"h": "left", "l": "right"}.get(key, key))

    def open(self) -> None:
        self.focus_next()

    def _turn(self, back: int) -> None:
        self._back = back
        self.draw()
        self.read_again()

    async def do_earlier(self) -> None:
        self._turn(self._back + 1)

    async def do_later(self) -> None:
        if not self._back:
            raise CockpitError("This is the current week.")
        self._turn(self._back - 1)

    async def do_copy(self) -> None:
        if self.data:
            text = wording.markdown(self.data)
            self.app.copy_to_clipboard(text)
            await asyncio.to_thread(copy_text, text)
            self.cockpit.report(f"Copied {self.data.week.name} as markdown.")

    def _progress(self, _: list[CheckResult], running: list[HealthCheck], seconds: float) -> None:
        """This is called from the checks' thread."""
        if self.cockpit.stopping.is_set():
            raise CockpitError("Stopped.")
        self._checking = f"{seconds:.0f}s: {', '.join(check.category for check in running)}"
        self.cockpit.call_later(self.health.caption, "Health", self._checking)

    async def do_health(self) -> None:
        app = self.cockpit
        if self._checking:
            raise CockpitError("The checks are running already.")
        # Read afresh: the user may just have run `cockpit trust`, as the last attempt asked.
        workspace = await asyncio.to_thread(open_workspace, app.workspace.root)
        checks = await asyncio.to_thread(runnable_stack, workspace)
        listed = "\n".join(f"{check.category}: {check.line}" for check in checks)
        if not await app.push_screen_wait(Notice("Run these in the project?", listed, [("y", "run")])):
            return
        folders, self._checking = TimelineFolders(workspace), "starting"
        try:
            limit = workspace.config.health_timeout
            checkup = await app.in_own_thread(lambda: check_up(folders, checks, limit, self._progress))
            if checkup.score is None:
                raise CockpitError(f"There is no score: {'; '.join(r.detail for r in checkup.results)}.")
            if checkup.warning:
                app.report(checkup.warning, ok=False)
            app.report(f"Health is {checkup.score.score:.1f} of 10.")
        finally:
            self._checking = ""
            if not app.stopping.is_set():
                self._turn(0)
