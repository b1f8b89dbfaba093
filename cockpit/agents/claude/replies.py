"""Token counts for each reply in a transcript."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import msgspec
from msgspec import Struct

from cockpit.agents.claude.rows import LineUsage, TranscriptLine, decode
from cockpit.agents.claude.scan import Scan
from cockpit.base.files.dates import stamp_seconds


class Reply(Struct, array_like=True, gc=False):
    ts: float
    input: int
    output: int
    cache_creation: int
    cache_read: int
    context: int
    """The main conversation's size; 0 for a subagent's reply."""
    copied: bool
    """A fork's copy of its parent's reply."""


@dataclass(slots=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_creation: int = 0
    cache_read: int = 0

    @classmethod
    def sum(cls, parts: "Iterable[Reply | Tokens]") -> "Tokens":
        total = cls()
        for part in parts:
            total.input += part.input
            total.output += part.output
            total.cache_creation += part.cache_creation
            total.cache_read += part.cache_read
        return total

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_creation + self.cache_read


class _Message(Struct, gc=False):
    id: str = ""
    usage: LineUsage | None = None


class _Row(Struct, rename="camel", gc=False):
    """Less than a full row, since this runs over every byte of every transcript."""

    type: str = ""
    uuid: str = ""
    timestamp: str = ""
    is_sidechain: bool = False
    session_id: str = ""
    request_session_id: str = ""
    message: _Message | None = None


_decode = msgspec.json.Decoder(_Row).decode


class Replies(Scan):
    KIND: ClassVar[str] = "replies-2"

    by_id: dict[str, Reply] = {}  # noqa: RUF012

    def take(self, line: bytes) -> bool:
        if b'"usage"' not in line:
            return False
        row: _Row | TranscriptLine | None
        try:
            row = _decode(line)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            row = decode(line)
        if row and row.type == "assistant" and row.message and (usage := row.message.usage):
            # A reply is written as a row for each block, and only the last has the final output count.
            self.by_id[row.message.id or row.uuid] = Reply(
                stamp_seconds(row.timestamp),
                usage.input_tokens,
                usage.output_tokens,
                usage.cache_creation_input_tokens,
                usage.cache_read_input_tokens,
                0 if row.is_sidechain else usage.context,
                row.request_session_id not in ("", row.session_id),
            )
        return row is not None
