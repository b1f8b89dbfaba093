"""Writing transcripts and registry entries in Claude Code's format, for the demo and the tests."""

import json
import os
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cockpit.agents.claude.locate import encode_folder
from cockpit.base.files.atomic import write_bytes


class Transcript:
    def __init__(self, claude_folder: Path, cwd: Path, thread: str | None = None) -> None:
        self.id = thread or str(uuid.uuid4())
        self.cwd = cwd
        self.path = claude_folder / "projects" / encode_folder(cwd) / f"{self.id}.jsonl"
        self.registry_path = claude_folder / "sessions" / f"{self.id[:8]}.json"
        self.tokens = 20_000
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def row(self, kind: str, ts: float, **fields: Any) -> None:
        stamp = datetime.fromtimestamp(ts, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        row = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp, "sessionId": self.id}
        row |= {"cwd": str(self.cwd), "version": "2.1.358", "entrypoint": "cli"}
        with self.path.open("ab") as file:
            file.write(json.dumps(row | fields, separators=(",", ":")).encode() + b"\n")

    def prompt(self, ts: float, text: str) -> None:
        self.row("user", ts, origin={"kind": "human"}, message={"role": "user", "content": text})

    def reply(
        self,
        ts: float,
        content: str | dict[str, Any],
        tokens: int | None = None,
        model: str = "claude-opus-5-6",
    ) -> None:
        self.tokens = tokens or self.tokens
        block = {"type": "text", "text": content} if isinstance(content, str) else content
        usage = {"input_tokens": 10, "cache_creation_input_tokens": 990, "output_tokens": 400}
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "model": model,
            "content": [block],
            "stop_reason": "end_turn" if isinstance(content, str) else "tool_use",
            "usage": usage | {"cache_read_input_tokens": self.tokens - 1000},
        }
        self.row("assistant", ts, message=message)

    def call(self, ts: float, tool: str, given: dict[str, Any], *, failed: bool = False) -> str:
        """A tool call and its result. Returns the call's id."""
        call = self.ask(ts, tool, given)
        self.result(ts, call, failed=failed)
        return call

    def ask(self, ts: float, tool: str, given: dict[str, Any]) -> str:
        """A tool call that has not run yet. Returns its id."""
        call = f"toolu_{uuid.uuid4().hex}"
        self.reply(ts, {"type": "tool_use", "id": call, "name": tool, "input": given})
        return call

    def result(self, ts: float, call: str, text: str = "ok", *, failed: bool = False) -> None:
        result = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
        self.row("user", ts, message={"role": "user", "content": [result]})

    def compact(self, ts: float) -> None:
        self.row(
            "system", ts, subtype="compact_boundary", compactMetadata={"trigger": "auto", "postTokens": 9000}
        )
        self.tokens = 30_000

    def register(self, ts: float, status: str, **fields: Any) -> None:
        """Show as running. The entry borrows this process's id, so it dies with it."""
        entry = {"pid": os.getpid(), "sessionId": self.id, "cwd": str(self.cwd), "entrypoint": "cli"}
        entry |= {"status": status, "statusUpdatedAt": int(ts * 1000), "waitingFor": "permission prompt"}
        write_bytes(self.registry_path, json.dumps(entry | fields).encode(), durable=False)
