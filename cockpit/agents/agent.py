"""What Cockpit needs from a coding agent. Each agent's folder implements it, and `registry` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from cockpit.agents.records import LimitReading, Process
from cockpit.agents.requests import Answer, OpenRequest
from cockpit.agents.transcript import Head, Tail, TranscriptFile
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cockpit.agents.blocks import Block
    from cockpit.agents.reader import TranscriptReader


class TranscriptFinder(Protocol):
    """Lists one agent's transcripts, and notices when one comes or goes."""

    by_folder: dict[str, list[TranscriptFile]]
    """The files of each working folder, under a key that ends in their `TranscriptFile.folder`."""

    @property
    def roots(self) -> list[Path]:
        """The folders that change when a working folder has its first thread."""

    def refresh(self) -> bool:
        """Lists the files again, and returns whether one came or went."""

    def subagents(self, thread: str) -> list[TranscriptFile]:
        """The files of a thread's subagents that `by_folder` leaves out."""


class ProcessFinder(Protocol):
    """A process finder tells which of one agent's threads are running."""

    @property
    def folders(self) -> list[Path]:
        """The folders that change when a thread opens or closes."""

    @property
    def dead(self) -> list[Process]:
        """The threads whose process was killed, or lost power, before it could say goodbye."""

    def running(self, tail_of: Callable[[str], Tail]) -> list[Process]:
        """The threads that run at this moment."""

    def may_miss(self, thread: str, tail: Tail) -> bool:
        """Whether the thread's agent is so old that it could be running without `running` seeing it."""

    def is_reported(self, transcript: Path) -> bool:
        """Whether any version of the agent has reported running threads in that transcript's account."""


class InputBox(Protocol):
    """An agent's input box in a terminal, into which a reply can be pasted safely."""

    def box_text(self, screen: str) -> str | None:
        """What is typed in the box, or None if the screen does not end in one."""

    def shows(self, box: str, text: str) -> bool:
        """Whether the box holds this pasted text and nothing else."""


class FreshThread(NamedTuple):
    """A thread to start for a session."""

    thread: str
    title: str
    session: str
    record: str
    """The session's resume pointer and what stands, for an agent that has no hook to tell it."""
    cwd: Path | None = None
    task: str = ""
    """What the thread is to do at once. Without a task, it catches up and waits."""
    model: str = ""
    """The model that the user chose for this thread, in place of the usual one."""
    is_new: bool = False
    """Whether the session has no record yet, so that there is nothing to catch up on."""


class Fork(NamedTuple):
    """A copy of a thread, which is to bank or wrap up in its place."""

    thread: str
    title: str
    session: str
    kind: str
    """The fork's job: "bank" or "wrap-up"."""
    parent: str
    effort: str
    standing: str = ""
    """What stands in the session, for an agent whose fork cannot fetch it."""
    cwd: Path | None = None


class AgentCommand(NamedTuple):
    """How to run an agent."""

    argv: list[str]
    then: tuple[str, ...] = ()
    """The command that stores a fork's answer, where the fork cannot."""
    is_users_own: bool = False
    """Whether it runs the user's own resume or bank command, which does without Cockpit's."""
    told: str = ""
    """What a fresh thread's first prompt tells it of its session, where no hook does."""
    prompt: str = ""
    """The first prompt, which is one of the words of `argv`."""
    needs_terminal: bool = True
    """Whether `argv` draws a screen. A fork that does not is run as it is, with no window."""


class Job(NamedTuple):
    """A job is a thread that is to start, or go on, with no terminal."""

    kind: str
    """The job is "fresh", "reopen" or "fork"."""
    thread: str
    """The thread to reopen or to fork. It is empty for a fresh one."""
    title: str
    prompt: str
    """The first prompt. A thread may be reopened without one."""
    argv: tuple[str, ...]
    """The command that a terminal would have run."""
    env: dict[str, str]
    """The variables that a terminal would have been given, on top of Cockpit's own."""
    cwd: Path
    model: str = ""


class Running(NamedTuple):
    """A running thread, with what its agent needs to reach it."""

    workspace: Workspace
    process: Process
    account: dict[str, str]
    """The thread's `Agent.account_variables`."""


class Abilities(NamedTuple):
    """What `Background` can do to one running thread."""

    send: bool = False
    interrupt: bool = False
    attach: bool = False
    show: bool = False


class Attachment(NamedTuple):
    """A command that puts the user into a running thread, and leaves it running when it exits."""

    argv: list[str]
    env: dict[str, str]
    """The command's whole environment."""
    way_back: str
    """The key that leaves it, such as "Ctrl+Z"."""


class NoBackground(CockpitError):
    """A job cannot run in the background, and nothing was started. The message is the end of a sentence."""


class JustEnded(CockpitError):
    """A thread ended while it was being sent a prompt, which nothing is going to answer."""

    def __init__(self) -> None:
        super().__init__("its thread ended just then")


