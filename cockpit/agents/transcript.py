"""What a transcript says, in records that are not any one agent's. `Said`, `Reply` and `History` are also
the format of the kept files, so a new field goes last and has a default."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

USER = "You"
CLAUDE, CODEX = "claude", "codex"
QUARTER_HOUR = 900
"""Every time zone's day starts on one of these."""

DEEDS = ("shell", "failed", "read", "web")
"""The uses that tell what a thread did. A failed command is there twice, as "shell" and as "failed"."""


class TranscriptFile(NamedTuple):
    path: str
    thread: str
    """The file's thread. For a subagent's file, it is the thread that started the subagent."""
    folder: str
    """The name under which its agent files the threads of one working folder."""
    is_main: bool = True
    agent: str = CLAUDE


class Tail(Struct):
    """How a thread stands, by the end of its transcript."""

    tokens: int | None = None
    compacted: bool = False
    model: str = ""
    effort: str = ""
    version: str = ""
    last_active: float = 0
    turn: str = ""
    """How the conversation stands: "open" mid-turn, "answered", "stopped", or empty before any turn."""
    turn_at: float = 0
    """When it came to stand so. Bookkeeping rows can be later."""
    error: str = ""
    words: str = ""
    """The agent's last words, if the last reply ends in words."""
    doing: str = ""
    """The last reply's tool call, in a few words, if it ends in one."""
    cwd: str = ""
    branch: str = ""
    window: int = 0
    """The size of the context window, where the transcript says."""
    may_wait: bool = False
    """Whether the last call may be waiting for the user, although the agent would not say so."""


APPROVED_PLAN = re.compile(r"(?i)\s*(?:please )?implement (?:the following|this) plan:\s*#* *(?:plan: *)?")
"""An agent starts on an approved plan with a prompt of its own. The plan's title follows the match."""
_NO_TITLES = ("", "plan", "implementation plan", "context", "summary", "overview", "goal", "problem")


def subject_of(prompt: str) -> str:
    """This gives the words that name a thread: its first prompt, or the title of the plan that it follows."""
    if not (plan := APPROVED_PLAN.match(prompt)):
        return prompt
    lines = (line.strip("#* ") for line in prompt[plan.end() :].split("\n"))
    return next((line for line in lines if line.lower().rstrip(":") not in _NO_TITLES), "")


class Head(Struct, frozen=True, gc=False):
    cwd: str = ""
    started: float = 0
    title: str = ""
    scripted: bool = False
    launch: str = ""
    """The launch that started it, if Cockpit could not choose the thread's id."""


class Said(Struct, array_like=True, gc=False):
    who: str
    """`USER`, or the agent's name."""
    ts: float
    text: str
    id: str = ""
    """A fork's copy has the same."""
    line: int = 0
    turn: int = 0
    """The line of the user's words that this is, or answers."""
    is_command: bool = False

    @property
    def speaker(self) -> str:
        """The name to show to a model, which would take "You" for itself."""
        return "User" if self.who == USER else self.who


class Reply(Struct, array_like=True, gc=False):
    """One call of the model."""

    key: int
    """The same in every copy of the reply, and in no other."""
    ts: float
    input: int = 0
    output: int = 0
    cache_creation: int = 0
    cache_read: int = 0
    context: int = 0
    """The main conversation's size; 0 for a subagent's reply."""
    copied: bool = False
    """A fork's copy of its parent's reply."""
    model: str = ""
    cached_for_an_hour: int = 0
    """The part of `cache_creation` that was written at the dearer price."""


class Tokens(Struct, array_like=True, gc=False):
    input: int = 0
    output: int = 0
    cache_creation: int = 0
    cache_read: int = 0

    @classmethod
    def sum(cls, parts: "Iterable[Reply | Tokens]") -> "Tokens":
        fresh = output = written = read = 0
        for part in parts:
            fresh += part.input
            output += part.output
            written += part.cache_creation
            read += part.cache_read
        return cls(fresh, output, written, read)

    @property
    def uncached(self) -> int:
        return self.input + self.output

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_creation + self.cache_read

    def as_json(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in self.__struct_fields__}


class Use(Struct, array_like=True, gc=False):
    kind: str
    """What was used: "server", "skill" (commands too), "hook", or one of `DEEDS`."""
    name: str
    """The name of what was used. For a hook it is the event and the command line, and for the shell the
    command.
    """
    id: str
    """The use's id. For the shell, it is the slash command during whose turn the command ran."""
    ts: float
    size: int = 0
    """This is about how many bytes a read brought back."""


class Event(Struct, array_like=True, gc=False):
    id: str
    """The row's or the tool call's id, which a fork's copy shares."""
    ts: float
    text: str = ""
    command: str = ""
    """The slash command during whose turn this happened."""
    tool: str = ""
    failed: bool = False
    """A call that failed, or a prompt that was rewound."""
    turn: int = 0


class History(Struct, omit_defaults=True):
    """What was done in a thread."""

    prompts: list[Event] = []
    edits: list[Event] = []
    calls: list[Event] = []
    """Subagent starts and to-do items."""
    skills: list[Event] = []
    compactions: list[float] = []
    running: list[str] = []
    """The subagents that have not reported yet."""
    rewound: set[int] = set()
    """The turns that the user went back on. The thread no longer knows them."""
    todos: list[Event] = []
    """The items of its to-do list that are not done."""


class Piece(Struct, omit_defaults=True):
    """What a stretch of a transcript holds that is too bulky for its `History`."""

    said: list[Said] = []
    replies: list[Reply] = []
    uses: list[Use] = []


class ThreadSummary(Struct):
    head: Head = Head()
    last_active: float = 0
    turns: int = 0
    """How often the speaker changed, or the user spoke again. Commands do not count."""
    characters: int = 0
    copied_until: int = 0
    """The last line of a fork that is known to be its parent's."""
    typed: list[float] = []
    """When the user spoke."""
    busy: dict[int, float] = {}
    """The seconds that the agent worked in each quarter of an hour since the epoch."""
    heard_at: float = 0


def digest(text: str) -> int:
    """A hash of 63 bits that is the same in every process. Importing hashlib would cost a hook more than
    this.
    """
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 31 ^ zlib.crc32(data[::-1])
