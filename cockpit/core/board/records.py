"""One immutable summary of the workspace: everything that a screen or a report draws from."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.claude.context import Context
from cockpit.agents.records import Process
from cockpit.base.files.dates import DAY
from cockpit.base.files.phrases import abridged
from cockpit.base.files.problems import Problem
from cockpit.core.requests.listing import WaitingRequest
from cockpit.core.requests.queue import KeptReply
from cockpit.core.sessions.fanout_log import FanoutCall
from cockpit.core.sessions.places import Place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.thread_state import ThreadState
from cockpit.core.sessions.unbanked import Unbanked
from cockpit.core.triage.records import AgedItem

if TYPE_CHECKING:
    from cockpit.core.triage.inbox import Proposal

EXPIRY_NOTICE = 5 * DAY
NEEDS = NEEDS_YOU, TO_REVIEW, WORKING, IDLE, CLOSED = "Needs you", "To review", "Working", "Idle", "Closed"


class ThreadLine(Struct, frozen=True):
    id: str
    path: Path | None
    """The thread's transcript, or None if that has expired or is not written yet."""
    last_active: float
    live: bool
    is_own: bool = True
    """False for a thread that the session lists, but that works for another session or workspace."""


class BoardRow(Struct, frozen=True):
    """A session, or a thread that belongs to none."""

    key: str
    name: str
    session: Session | None
    thread: ThreadLine | None
    threads: tuple[ThreadLine, ...]
    state: ThreadState
    process: Process | None
    context: Context | None
    unread: bool
    answered_at: float
    unbanked: Unbanked | None
    """The unbanked work, which is None until the transcripts have been read in full."""
    fanout: int | None
    agents: int
    fork: str
    """The role of a bank or wrap-up fork that is running."""
    fork_process: Process | None
    interrupted: bool
    """Whether the thread was open when the machine or its process went down."""
    error: str
    problems: tuple[Problem, ...]
    requests: tuple[WaitingRequest, ...] = ()
    """The requests of all the row's threads, oldest first."""
    question: str = ""
    """What its last turn seems to have ended by asking."""
    asking_words: str = ""
    """The whole answer that holds the question, with any warning before it and any options after it."""
    line: str = ""
    """What it asks, is doing or last said."""
    replies: tuple[KeptReply, ...] = ()
    place: Place | None = None
    agent: str | None = None
    """The agent of the row's current thread."""
    workspace: str = ""
    """The short name of the row's workspace, on a board of several."""
    to_review: str = ""
    """The size of the finished work that waits for review, in a few cells: "+84 −12"."""
    pull_request: str = ""
    """The number and state of its pull request: "#12 open"."""
    failed_bank: Process | None = None
    """The fork of a bank that stopped without storing an entry, while that fork is open."""
    banked_at: tuple[float, ...] = ()
    """The times of the session's latest banks to the second, as the status log has them."""

    @property
    def has_failed_reply(self) -> bool:
        return any(reply.has_failed for reply in self.replies)

    @property
    def request(self) -> WaitingRequest | None:
        return self.requests[0] if self.requests else None

    def is_about_to_tell(self, now: float) -> bool:
        """Whether the thread has only just begun to need the user, so that what it asks will be known in a
        moment.
        """
        return self.state.live == "needs-you" and not self.requests and 0 <= now - (self.state.since or 0) < 1

    @property
    def asks(self) -> bool:
        """A question counts as waiting only while its thread is open."""
        return bool(self.question) and self.state.live == "idle"

    @property
    def is_held_up(self) -> bool:
        """Whether a thread of the row waits at a request or a dialog."""
        return bool(self.requests) or self.state.live == "needs-you"

    @property
    def is_working(self) -> bool:
        return not self.is_held_up and (bool(self.fork) or self.state.live == "working")

    @property
    def need(self) -> str:
        """The row's group on a board, which is one of `NEEDS`."""
        if self.is_held_up or self.asks or self.has_failed_reply:
            return NEEDS_YOU
        if self.is_working:
            return WORKING
        if self.to_review:
            return TO_REVIEW
        return CLOSED if self.state.live == "closed" else IDLE

    @property
    def id(self) -> str:
        return self.session.id if self.session else ""

    @property
    def label(self) -> str:
        return self._label_in(self.workspace)

    @property
    def short_label(self) -> str:
        """This is the label for a narrow column, where a long workspace name would push out the rest."""
        return self._label_in(abridged(self.workspace, 12))

    def _label_in(self, workspace: str) -> str:
        label = self.session.label if self.session else self.name
        return f"{workspace}/{label}" if workspace else label

    @property
    def address(self) -> str:
        """This is the session's number, after its workspace's name if it has one: "shop/32"."""
        return f"{self.workspace}/{self.id}" if self.workspace else self.id

    @property
    def owner(self) -> str:
        """What the fan-out log and the command line call it."""
        return self.id or self.key

    @property
    def ended(self) -> bool:
        return bool(self.session and self.session.ended)

    @property
    def expired(self) -> bool:
        return bool(self.thread and not self.thread.path and not self.thread.live)

    @property
    def level(self) -> str:
        return self.context.level if self.context else "ok"

    @property
    def last_active(self) -> float:
        return self.thread.last_active if self.thread else 0


class Bank(Struct, frozen=True):
    """A line of the live bank log."""

    session: str
    ts: float
    timed: bool
    summary: str
    path: Path
    line: int | None


class Board(Struct, dict=True):
    root: Path
    now: float
    rows: tuple[BoardRow, ...]
    pending: tuple[AgedItem, ...]
    proposals: "tuple[Proposal, ...]"
    """Decisions from dashboards that the user has not applied or dismissed."""
    calls: tuple[FanoutCall, ...]
    """Today's subagent starts and to-do items."""
    banks: tuple[Bank, ...]
    """The latest banks, newest first."""
    problems: tuple[Problem, ...]
    budget: int
    retention: float
    """How long Claude Code keeps a transcript that nobody touches, in seconds."""
    complete: bool
    """Whether the transcripts have been read in full. The first, quick reading looks only at their ends."""
    partial: bool = False
    """Whether the board holds only the sessions that fill the first screen, and no unfiled thread or bank."""
    unread: int = 0
    """The bytes of transcripts that are left, during a long first reading."""

    @property
    def sessions(self) -> list[BoardRow]:
        return [row for row in self.rows if row.session]

    @property
    def unfiled(self) -> list[BoardRow]:
        return [row for row in self.rows if not row.session]

    @property
    def open_items(self) -> list[AgedItem]:
        return [pending for pending in self.pending if pending.item.open and not pending.asleep]

    @cached_property
    def _rows_by_name(self) -> dict[str, BoardRow]:
        return {name: row for row in reversed(self.rows) for name in (row.id, row.key) if name}

    def row(self, key: str | None) -> BoardRow | None:
        """Find a row by its key or by its session's id."""
        return self._rows_by_name.get(key or "")

    def expires_soon(self, row: BoardRow) -> bool:
        return row.last_active + self.retention - self.now < EXPIRY_NOTICE


def joined(boards: Sequence[Board]) -> Board:
    """The rows of several workspaces. A session's number is then not enough to find its row."""
    return (
        boards[0]
        if len(boards) == 1
        else replace(
            max(boards, key=lambda board: (bool(board.rows), board.now)),
            rows=tuple(row for board in boards for row in board.rows),
            pending=tuple(item for board in boards for item in board.pending),
            problems=tuple(problem for board in boards for problem in board.problems),
            partial=any(board.partial for board in boards),
            unread=sum(board.unread for board in boards),
        )
    )