class Background(ABC):
    """An agent's own way to run and reach threads with no terminal.

    Each method only asks the agent, and raises a `CockpitError` if it refuses. The caller looks for the
    evidence, in the transcript and in `ProcessFinder.running`, before it reports success.
    """

    sees_arrival = False
    """Whether `send` itself returns only once the transcript has the prompt."""

    @abstractmethod
    def start(self, workspace: Workspace, job: Job, named: Callable[[str], None]) -> None:
        """Start a job, and call `named` with its thread's id as soon as that is known.

        After `NoBackground`, the caller says why and uses a terminal.
        """

    @abstractmethod
    def abilities(self, process: Process) -> Abilities:
        """Say what can be done to this thread. The board asks for every row, so it must read nothing."""

    @abstractmethod
    def send(self, running: Running, prompt: str) -> None:
        """Give an idle thread the user's words as a prompt."""

    @abstractmethod
    def interrupt(self, running: Running) -> None:
        """End the turn of a working thread. This must never answer a dialog."""

    @abstractmethod
    def attachment(self, running: Running) -> Attachment: ...

    def screen(self, running: Running) -> list[str]:
        """The thread's screen as lines of plain text, if `Abilities.show`."""
        return []

    def discard(self, running: Running) -> None:
        """End a fork that has done its work, and take it off the agent's own list."""
        raise CockpitError("This agent's forks end by themselves.")


class Agent(ABC):
    name: str
    """The agent's name in JSON, in `--agent` and in the `launch.NAME` setting."""
    title: str
    """The agent's name on screen."""
    thread_variable: str
    """The variable in which the agent tells a command which thread runs it."""
    chooses_ids = False
    """Whether it ignores the id that Cockpit offers. Its first prompt must then name the launch."""
    input_box: InputBox | None = None
    """The agent's input box, or None if Cockpit has no safe way to type into its terminal."""
    background: Background | None = None
    """The agent's way to run threads with no terminal, if it has one."""
    way_to_background = ""
    """A sentence that tells the user how to move a thread from its terminal to the background."""
    has_hooks = True
    """Whether Cockpit's hooks run in its threads."""
    marks_its_servers = True
    """Whether the MCP servers that it starts have variables which show that a thread started them."""
    deletes_transcripts = False
    """Whether it deletes a transcript some time after its last use."""
    is_analysed = False
    """Whether preferences may be learned from its threads, which sends them to a model."""

    # Finding and reading threads.

    @abstractmethod
    def transcript_finder(self, workspace: Workspace) -> TranscriptFinder: ...

    @abstractmethod
    def owns(self, path: Path) -> bool:
        """Whether the file's name is that of one of this agent's transcripts."""

    @abstractmethod
    def files_at(self, path: Path, *, subagents: bool) -> list[TranscriptFile]:
        """A transcript that may lie anywhere, and then those of its subagents."""

    @abstractmethod
    def read_head(self, path: Path) -> Head: ...

    @abstractmethod
    def read_tail(self, path: Path) -> Tail: ...

    @abstractmethod
    def reader(self) -> "type[TranscriptReader]":
        """The class that reads a whole transcript for the index."""

    @abstractmethod
    def blocks_backward(self, path: Path, lines: Iterator[bytes]) -> "Iterator[Block | None]":
        """The blocks in a transcript's lines, both last first. None marks a place where a page may end."""

    def first_folder(self, path: Path) -> str:
        """The folder in which the thread began."""
        return self.read_head(path).cwd

    def leads(self, finder: TranscriptFinder) -> dict[str, str]:
        """Return, for each thread that runs apart but works for another, that other thread."""
        return {}

    # The state of threads.

    def moves(self, finder: ProcessFinder) -> dict[str, str]:
        """Return, for each thread that carries on another's conversation under a new id, that other
        thread.
        """
        return {}

    def close(self, workspace: Workspace, process: Process, transcript: Path | None) -> None:
        """End a running thread for good."""
        from cockpit.base.system.process_tree import end_process

        end_process(process.pid)

    @abstractmethod
    def process_finder(self, workspace: Workspace) -> ProcessFinder: ...

    def limit_readings(self) -> list[LimitReading]:
        """The latest readings of its rate limits, if it records them itself."""
        return []

    # Requests that need no hook.

    def requests(self, process: Process) -> list[OpenRequest]:
        """What a thread with `Process.askers` is asking."""
        return []

    def answer(self, process: Process, request: str, given: Answer) -> bool:
        """Answer one of `requests`, and return whether the thread was seen to act on the answer."""
        raise NotImplementedError

    # Starting, reopening and forking threads.

    @abstractmethod
    def start(self, workspace: Workspace, fresh: FreshThread) -> AgentCommand: ...

    @abstractmethod
    def reopen(
        self, workspace: Workspace, thread: str, prompt: str = "", cwd: Path | None = None
    ) -> AgentCommand: ...

    @abstractmethod
    def fork(self, workspace: Workspace, fork: Fork) -> AgentCommand: ...

    def reopen_by_hand(self, workspace: Workspace, thread: str) -> list[str]:
        """What the user would type to reopen a thread without Cockpit."""
        return self.reopen(workspace, thread).argv

    def account_variables(self, workspace: Workspace, earlier: Path | None) -> dict[str, str]:
        """The variables that put a thread in the same account as the `earlier` transcript."""
        return {}

    def terminal_variables(self, argv: list[str]) -> dict[str, str]:
        """The variables that the thread of this command needs besides its terminal's."""
        return {}

    def skill_command(self, workspace: Workspace, skill: str, session: str, *, has_plugin: bool) -> str:
        """What the user can type in a thread to run one of Cockpit's skills, or "" if nothing would."""
        return ""

    def as_prompt(self, text: str) -> str:
        """The user's words, changed only as far as needed for the agent not to take them for a command."""
        return text
