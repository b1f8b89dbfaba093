"""The user's replies that have not reached their threads. One stays here until it has been seen to arrive."""

import os
import re
import time
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from msgspec import Struct

from cockpit.agents.claude.live import is_alive
from cockpit.base.files import state_file
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.state_records import Count, Time
from cockpit.base.workspace.workspace import Workspace

UNDER_WAY = (
    "it is being sent, or Cockpit stopped while sending it; look at the thread before you send it again"
)
_CUT_SHORT = "Cockpit stopped while sending it; look at the thread before you send it again"
THREAD_ENDED = "its thread ended first"
_LONGEST = 20_000
_LONGEST_SEND = 300


class _Stored(TypedDict):
    session: str | None
    thread: str
    text: str
    at: Time
    why: str
    sender: NotRequired[tuple[Count, Time]]
    """The process that last began to send it, and when."""


class KeptReply(Struct, frozen=True):
    id: str
    session: str | None
    thread: str
    text: str
    at: float
    why: str
    """Why it was not delivered. Such a reply goes only when the user sends it again."""

    @property
    def is_queued(self) -> bool:
        return not self.why

    @property
    def is_under_way(self) -> bool:
        return self.why == UNDER_WAY

    @property
    def has_failed(self) -> bool:
        return self.why not in ("", UNDER_WAY)

    @property
    def standing(self) -> str:
        if self.is_under_way:
            return "on its way"
        return "queued for the end of a turn" if self.is_queued else f"not delivered: {self.why}"

    def as_json(self) -> dict[str, Any]:
        state = {"": "queued", UNDER_WAY: "sending"}.get(self.why, "undelivered")
        reason = self.why if self.has_failed else None
        fields = {"id": self.id, "session": self.session, "thread": self.thread or None, "text": self.text}
        return fields | {"since": iso(self.at), "state": state, "reason": reason}


def checked_words(text: str, noun: str = "reply") -> str:
    """This refuses what could not be given to a thread as it was typed."""
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise CockpitError(f"The {noun} is empty.")
    if len(text) > _LONGEST:
        raise CockpitError(
            f"A {noun} has at most {_LONGEST:,} characters. Put the text in a file, and name that."
        )
    if found := re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise CockpitError(
            f"The {noun} holds the character {found[0]!a}, which a terminal would take for a key."
        )
    return text


def replies_folder(workspace: Workspace) -> Path:
    return workspace.state / "replies"


def _path(workspace: Workspace) -> Path:
    return replies_folder(workspace) / "queue.json"


def _as_reply(key: str, stored: _Stored) -> KeptReply:
    """A reply whose sender has gone is no longer under way."""
    why, (pid, began) = stored["why"], stored.get("sender", (0, 0))
    if why == UNDER_WAY and not (time.time() - began < _LONGEST_SEND and is_alive(pid, None)):
        why = _CUT_SHORT
    return KeptReply(key, stored["session"], stored["thread"], stored["text"], stored["at"], why)


def _set_why(stored: _Stored, why: str) -> None:
    stored["why"] = why
    if why == UNDER_WAY:
        stored["sender"] = os.getpid(), time.time()


def read_queue(workspace: Workspace) -> list[KeptReply]:
    """The kept replies, oldest first."""
    stored = state_file.load(_path(workspace), dict[str, _Stored])
    return [_as_reply(key, reply) for key, reply in stored.items()]


def keep(
    workspace: Workspace, session: str | None, thread: str, text: str, now: float, why: str
) -> KeptReply:
    key = f"r{os.urandom(3).hex()}"
    with state_file.edit(_path(workspace), dict[str, _Stored]) as stored:
        os.makedirs(replies_folder(workspace), mode=0o700, exist_ok=True)
        stored[key] = _Stored(session=session, thread=thread, text=text, at=now, why=why)
        _set_why(stored[key], why)
    return KeptReply(key, session, thread, text, now, why)


def give_up(workspace: Workspace, thread: str, why: str) -> None:
    """Stop sending a thread's queued replies. They stay, but go only when the user sends them again."""
    for reply in read_queue(workspace):
        if reply.thread == thread and reply.is_queued:
            change(workspace, reply.id, why=why)


def change(
    workspace: Workspace,
    key: str,
    *,
    text: str | None = None,
    why: str | None = None,
    drop: bool = False,
    at_rest: bool = False,
) -> KeptReply:
    """With `at_rest`, this refuses a reply that is under way, since that will arrive whatever is done."""
    with state_file.edit(_path(workspace), dict[str, _Stored]) as stored:
        if key not in stored:
            raise CockpitError(f"No reply {key} is waiting. It may have been sent meanwhile.")
        if at_rest and _as_reply(key, stored[key]).is_under_way:
            raise CockpitError("That reply is already on its way, so it stays as it is.")
        reply = stored.pop(key) if drop else stored[key]
        reply["text"] = text or reply["text"]
        if why is not None:
            _set_why(reply, why)
    return _as_reply(key, reply)
