"""The lines of a rollout, which is Codex's transcript. Its two dialects are told apart only here."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from cockpit.agents.lenient import lenient_decoder
from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.jsonl import opened

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


class Counts(Struct, frozen=True):
    input_tokens: int = 0
    """The input tokens, cached ones included."""
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0


class _Info(Struct):
    total_token_usage: Counts = Counts()
    last_token_usage: Counts = Counts()
    model_context_window: int | None = None


class _Part(Struct):
    text: str = ""


class _Change(Struct):
    move_path: str | None = None


class _Failure(Struct):
    message: str = ""


class Payload(Struct):
    """The fields that Cockpit reads, of every kind of line and of the items inside them."""

    type: str = ""
    id: str | None = None
    cwd: str = ""
    session_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None
    history_mode: str = ""
    forked_from_id: str | None = None
    subagent_history_start_ordinal: int | None = None
    turn_id: str | None = None
    model: str | None = None
    item: "Payload | None" = None
    started_at_ms: int | None = None
    message: str = ""
    content: list[_Part] | None = None
    call_id: str = ""
    name: str = ""
    arguments: Any = None
    input: str = ""
    command: list[str] = []
    changes: dict[str, _Change] = {}
    success: bool = True
    status: Any = None
    tool: str = ""
    kind: str = ""
    prompt: str | None = None
    response_id: str = ""
    usage: Counts | None = None
    info: _Info | None = None
    error: _Failure | None = None
    num_turns: int = 0

    @property
    def parent(self) -> str | None:
        """The thread that started this subagent, if that is known. Only a file's first line says."""
        if not (isinstance(self.source, dict) and self.source.keys() & {"subagent", "internal"}):
            return None
        found = re.search(r'"parent_thread_id": "([^"]+)"', json.dumps(self.source))
        if self.session_id not in (None, self.id):
            return self.session_id
        return found[1] if found else self.parent_thread_id

    @property
    def is_scripted(self) -> bool:
        return self.source in ("exec", "mcp") or (
            isinstance(self.source, dict) and "custom" not in self.source
        )

    @property
    def starts_subagent(self) -> bool:
        return "spawn_agent" in (self.tool, self.name) or (self.type, self.kind) == (
            "SubAgentActivity",
            "started",
        )

    def words(self, legacy: str, paginated: str) -> str:
        if self.item and self.item.type == paginated:
            return "\n".join(part.text for part in self.item.content or () if part.text)
        return self.message if self.type == legacy else ""

    @property
    def typed(self) -> str:
        """The `response_item` that repeats it also holds what Codex adds, so that one is never read."""
        return self.words("user_message", "UserMessage")

    @property
    def answer(self) -> str:
        return self.words("agent_message", "AgentMessage")

    @property
    def given(self) -> dict[str, Any]:
        """A function call's arguments."""
        try:
            found = json.loads(self.arguments) if self.type == "function_call" else {}
        except (ValueError, TypeError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}

    @property
    def shell_line(self) -> str:
        given = self.given
        words = self.item.command if self.item else given.get("cmd") or given.get("command") or ""
        if not isinstance(words, list):
            return str(words)
        return " ".join(map(str, words[2:] if words[1:2] in (["-lc"], ["-c"]) else words))

    @property
    def changed(self) -> list[str]:
        """The files that an applied patch changed."""
        patch = self.item or self
        applied = patch.success and patch.status in (None, "completed")
        paths = (path for old, change in patch.changes.items() for path in (old, change.move_path))
        return [path for path in paths if path and applied]

    @property
    def patched(self) -> list[str]:
        """The files that a patch was asked to change. The oldest rollouts say no more."""
        return _PATCHED.findall(self.input if self.name == "apply_patch" else self.shell_line)


class RolloutLine(Struct):
    timestamp: str = ""
    ordinal: int | None = None
    type: str = ""
    payload: Payload = msgspec.field(default_factory=Payload)

    @property
    def ts(self) -> float:
        return stamp_seconds(self.timestamp)


decode = lenient_decoder(RolloutLine)


def first_line(path: str | Path) -> RolloutLine | None:
    """A rollout's first line, which says whose file it is. Later lines of its kind may be a parent's."""
    try:
        with opened(path, 1 << 20) as file:
            line = decode(file.readline(1 << 20))
    except OSError:
        return None
    return line if line and line.type == "session_meta" else None
