"""Bringing back the sessions and unfiled threads that were cut off by a crash or a restart."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.launch import Launcher, planned
from cockpit.core.actions.prompter import Prompter, Step
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import restore_words
from cockpit.core.launch.plan import Launch, plan_unfiled
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.survey import Survey


def restore_steps(board: Board, *, original: bool = False) -> list[Step[BoardRow]]:
    """An unfiled thread has no bank log to start fresh from, so it can only be reopened."""
    steps = []
    for row in (row for row in board.rows if row.interrupted):
        modes = ["fresh"] if row.session else []
        if not row.expired:
            modes.append("original")
        note = restore_words(board, row) if row.session else f"unfiled; {restore_words(board, row)}"
        steps.append(Step(row, row.short_label, note, (*modes, ""), modes[-1 if original else 0]))
    return steps


def restore_plan(survey: Survey, step: Step[BoardRow]) -> Launch:
    row = step.value
    if not row.session:
        return plan_unfiled(survey, row.key, row.name)
    return planned(survey, "original" if step.mode == "original" else "resume", row.id)


def dismiss(workspace: Workspace, steps: Sequence[Step[BoardRow]]) -> None:
    for step in steps:
        if step.value.thread:
            set_binding(workspace, step.value.thread.id, dismissed=True)


async def restore(
    prompter: Prompter, launchers: Mapping[str, Launcher], steps: Sequence[Step[BoardRow]]
) -> dict[Step[BoardRow], Launch]:
    """`launchers` has one for each row's workspace. What the user leaves out is not offered again.

    One failure does not stop the rest, and is raised at the end.
    """
    launches, failures = dict[Step[BoardRow], Launch](), list[str]()
    if not steps:
        prompter.report("Nothing is left to restore.")
        return launches
    await prompter.choose("These were open when they were cut off", steps, "restore")
    for step in (step for step in steps if not step.mode):
        await prompter.work(partial(dismiss, launchers[step.value.workspace].workspace, [step]))
    # Several starting at once have corrupted Claude Code's own config, so each waits for the last.
    for step in (step for step in steps if step.mode):
        launcher = launchers[step.value.workspace]
        try:
            survey = await launcher.survey()
            launch = await prompter.work(partial(restore_plan, survey, step))
            launches[step] = await launcher.carry_out(survey, replace(launch, in_front=False))
        except CockpitError as error:
            if isinstance(error, Declined) or launcher.stop.is_set():
                raise
            failures.append(f"{step.text} was not restored: {error}")
    if failures:
        raise CockpitError("\n".join(failures))
    return launches
