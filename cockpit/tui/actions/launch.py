"""Going to a thread, or starting one, and reporting what came of it."""

import asyncio
import os
import subprocess
import threading

from textual.app import SuspendNotSupported

from cockpit.agents.claude.command import reopen_by_hand
from cockpit.agents.records import Process
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import runnable, shell_line
from cockpit.core.actions.catalog import BY_ID
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.launch.jump import jump
from cockpit.core.launch.plan import Launch, plan, typed_command
from cockpit.core.launch.start import (
    AlreadyOpen,
    await_outcome,
    issue_ticket,
    refuse_if_open,
    runner_command,
    start_in_terminal,
)
from cockpit.core.launch.terminals import IN_PLACE, choose_terminal
from cockpit.core.sessions.survey import Survey
from cockpit.tui.desktop import copy_text
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Notice

_DOING = {"resume": "Resuming", "original": "Reopening", "bank": "Banking", "wrap-up": "Wrapping up"}


async def copy(app: Host, text: str, note: str = "Copied") -> None:
    app.copy_to_clipboard(text)
    await asyncio.to_thread(copy_text, text)
    app.report(f"{note}: {text}")


def run_in_place(app: Host, argv: list[str]) -> None:
    """Give the terminal to a program until it exits."""
    line, failure = runnable(argv), None
    try:
        with app.suspend():
            try:
                subprocess.call(line)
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
    elif not await asyncio.to_thread(jump, process):
        app.report(f"{label} is open in {process.place}. Cockpit cannot bring that to the front.")


async def planned(app: Host, kind: str, row: BoardRow, *, force: bool = False) -> tuple[Survey, Launch]:
    def prepare() -> tuple[Survey, Launch]:
        survey = app.survey()
        session = survey.session(row.id)
        if not force:
            refuse_if_open(survey, kind, session)
        return survey, plan(survey, kind, session)

    return await asyncio.to_thread(prepare)


async def carry_out(app: Host, survey: Survey, launch: Launch, *, force: bool = False) -> bool:
    """True once there is evidence that it worked."""
    if app.demo:
        text = "The demo launches nothing. In your own workspace this opens a terminal and runs:\n\n"
        text += launch.as_shell_line()
        await app.push_screen_wait(Notice(f"{_DOING[launch.kind]} {launch.session.label}", text))
        return False
    terminal = choose_terminal(app.workspace.config)
    stop = app.stopping
    if terminal == IN_PLACE:
        run_in_place(app, runner_command(issue_ticket(survey, launch, force=force)))
        (stop := threading.Event()).set()
    else:
        await asyncio.to_thread(start_in_terminal, survey, launch, terminal, force=force)
        app.report(f"{_DOING[launch.kind]} {launch.session.label}…")
    outcome = await app.in_own_thread(lambda: await_outcome(survey, launch, stop))
    app.report(outcome.message, ok=outcome.ok)
    return outcome.ok


async def go(app: Host, row: BoardRow) -> None:
    fork_waits = row.fork_process and row.fork_process.needs_user and row.state.live != "needs-you"
    if process := row.fork_process if fork_waits else row.process or row.fork_process:
        await asyncio.to_thread(mark_read, app.workspace, row.owner, row.answered_at)
        await _visit(app, row.label, process)
    elif row.session:
        await reopen(app, row, kind="resume")
    else:
        app.perform("file", row)


async def reopen(app: Host, row: BoardRow, *, kind: str) -> None:
    if row.state.live in ("unknown", "working") and not row.process:
        text = f"{row.label} may be open already. {row.state.evidence}"
        if not await app.push_screen_wait(Notice("Open it anyway?", text, [("y", "open")])):
            return
    try:
        await carry_out(app, *await planned(app, kind, row))
    except AlreadyOpen as already:
        app.report(str(already))
        await _visit(app, row.label, already.process)


async def agreed_to_fork(app: Host, survey: Survey, launch: Launch, row: BoardRow, verb: str) -> bool:
    large = launch.tokens >= app.workspace.config.large_fork
    needless = launch.kind == "bank" and row.unbanked is not None and not row.unbanked
    if not (large or needless):
        return True
    typed = typed_command(survey, launch.kind, row.id, launch.parent or "")
    text = (
        "Nothing is unbanked. " * needless
        + f"The fork loads the whole thread: {phrases.tokens(launch.tokens)} tokens. "
    )
    text += "They cost less while the prompt cache is warm, and full price once it is not."
    text += f"\n\nOr type this in the thread itself: {typed}"
    keys = [("y", "fork it"), ("c", "copy the command")]
    answer = await app.push_screen_wait(Notice(f"{verb} {row.label}?", text, keys))
    if answer == "c":
        await copy(app, typed, "Copied, to paste into the thread")
    return answer == "y"


async def fork(app: Host, row: BoardRow, *, kind: str) -> None:
    survey, launch = await planned(app, kind, row)
    if await agreed_to_fork(app, survey, launch, row, BY_ID[kind].label.capitalize()):
        await carry_out(app, survey, launch)


async def copy_command(app: Host, row: BoardRow) -> None:
    argv = ["cockpit", "resume", row.id] if row.session else reopen_by_hand(app.workspace, row.key)
    await copy(app, shell_line(argv, {}, str(app.workspace.root), powershell=os.name == "nt"))
