"""The app follows a finding by asking which remedy to use, and then whatever that remedy needs."""

import asyncio

from cockpit.base.files.errors import Declined
from cockpit.core.actions.findings import Finding, Remedy, follow
from cockpit.tui.actions.prompter import DialogPrompter
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Notice


async def _choose_remedy(app: Host, finding: Finding) -> Remedy:
    if len(finding.remedies) < 2:
        return finding.remedy()
    by_key = {remedy.verb[0]: remedy for remedy in finding.remedies}
    keys = [(key, remedy.verb) for key, remedy in by_key.items()]
    key = await app.push_screen_wait(Notice(finding.kind.capitalize(), finding.message, keys))
    if key is None:
        raise Declined
    return by_key[key]


async def follow_advice(app: Host, finding: Finding) -> None:
    remedy = await _choose_remedy(app, finding)
    answer = None
    if remedy.question:
        answer = await app.push_screen_wait(Ask(remedy.question, remedy.default, remedy.hint))
        if not answer:
            raise Declined
    await follow(DialogPrompter(app), await asyncio.to_thread(app.survey), finding, remedy, answer or "")
    app.read_risks_again()
