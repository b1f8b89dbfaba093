"""The command line's way to ask and report for an action."""

import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import click

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.cli.common import confirm, say, table, warn
from cockpit.core.actions.prompter import Confirmation, Step, Tone

T = TypeVar("T")


def listed(steps: Sequence[Step[T]]) -> str:
    return table([[step.mode, phrases.shorten(step.text, 60), step.note] for step in steps])


@contextmanager
def ending_checks_on_signals() -> Iterator[None]:
    """The checks have process groups of their own, so nothing that ends this process would reach them."""
    on_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if on_main and hasattr(signal, name)]
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


class TerminalPrompter:
    def __init__(self, yes: bool, as_json: bool, *, shows_progress: bool = False) -> None:
        self._yes, self._as_json, self._shows_progress = yes, as_json, shows_progress
        self.asks = not yes and sys.stdin.isatty()
        self.said: list[str] = []

    def run(self, action: Coroutine[Any, Any, T]) -> T:
        """Run an action to its end.

        Nothing here ever suspends, so it needs no event loop, and Ctrl-C works.
        """
        try:
            action.send(None)
        except StopIteration as end:
            return cast("T", end.value)
        except CockpitError:
            if self._as_json:
                for message in self.said:
                    warn(message)
            raise
        raise RuntimeError("An action waited for something other than its prompter.")

    async def confirm(self, question: Confirmation) -> bool:
        gap = "\n" if question.is_long else " "
        text = f"{question.text}{gap}{question.title}"
        if question.unasked is None:
            confirm(text, self._yes)
            return True
        return click.confirm(phrases.clean(text), err=True) if self.asks else question.unasked

    async def choose(self, title: str, steps: Sequence[Step[T]], verb: str) -> None:
        """Ask for all the steps or none, since a command's arguments narrow the list."""
        click.echo(f"{title}:\n{listed(steps)}", err=True)
        confirm(f"{verb.capitalize()} {'these' if steps[1:] else 'it'}?", self._yes)

    def report(self, message: str, tone: Tone = "done") -> None:
        if tone == "warning":
            warn(message)
        elif tone == "done":
            self.said.append(message)
            if not self._as_json:
                say(message)
        elif self._shows_progress:
            click.echo(phrases.clean(message), err=True)

    async def work(self, job: Callable[[], T]) -> T:
        return job()
