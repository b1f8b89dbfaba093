"""The audit's findings, each with its evidence and its fix."""

import asyncio
from collections.abc import Hashable, Iterator

from cockpit.agents.llm.caller import Caller
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.features.audit.dream_review import dream_review
from cockpit.features.audit.remedies import REMEDY_OF, remedy_for
from cockpit.features.audit.report import Audit, AuditFinding, audit, dismiss_habit
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.spans import Line, Span, cell, paragraphs, prose, wrap

_SELECT = "Select a finding first."


class AuditPage(ReportPage[Audit], ListPage[AuditFinding]):
    NAME = "audit"
    HINTS = ("audit-fix", "audit-dismiss", "audit-review", "filter", "sessions")
    REST = 120

    def key(self, finding: AuditFinding) -> Hashable:
        return finding.id

    def heading(self, finding: AuditFinding) -> str:
        return finding.habit.kind

    def line(self, finding: AuditFinding, width: int) -> Line:
        times = len(finding.habit.steps)
        trend = (
            Span(" ↑ ", "warn")
            if times > finding.before
            else Span(" ↓ " if times < finding.before else "   ")
        )
        return [cell(times, 4, "accent", right=True), trend, cell(finding.habit.message, width - 7)]

    def describe(self, finding: AuditFinding, width: int) -> Iterator[Line]:
        yield from paragraphs(finding.habit.message, width, "bold")
        yield from paragraphs(finding.trend, width, "dim")
        remedy = REMEDY_OF.get(finding.habit.kind)
        fix = f"Press {self.cockpit.keys['audit-fix']} to draft a {remedy}." if remedy else finding.fix
        yield from paragraphs(fix, width, "info")
        for evidence in finding.evidence:
            yield from wrap([Span("• ", "dim"), Span(evidence)], width, 2)

    def read(self, survey: Survey) -> Audit:
        return audit(survey)

    def draw(self) -> None:
        found = [one for one in self.data.findings if self.matches(one.habit.message)] if self.data else []
        uses = sum(self.data.wrappers.values()) if self.data else 0
        footer = f"its scripts ran {phrases.count(uses, 'time')}" if uses else "costs no tokens"
        self.fill(found, "Audit · 30 days", self.empty_text("No habit is worth changing."), footer)

    def open(self) -> None:
        self.act("audit-fix")

    async def do_dismiss(self) -> None:
        await asyncio.to_thread(dismiss_habit, self.cockpit.workspace, self.selected(_SELECT))
        self.read_again()

    async def do_fix(self) -> None:
        app, finding = self.cockpit, self.selected(_SELECT)
        if not (kind := REMEDY_OF.get(finding.habit.kind)):
            raise CockpitError(finding.fix)
        remedy = remedy_for(app.workspace, finding, kind)
        if await app.push_screen_wait(
            Notice(f"Write this {kind}?", remedy.preview, [("y", "write")], wide=True)
        ):
            await asyncio.to_thread(remedy.write)
            app.report(f"Wrote {next(iter(remedy.texts))}.")
            self.read_again()

    async def do_review(self) -> None:
        app, done = self.cockpit, self.data
        if app.demo:
            raise CockpitError("The demo calls no model.")
        asked = Notice("Have a model review the findings?", "This spends tokens.", [("y", "review")])
        is_wanted = await app.push_screen_wait(asked)
        if done and is_wanted:
            text = await app.in_own_thread(
                lambda: dream_review(Caller(app.workspace, "audit", app.stopping), done)
            )
            await app.push_screen_wait(Notice("Review", lambda width: prose(text, width), wide=True))
