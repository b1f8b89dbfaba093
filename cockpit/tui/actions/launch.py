"""Going to a thread, or starting one, and reporting what came of it."""

import asyncio
import os
import subprocess
from functools import partial
from pathlib import Path

from textual.app import SuspendNotSupported

from cockpit.agents.records import Process
from cockpit.agents.registry import AGENTS, USUAL_AGENT, next_agent
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import runnable, shell_line
from cockpit.core.actions.cycle import Purpose, cycle
from cockpit.core.actions.launch import Launcher, destination
from cockpit.core.actions.prompter import Confirmation, insist
from cockpit.core.actions.steering import abilities, stop
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.launch.jump import jump
from cockpit.core.launch.plan import Launch, plan_reopening
from cockpit.core.launch.start import (
    AlreadyOpen,
)
from cockpit.tui.actions.prompter import DialogPrompter, copy
from cockpit.tui.actions.terminal import attach, closing_words
from cockpit.tui.host import Host
from cockpit.tui.views.detail import exchange_lines
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.editor import Editor


def run_in_place(app: Host, argv: list[str], cwd: Path | None = None) -> None:
    """Give the terminal to a program until it exits."""
    line, failure = runnable(argv), None
    try:
        with app.suspend():
            try:
                subprocess.call(line, cwd=cwd)
            except (OSError, KeyboardInterrupt) as error:
                # Textual takes the terminal back only if the block ends normally.
                failure = error
    except SuspendNotSupported:
        raise CockpitError("This terminal cannot be handed to another program.") from None
    if isinstance(failure, OSError):
        raise CockpitError(f"{argv[0]} did not start: {failure}")


async def _visit(app: Host, label: str, process: Process) -> None:
    if app.demo:
        app.report(f"In the demo nothing runs. This would take you to {label} in {process.place}.")
    elif abilities(process).attach and process.job:
        await attach(app, process)
    elif not await asyncio.to_thread(jump, process):
        app.report(f"{label} is open in {process.place}. Cockpit cannot bring that to the front.")


def launcher_for(app: Host) -> Launcher:
    async def pretend(doing: str, launch: Launch) -> None:
        text = "The demo launches nothing. In your own workspace this opens a terminal and runs:\n\n"
        await app.push_screen_wait(Notice(doing, text + launch.as_shell_line()))

    in_place = partial(run_in_place, app)
    return Launcher(
        app.workspace,
        DialogPrompter(app),
        app.builder.clock,
        app.stopping,
        in_place,
        pretend if app.demo else None,
    )


async def go(app: Host, row: BoardRow) -> None:
    if process := destination(row):
        await asyncio.to_thread(mark_read, app.workspace, row.owner, row.answered_at)
        await _visit(app, row.label, process)
    elif row.session:
        await reopen(app, row, kind="resume")
    else:
        app.perform("file", row)


async def interrupt(app: Host, row: BoardRow) -> None:
    await stop(launcher_for(app), row.owner)


async def close(app: Host, row: BoardRow) -> None:
    question = Confirmation(f"Close the thread of {row.label}?", closing_words(row), "close it")
    await insist(DialogPrompter(app), question)
    await stop(launcher_for(app), row.owner, close=True)


async def go_to_thread(app: Host, thread: str) -> None:
    """Go to the thread's terminal, or reopen it in a new one.

    If its transcript is gone, show what was kept.
    """
    launcher = launcher_for(app)
    survey = await launcher.survey()
    if process := survey.threads.live.get(thread):
        await _visit(app, process.name or "That thread", process)
    elif survey.threads.path(thread):
        await launcher.carry_out(survey, await asyncio.to_thread(plan_reopening, survey, thread))
    else:
        said = await asyncio.to_thread(survey.threads.conversation, thread, prompts=200)
        title = "This thread has expired. Cockpit kept what was said"
        await app.push_screen_wait(Notice(title, lambda width: exchange_lines(said, width), wide=True))


async def reopen(app: Host, row: BoardRow, *, kind: str, switch: bool = False) -> None:
    agent = next_agent(row.agent).name if switch else None
    try:
        await launcher_for(app).launch(kind, row.id, agent=agent)
    except AlreadyOpen as already:
        app.report(f"{already} Enter goes there.")


async def fork(app: Host, row: BoardRow, *, kind: str) -> None:
    await launcher_for(app).launch(kind, row.id)


async def cycle_session(
    app: Host, row: BoardRow, *, keep_thread: bool = False, purpose: Purpose | None = None
) -> None:
    if (await cycle(launcher_for(app), row.id, keep_thread=keep_thread, purpose=purpose)).kept:
        await copy(app, "/compact")


async def cycle_with_task(app: Host, row: BoardRow) -> None:
    from cockpit.features.handoff.preview import purpose

    editor = Editor(f"What is the fresh thread of {row.label} to do?", draft=f"task {row.key}", verb="cycle")
    if task := await app.push_screen_wait(editor):
        await cycle_session(app, row, purpose=purpose(task))
        editor.discard_draft()


async def copy_command(app: Host, row: BoardRow) -> None:
    by_hand = AGENTS.get(row.agent or "", USUAL_AGENT).reopen_by_hand
    argv = ["cockpit", "resume", row.id] if row.session else by_hand(app.workspace, row.key)
    cwd = row.place.cwd if row.place and not (row.session or row.place.is_gone) else app.workspace.root
    await copy(app, shell_line(argv, {}, str(cwd), powershell=os.name == "nt"), "Copied")
