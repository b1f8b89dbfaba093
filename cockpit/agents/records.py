"""What the rest of Cockpit knows of a running thread, in words that are not any one agent's."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Activity(IntEnum):
    """What a thread's process is doing. A greater value matters more to the user."""

    UNKNOWN = 0
    STARTING = 1
    """Cockpit launched it, and the agent has not reported it yet."""
    IDLE = 2
    BACKGROUND = 3
    """The thread's turn is over, but a command that it started still runs."""
    WORKING = 4
    NEEDS_USER = 5


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    thread: str
    activity: Activity = Activity.UNKNOWN
    since: float | None = None
    reason: str = ""
    """The activity in words, where there is more to say: "waits for permission"."""
    evidence: str = ""
    """A sentence that says how the activity is known."""
    started: float | None = None
    ticks: str = ""
    """The kernel's start time on Linux, which a change of the clock cannot move."""
    cwd: str = ""
    name: str = ""
    tmux: str = ""
    host: str = "a terminal"
    scripted: bool = False
    """Whether a program started it, and no person is at it."""
    in_own_menu: bool = False
    """Whether the thread needs the user only because the user opened a menu in it."""
    agent: str = "claude"
    job: str = ""
    """This is the id under which its agent runs it in the background, if it does."""
    way_in: str = ""
    """This is the command that opens a thread which has no terminal."""
    is_shared: bool = False
    """Other threads may depend on the process too, so it is never ended."""
    is_served: bool = False
    """Whether a server of its agent's has the thread, and can be asked about it."""
    askers: tuple[str, ...] = ()
    """The ids of the thread and of its subagents whose requests `Agent.requests` can fetch."""

    @property
    def needs_user(self) -> bool:
        return self.activity is Activity.NEEDS_USER

    @property
    def place(self) -> str:
        """Where to look for it, in words."""
        if self.way_in:
            return f"{self.host} (`{self.way_in}` opens it)"
        if self.tmux:
            return f"tmux pane {self.tmux} (pid {self.pid})"
        title = f' titled "{self.name}"' if self.name else ""
        return self.host + title + (f" (pid {self.pid})" if self.pid else "")


class LimitReading(NamedTuple):
    """How much of one rate limit was used at one time."""

    name: str
    account: str
    """The folder under which the account's transcripts lie."""
    length: float
    """The length of the limit's window, in seconds."""
    resets: float
    at: float
    percent: float
