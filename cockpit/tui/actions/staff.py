"""The app's ways into questions and jobs, whose modules are loaded only once there is work for them."""

import asyncio
import importlib

from cockpit.agents.claude import edit_queue
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.catalog import BY_ID
from cockpit.core.actions.command_box import Offer
from cockpit.features.usage.tally import count_use
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Option

_SENTENCE = 3


def with_question(app: Host, typed: str, options: list[Option[Offer]]) -> list[Option[Offer]]:
    """The Ask box's options, and one that asks if the text reads as a question, not as a mistyped command."""
    text = typed.strip()
    question = text[4:].strip() if text.lower().startswith("ask ") else text
    plainly = question != text or (text.endswith("?") and len(text) > 1)
    if not (plainly or len(text.split()) >= _SENTENCE):
        return options
    from cockpit.agents.llm.routes import chain

    try:
        note = f"spends tokens on {chain(app.workspace.config, 'orchestrator')[0].name}"
    except CockpitError:
        note = "no model is set up; Enter says how to add one"
    asking = Option(Offer(BY_ID["ask"], None, question), f"ask: {question}", note)
    others = [option for option in options if option.value.action.id != "ask"]
    return [asking, *others] if plainly else [*others, asking]


async def ask(app: Host, question: str = "") -> None:
    # Not in a thread: keys typed meanwhile would reach the page as actions, before the dialog is there.
    from cockpit.tui.actions.ask import converse

    await converse(app, question)


async def ask_from_dock(app: Host, offer: Offer) -> None:
    note_use(app, "ask")
    await ask(app, "" if offer.reason == offer.action.help else offer.reason)


def note_use(app: Host, name: str) -> None:
    """In a thread, so that no key waits for the disk."""
    if not app.demo:
        asyncio.get_running_loop().run_in_executor(None, count_use, f"app: {name}")


def look_for_jobs(app: Host) -> None:
    wanted = app.workspace.config.jobs or edit_queue.waiting(app.workspace.state)
    group = f"due {app.name}".strip()
    if wanted and not app.demo and not any(worker.group == group for worker in app.workers):
        app.run_worker(_run_due_jobs(app), group=group)


async def _run_due_jobs(app: Host) -> None:
    try:
        await asyncio.to_thread(importlib.import_module, "cockpit.features.staff.runs")
        from cockpit.features.staff.runs import run_due

        done = await app.in_own_thread(lambda: run_due(app.workspace, app.builder.clock, app.stopping))
    except (CockpitError, OSError) as error:
        app.report(f"Jobs did not run: {error}", ok=False)
        return
    for run in done:
        if run.status != "empty":
            app.report(f"{run.job}: {run.outcome}", ok=not run.error)
    if done:
        app.edition += 1
        app.page.refresh_board()
