"""Turning an exchange that went wrong into an eval case."""

import asyncio

from cockpit.agents.claude.eval_cases import add_case
from cockpit.agents.transcript import USER
from cockpit.base.files.dates import short
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Option, Picker


async def make_case(app: Host, row: BoardRow) -> None:
    if not (thread := row.thread):
        raise CockpitError(f"Session {row.id} has no exchange yet.")
    said = await asyncio.to_thread(lambda: app.survey().threads.conversation(thread.id, prompts=20))
    prompts = [Option(one.text, one.text, short(one.ts)) for one in reversed(said) if one.who == USER]
    picker = Picker(
        "Which exchange went wrong?",
        "Filter",
        lambda typed: [one for one in prompts if typed.lower() in one.text.lower()],
        classes="-wide",
    )
    prompt = await app.push_screen_wait(picker)
    if prompt and (expected := await app.push_screen_wait(Ask("What would a good answer have done?"))):
        folder = await asyncio.to_thread(add_case, app.workspace, row.id, prompt, expected, by_user=True)
        app.report(f"The case is in {folder}.")
