"""One line of a Claude Code transcript, decoded only as far as Cockpit needs."""

import contextlib
import re
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from cockpit.agents.claude.markers import SDK
from cockpit.agents.lenient import lenient_decoder
from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.phrases import without_colours

_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:local-command-|bash-|task-notification|user-memory-input|teammate-message)"
    r"|\[Request interrupted by |Caveat: The messages below)"
)
_ASIDES = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>|</?pasted_content[^>]*>", re.DOTALL)

_REFUSAL = re.compile(r"(?:Error: )?The user doesn't want to .{0,300}?user said:\s*(.+)", re.DOTALL)
_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

_Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
"""A count beyond this is damage, and is left out like a field of the wrong type."""


class _CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: _Count = 0


class LineUsage(Struct, gc=False):
    type: str = ""
    input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_creation_input_tokens: _Count = 0
    cache_read_input_tokens: _Count = 0
    cache_creation: _CacheWrites | None = None
    iterations: "list[LineUsage] | None" = None

    @property
    def context(self) -> int:
        """The prompt's size. A reply made of several model calls reports their sum, so take the last."""
        calls = [call for call in self.iterations or () if call.type == "message"]
        last = calls[-1] if calls else self
        return last.input_tokens + last.cache_creation_input_tokens + last.cache_read_input_tokens

    def billed(self) -> "LineUsage":
        """The reply's usage, with the calls that its sum leaves out: an advisor's, a compaction's, a declined
        attempt.
        """
        calls = self.iterations or []
        if not any(call.type.endswith("message") and call.type != "advisor_message" for call in calls):
            calls = [*calls, self]
        counts = {name: max(getattr(self, name), sum(getattr(c, name) for c in calls)) for name in _COUNTS}
        return msgspec.structs.replace(self, **counts)


class ToolInput(Struct, gc=False):
    file_path: Any = None
    notebook_path: Any = None
    command: Any = None
    description: Any = None
    subject: Any = None
    skill: Any = None
    todos: Any = None
    status: Any = None
    task_id: Any = msgspec.field(default=None, name="taskId")


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: ToolInput | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: msgspec.Raw = msgspec.Raw()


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


class Attachment(Struct, rename="camel", gc=False):
    """A prompt that was typed in mid-turn, a hook's run, or something that Cockpit does not read."""

    type: str = ""
    command_mode: str = "prompt"
    prompt: str | list[Block] = ""
    origin: Origin | None = None
    is_meta: bool = False
    hook_event: str = "Stop"
    command: str = ""
    tool_use_id: str = msgspec.field(default="", name="toolUseID")


class _Annotation(Struct, gc=False):
    notes: str | None = None


class _Answers(Struct, gc=False):
    answers: dict[str, str | list[str]] = {}
    annotations: dict[str, _Annotation] | None = None


class ReplyLine(Struct, rename="camel", gc=False):
    """A row with only the fields that a reply needs. Most rows are replies, and each field slows their
    decoding.
    """

    is_sidechain: bool = False
    session_id: str = ""
    type: str = ""
    uuid: str = ""
    timestamp: str = ""
    request_id: str = ""
    message: Message | None = None
    api_block_index: int = 0
    request_session_id: str = ""
    is_api_error_message: bool = False

    @property
    def ts(self) -> float:
        return stamp_seconds(self.timestamp)


class _Progress(Attachment):
    """A hook's run, or what a subagent did. It may be the only record of the subagent's reply."""

    message: ReplyLine | None = None


