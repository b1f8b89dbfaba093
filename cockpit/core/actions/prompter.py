"""How an action that has several steps talks to the user. The app and the command line each supply one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from cockpit.base.files.errors import Declined

T = TypeVar("T")
Tone = Literal["progress", "done", "warning"]


@dataclass(frozen=True, slots=True)
class Confirmation:
    title: str
    text: str
    verb: str
    """What a yes does: "fork it"."""
    unasked: bool | None = None
    """The answer when nobody can be asked. With None, the action cannot go on without a yes."""
    by_hand: str = ""
    """A command that the user could type into the thread instead."""
    is_long: bool = False
    """Whether the text is a page to read, such as a draft of files, which needs a wide dialog."""


@dataclass(eq=False)
class Step(Generic[T]):
    """A line of a list that the user goes through before anything is done."""

    value: T
    text: str
    note: str
    modes: Sequence[str]
    """What can be done with it. "" leaves it out."""
    mode: str


class Prompter(Protocol):
    async def confirm(self, question: Confirmation) -> bool: ...

    async def choose(self, title: str, steps: Sequence[Step[T]], verb: str) -> None:
        """Let the user change each step's mode. Raises `Declined` if they want none of it."""

    def report(self, message: str, tone: Tone = "done") -> None:
        """Tell the user something. A job that `work` runs may call this too."""

    async def work(self, job: Callable[[], T]) -> T:
        """Run what reads files or waits, wherever that does not hold up the face."""


async def insist(prompter: Prompter, question: Confirmation) -> None:
    if not await prompter.confirm(question):
        raise Declined
