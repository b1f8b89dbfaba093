"""The app's way to ask and report for an action: dialogs and toasts."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from cockpit.base.files.errors import Declined
from cockpit.base.system.clipboard import copy_text
from cockpit.core.actions.prompter import Confirmation, Step, Tone
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Checklist, Notice, Tick

T = TypeVar("T")


async def copy(app: Host, text: str, note: str = "Copied, to paste into the thread") -> None:
    app.copy_to_clipboard(text)
    await asyncio.to_thread(copy_text, text)
    app.report(f"{note}: {text}")


@dataclass(frozen=True, slots=True)
class DialogPrompter:
    app: Host

    async def confirm(self, question: Confirmation) -> bool:
        text, keys = question.text, [("y", question.verb)]
        if question.by_hand:
            text += f"\n\nOr type this in the thread itself: {question.by_hand}"
            keys.append(("c", "copy the command"))
        answer = await self.app.push_screen_wait(Notice(question.title, text, keys, wide=question.is_long))
        if answer == "c":
            await copy(self.app, question.by_hand)
        return answer == "y"

    async def choose(self, title: str, steps: Sequence[Step[T]], verb: str) -> None:
        ticks = [Tick(step, step.text, step.note, step.modes, step.mode) for step in steps]
        if await self.app.push_screen_wait(Checklist(title, ticks, verb)) is None:
            raise Declined
        for tick in ticks:
            tick.value.mode = tick.mode

    def report(self, message: str, tone: Tone = "done") -> None:
        self.app.report(message, ok=tone != "warning")

    async def work(self, job: Callable[[], T]) -> T:
        return await self.app.in_own_thread(job)
