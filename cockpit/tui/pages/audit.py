"""The Audit page lists the habits that were found, each with its evidence and its fix."""

import asyncio
from collections.abc import Hashable, Iterator, Mapping

from cockpit.agents.llm.caller import Caller
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.findings import Finding, dismiss
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit.report import Audit, audit, model_review
from cockpit.features.audit.steps import Habit
from cockpit.tui.actions.findings import follow_advice
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.spans import Line, Span, cell, paragraphs, prose, wrap

_SELECT = "Select a finding first."


class AuditPage(ReportPage[Audit], ListPage[Finding]):
    NAME = "audit"
    HINTS = ("audit-fix", "audit-dismiss", "audit-review", "filter", "sessions")
    REST = 120

    _habits: Mapping[str, Habit] = {}

    def key(self, finding: Finding) -> Hashable:
        return finding.id

    def heading(self, finding: Finding) -> str:
        return finding.kind

    def line(self, finding: Finding, width: int) -> Line:
        times, before = len(self._habits[finding.id].steps), self._habits[finding.id].before
        if times > before:
            trend = Span(" ↑ ", "warn")
        elif times < before:
            trend = Span(" ↓ ")
        else:
            trend = Span("   ")
        return [cell(times, 4, "accent", right=True), trend, cell(finding.message, width - 7)]

    def describe(self, finding: Finding, width: int) -> Iterator[Line]:
        yield from paragraphs(finding.message, width, "bold")
        yield from paragraphs(self._habits[finding.id].trend, width, "dim")
        fix = finding.advice
        if finding.remedies:
            fix = f"Press {self.cockpit.keys['audit-fix']} to {finding.remedy().verb}."
        yield from paragraphs(fix, width, "info")
        for evidence in finding.evidence:
            yield from wrap([Span("• ", "dim"), Span(evidence)], width, 2)

    def read(self, survey: Survey) -> Audit:
        return audit(survey)

    def draw(self) -> None:
        self._habits = self.data.habits if self.data else {}
        found = [one for one in self.data.findings if self.matches(one.message)] if self.data else []
        uses = sum(self.data.wrappers.values()) if self.data else 0
        footer = f"its scripts ran {phrases.count(uses, 'time')}" if uses else "costs no tokens"
        self.fill(found, "Audit · 30 days", self.empty_text("No habit is worth changing."), footer)

    def open(self) -> None:
        self.act("audit-fix")

    async def do_dismiss(self) -> None:
        await asyncio.to_thread(dismiss, self.cockpit.workspace, self.selected(_SELECT), self.board.now)
        self.read_again()

    async def do_fix(self) -> None:
        await follow_advice(self.cockpit, self.selected(_SELECT))
        self.read_again()

    async def do_review(self) -> None:
        app, done = self.cockpit, self.data
        if app.demo:
            raise CockpitError("The demo calls no model.")
        asked = Notice("Have a model review the findings?", "This spends tokens.", [("y", "review")])
        is_wanted = await app.push_screen_wait(asked)
        if done and is_wanted:
            text = await app.in_own_thread(
                lambda: model_review(Caller(app.workspace, "audit", app.stopping), done)
            )
            await app.push_screen_wait(Notice("Review", lambda width: prose(text, width), wide=True))
