"""One line of a Claude Code transcript, decoded only as far as Cockpit needs."""

import json
import re
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from cockpit.agents.claude.markers import SCRIPTED
from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.phrases import without_colours

_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:local-command-|bash-|task-notification|user-memory-input|teammate-message)"
    r"|\[Request interrupted|Caveat: The messages below)"
)
_ASIDES = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>|</?pasted_content[^>]*>", re.DOTALL)


_Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
"""A count beyond this is damage, and is left out like a field of the wrong type."""


class LineUsage(Struct, gc=False):
    type: str = ""
    input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_creation_input_tokens: _Count = 0
    cache_read_input_tokens: _Count = 0
    iterations: "list[LineUsage] | None" = None

    @property
    def context(self) -> int:
        """The prompt's size. A reply made of several model calls reports their sum, so take the last."""
        calls = [call for call in self.iterations or () if call.type == "message"]
        last = calls[-1] if calls else self
        return last.input_tokens + last.cache_creation_input_tokens + last.cache_read_input_tokens


class ToolInput(Struct, gc=False):
    file_path: Any = None
    notebook_path: Any = None
    command: Any = None
    description: Any = None
    subject: Any = None
    skill: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: ToolInput | None = None
    tool_use_id: str = ""
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[Block] = ""
    stop_reason: str | None = None
    usage: LineUsage | None = None


class Origin(Struct, gc=False):
    kind: str = ""


class Compaction(Struct, rename="camel", gc=False):
    post_tokens: _Count | None = None


class TranscriptLine(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    timestamp: str = ""
    cwd: str = ""
    version: str = ""
    entrypoint: str = ""
    effort: str = ""
    requested_model: str = ""
    request_session_id: str = ""
    session_id: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    row_source: str = ""
    prompt_source: str = ""
    origin: Origin | None = None
    message: Message | None = None
    compact_metadata: Compaction | None = None
    tool_use_result: msgspec.Raw = msgspec.Raw()
    custom_title: str = ""
    ai_title: str = ""
    summary: str = ""

    @property
    def ts(self) -> float:
        return stamp_seconds(self.timestamp)

    @property
    def blocks(self) -> list[Block]:
        return self.message.content if self.message and isinstance(self.message.content, list) else []

    @property
    def text(self) -> str:
        if self.message and isinstance(self.message.content, str):
            return self.message.content
        return "\n".join(block.text for block in self.blocks if block.type == "text")

    @property
    def is_compaction(self) -> bool:
        return self.type == "system" and self.subtype == "compact_boundary" and not self.is_sidechain

    @property
    def context(self) -> int:
        """The main conversation's size at this reply; 0 for every other kind of row."""
        message = self.message
        if self.type != "assistant" or self.is_sidechain or not message or message.model == "<synthetic>":
            return 0
        return message.usage.context if message.usage else 0

    @property
    def is_scripted(self) -> bool:
        return self.entrypoint == SCRIPTED

    def prompt(self) -> str:
        """What the user said, with a command as "/name arguments"; empty for rows that only look like it."""
        if self.type != "user" or self.is_sidechain or self.is_meta or self.is_compact_summary:
            return ""
        if (self.origin and self.origin.kind != "human") or any(b.type == "tool_result" for b in self.blocks):
            return ""
        text = self.text
        if text.lstrip().startswith("<command-") and (command := _COMMAND.search(text)):
            arguments = _ARGUMENTS.search(text)
            return f"/{command[1]} {arguments[1] if arguments else ''}".strip()
        if _NOT_TYPED.match(text) or (self.row_source and not (self.origin or self.prompt_source)):
            return ""
        text = without_colours(_ASIDES.sub("", text)).strip()
        return text or ("[image]" if any(block.type == "image" for block in self.blocks) else "")

    @property
    def is_command(self) -> bool:
        return self.text.lstrip().startswith("<command-")


_decode = msgspec.json.Decoder(TranscriptLine).decode


def decode(line: bytes) -> TranscriptLine | None:
    """The row, or None when the line is not a JSON object, as a half-written one is not."""
    try:
        return _decode(line)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        return _salvage(line)


def _salvage(line: bytes) -> TranscriptLine | None:
    """Read what msgspec refuses: half an emoji, stray bytes, or a field that has changed its type."""
    try:
        data = json.loads(line.decode("utf-8-sig", "replace"))
        for _ in range(20):
            text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(data, ensure_ascii=False))
            try:
                return _decode(text.encode())
            except msgspec.ValidationError as error:
                steps = re.findall(r"\w+", str(error).partition("at `$")[2])
                *parents, last = (int(step) if step.isdigit() else step for step in steps)
                holder = data
                for step in parents:
                    holder = holder[step]
                del holder[last]
    except (ValueError, LookupError, RecursionError, msgspec.MsgspecError):
        pass
    return None