class TranscriptLine(ReplyLine, rename="camel"):
    subtype: str = ""
    parent_uuid: str | msgspec.UnsetType | None = msgspec.UNSET
    logical_parent_uuid: str | None = None
    cwd: str = ""
    git_branch: str = ""
    team_name: str = ""
    agent_name: str = ""
    version: str = ""
    entrypoint: str = ""
    effort: str = ""
    requested_model: str = ""
    is_meta: bool = False
    is_compact_summary: bool = False
    row_source: str = ""
    prompt_source: str = ""
    origin: Origin | None = None
    compact_metadata: Compaction | None = None
    tool_use_result: msgspec.Raw = msgspec.Raw()
    attachment: Attachment | None = None
    data: _Progress | None = None
    hook_infos: tuple[Attachment, ...] = ()
    tool_use_id: str = msgspec.field(default="", name="toolUseID")
    custom_title: str = ""
    ai_title: str = ""

    @property
    def parent(self) -> str | None:
        """The row that it follows; "" at the root of the tree, and None if it does not say."""
        if self.is_compaction:
            return self.logical_parent_uuid
        return None if self.parent_uuid is msgspec.UNSET else self.parent_uuid or ""

    @property
    def content(self) -> str | list[Block]:
        if self.attachment and self.attachment.type == "queued_command":
            return self.attachment.prompt
        return self.message.content if self.message else ""

    @property
    def blocks(self) -> list[Block]:
        content = self.content
        return [] if isinstance(content, str) else content

    @property
    def text(self) -> str:
        content = self.content
        if isinstance(content, str):
            return content
        return "\n".join(block.text for block in content if block.type == "text")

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
        """A program runs the thread, and the row does not say that a person typed it."""
        return self.entrypoint.startswith(SDK) and not self._is_humans

    @property
    def _is_humans(self) -> bool:
        origin = self.origin or (self.attachment and self.attachment.origin)
        return bool(origin and origin.kind == "human")

    @property
    def is_attended(self) -> bool:
        """A prompt that came through the SDK counts as the user's time only if the row says so."""
        return self._is_humans or not (self.is_scripted or self.prompt_source == "sdk")

    def prompt(self) -> str:
        """What the user said, with a command as "/name arguments"; empty for rows that only look like it."""
        queued = self.attachment if self.attachment and self.attachment.type == "queued_command" else None
        is_typed = queued.command_mode == "prompt" and not queued.is_meta if queued else self.type == "user"
        if not is_typed or self.is_sidechain or self.is_meta or self.is_compact_summary:
            return ""
        origin = queued.origin if queued else self.origin
        blocks = self.blocks
        if (origin and origin.kind != "human") or (blocks and any(b.type == "tool_result" for b in blocks)):
            return ""
        text = self.text
        if text.lstrip().startswith("<command-") and (command := _COMMAND.search(text)):
            arguments = _ARGUMENTS.search(text)
            return f"/{command[1]} {arguments[1] if arguments else ''}".strip()
        if _NOT_TYPED.match(text) or (self.row_source and not (origin or queued or self.prompt_source)):
            return ""
        text = without_colours(_ASIDES.sub("", text) if "<" in text else text).strip()
        return text or ("[image]" if any(block.type == "image" for block in blocks) else "")

    def answers(self) -> list[tuple[str, str]]:
        """What the user chose or typed in a dialog, each after the question; a refusal has none."""
        found: list[tuple[str, str]] = []
        with contextlib.suppress(msgspec.MsgspecError, UnicodeDecodeError):
            for block in (block for block in self.blocks if block.is_error):
                if said := _REFUSAL.match(msgspec.json.decode(block.content, type=str)):
                    found.append(("", said[1]))
            chosen = msgspec.json.decode(self.tool_use_result, type=_Answers)
            for question, answer in chosen.answers.items():
                notes = (chosen.annotations or {}).get(question, _Annotation()).notes or ""
                found.append(
                    (question, f"{answer if isinstance(answer, str) else ', '.join(answer)}\n{notes}")
                )
        return [] if self.is_sidechain else [(q, answer.strip()) for q, answer in found if answer.strip()]

    @property
    def is_command(self) -> bool:
        return self.text.lstrip().startswith("<command-")


decode, decode_reply = lenient_decoder(TranscriptLine), lenient_decoder(ReplyLine)
