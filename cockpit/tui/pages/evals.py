"""Each set of eval cases, with its scores and what the last experiment found."""

import asyncio
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from cockpit.agents.llm.caller import Caller
from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.core.sessions.survey import Survey
from cockpit.features.evals import experiments
from cockpit.features.evals.improve import Experiment
from cockpit.features.evals.instructions import instructions_of, main_file, suite_of
from cockpit.features.evals.measure import percent
from cockpit.features.evals.scores import Agree, SuiteStanding, evaluate, standings
from cockpit.tui.pages.listing import ListPage
from cockpit.tui.pages.report import ReportPage
from cockpit.widgets.charts import sparkline
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.spans import Line, Span, cell, paragraphs

_SELECT = "There are no cases yet."


class SuiteLine(NamedTuple):
    standing: SuiteStanding
    experiment: Experiment | None


class EvalsPage(ReportPage[list[SuiteLine]], ListPage[SuiteLine]):
    NAME = "evals"
    HINTS = ("evals-run", "evals-compare", "evals-improve", "evals-apply", "sessions")
    REST = 5

    def key(self, entry: SuiteLine) -> Hashable:
        return entry.standing.suite

    def heading(self, entry: SuiteLine) -> str:
        return entry.standing.suite

    def line(self, entry: SuiteLine, width: int) -> Line:
        scores = [one["score"] for one in entry.standing.scores[-10:]]
        role = "warn" if entry.standing.has_changed else ""
        last = cell(f"{percent(scores[-1]) if scores else '–'} ", 6, role, right=True)
        return [cell(entry.standing.suite, min(40, width - 16)), last, *sparkline(scores, 1, "info")]

    def describe(self, entry: SuiteLine, width: int) -> Iterator[Line]:
        if entry.standing.has_changed:
            yield from paragraphs("The instructions changed since they were measured.", width, "warn")
        for one in reversed(entry.standing.scores[-5:]):
            yield [cell(percent(one["score"]), 5), Span(short(one["ts"], self.board.now), "dim")]
        if entry.experiment:
            yield from paragraphs(f"\n{experiments.outcome(entry.experiment)[1]}", width)
        elif not entry.standing.scores:
            yield from paragraphs("These cases have never been run.", width, "dim")

    def read(self, survey: Survey) -> list[SuiteLine]:
        workspace = survey.workspace
        latest = {suite_of(file): one for file, one in experiments.experiments(workspace).items()}
        return [SuiteLine(one, latest.get(one.suite)) for one in standings(workspace)]

    def draw(self) -> None:
        empty = "Select a session and choose “make a case” in the palette, to turn an exchange into a case."
        self.fill(
            [one for one in self.data or () if self.matches(one.standing.suite)],
            "Evals",
            self.empty_text(empty),
        )

    def open(self) -> None:
        self.act("evals-run")

    async def _spend(self, work: Callable[[Agree], str]) -> None:
        """The work is begun once to learn its cost, and again if the user agrees."""
        app, costs = self.cockpit, list[str]()
        if app.demo:
            raise CockpitError("The demo calls no model.")

        def quote(cost: str) -> None:
            costs.append(cost)
            raise Declined

        try:
            text = await asyncio.to_thread(work, quote)
        except Declined:
            if not await app.push_screen_wait(Notice("Spend tokens?", costs[0], [("y", "go on")])):
                return
            app.report("The cases are running.")
            text = await app.in_own_thread(lambda: work(str))
        app.report(text.rpartition("\n")[2])
        self.read_again()

    async def do_run(self, revision: str = "") -> None:
        app, suite = self.cockpit, self.selected(_SELECT).standing.suite
        await self._spend(
            lambda ok: evaluate(app.workspace, suite, ok, revision=revision, cancel=app.stopping)[1]
        )

    async def do_compare(self) -> None:
        await self.do_run("HEAD")

    async def do_improve(self) -> None:
        app, file = self.cockpit, main_file(self.selected(_SELECT).standing.suite)
        caller, allowed = Caller(app.workspace, "evals", app.stopping), experiments.allowed_by(app.workspace)

        def tell(step: str) -> None:
            app.call_later(app.report, step)

        await self._spend(
            lambda ok: experiments.outcome(experiments.improve(caller, file, allowed, ok, tell))[1]
        )

    async def do_apply(self) -> None:
        app, (standing, found) = self.cockpit, self.selected(_SELECT)
        if not (found and found.has_won):
            raise CockpitError("No edit has won yet.")
        undo = instructions_of(app.workspace, standing.suite).get(found.file) == found.best
        verb, diff = "undo" if undo else "apply", experiments.outcome(found)[0]["diff"]
        if await app.push_screen_wait(
            Notice(f"{verb.capitalize()} this edit?", diff, [("y", verb)], wide=True)
        ):
            await asyncio.to_thread(experiments.apply_result, app.workspace, found.file, undo=undo)
            self.read_again()
