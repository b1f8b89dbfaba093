"""The user's replies that have not reached their threads. One stays here until it has been seen to arrive."""

import os
import re
from pathlib import Path
from typing import Any, TypedDict

from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.dates import iso
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace

UNDER_WAY = (
    "it is being sent, or Cockpit stopped while sending it; look at the thread before you send it again"
)
THREAD_ENDED = "its thread ended first"
_LONGEST = 20_000


class _Stored(TypedDict):
    session: str | None
    thread: str
    text: str
    at: Time
    why: str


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
    def has_failed(self) -> bool:
        return self.why not in ("", UNDER_WAY)

    @property
    def standing(self) -> str:
        return "queued for the end of a turn" if self.is_queued else f"not delivered: {self.why}"

    def as_json(self) -> dict[str, Any]:
        state = "queued" if self.is_queued else "undelivered"
        fields = {"id": self.id, "session": self.session, "thread": self.thread or None, "text": self.text}
        return fields | {"since": iso(self.at), "state": state, "reason": self.why or None}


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


def read_queue(workspace: Workspace) -> list[KeptReply]:
    """The kept replies, oldest first."""
    stored = state_file.load(_path(workspace), dict[str, _Stored])
    return [
        KeptReply(key, r["session"], r["thread"], r["text"], r["at"], r["why"]) for key, r in stored.items()
    ]


def keep(
    workspace: Workspace, session: str | None, thread: str, text: str, now: float, why: str
) -> KeptReply:
    key = f"r{os.urandom(3).hex()}"
    with state_file.edit(_path(workspace), dict[str, _Stored]) as stored:
        os.makedirs(replies_folder(workspace), mode=0o700, exist_ok=True)
        stored[key] = _Stored(session=session, thread=thread, text=text, at=now, why=why)
    return KeptReply(key, session, thread, text, now, why)


def give_up(workspace: Workspace, thread: str, why: str) -> None:
    """Stop sending a thread's queued replies. They stay, but go only when the user sends them again."""
    for reply in read_queue(workspace):
        if reply.thread == thread and reply.is_queued:
            change(workspace, reply.id, why=why)


def change(
    workspace: Workspace, key: str, *, text: str | None = None, why: str | None = None, drop: bool = False
) -> KeptReply:
    with state_file.edit(_path(workspace), dict[str, _Stored]) as stored:
        if key not in stored:
            raise CockpitError(f"No reply {key} is waiting. It may have been sent meanwhile.")
        reply = stored.pop(key) if drop else stored[key]
        reply["text"], reply["why"] = text or reply["text"], reply["why"] if why is None else why
    return KeptReply(key, reply["session"], reply["thread"], reply["text"], reply["at"], reply["why"])
