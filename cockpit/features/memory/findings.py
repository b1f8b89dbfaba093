"""The memory's findings are its growth past the baseline, its faults, and the tool map's drift."""

from collections.abc import Iterator

from cockpit.core.actions.findings import WEEK, Finding, Remedy
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.budget import Budget, read_baseline
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.lint import lint
from cockpit.features.memory.tool_map import ToolMap


async def accept_baseline(prompter: Prompter, survey: Survey, _: str = "") -> None:
    budget = await prompter.work(lambda: Budget(survey.workspace))
    question = f"Make {budget.tokens:,} tokens the limit for what every thread loads?"
    await insist(prompter, Confirmation("Accept the baseline", question, "accept"))
    await prompter.work(lambda: budget.accept(survey.now))
    prompter.report(f"The baseline is {budget.tokens:,} tokens.")


def findings(survey: Survey, everything: bool) -> Iterator[Finding]:
    workspace = survey.workspace
    if (baseline := read_baseline(workspace)) and (budget := Budget(workspace)).over:
        move = budget.moves()[0]
        yield Finding(
            "memory-growth",
            f"Always-on memory is {budget.over:,} tokens over its baseline",
            f"{move.path.name}: {move.message}",
            evidence=(f"Every thread loads {budget.tokens:,} tokens; the baseline is {baseline.tokens:,}.",),
            remedies=(Remedy("accept the new size", accept_baseline),),
            headline="always-on memory has grown",
            path=move.path,
            line=move.line,
            subject=str(baseline.tokens),
            dismissed_for=WEEK,
        )
    if everything:
        yield from lint(MemoryFiles(workspace))
        yield from ToolMap(workspace).findings
