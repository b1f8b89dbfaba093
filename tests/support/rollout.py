"""A Codex rollout, in either dialect."""

import json
import time
import uuid
from datetime import UTC, datetime


def ordered_id(ts):
    """Of version 7, as Codex makes them."""
    return str(uuid.UUID(f"{int(ts * 1000):012x}7{uuid.uuid4().hex[:19]}"))


class Rollout:
    def __init__(self, project, *, legacy=False, ts=None, **meta):
        self.legacy, self.ts, self.total, self.lines = legacy, ts or time.time() - 600, 0, 0
        self.id, self.cwd = ordered_id(self.ts), str(project.root)
        self.path = project.home / f".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        mode = {} if legacy else {"history_mode": "paginated"}
        self.line("session_meta", **{"id": self.id, "cwd": self.cwd, "source": "cli"} | mode | meta)

    def line(self, kind, /, **payload):
        self.ts, self.lines = self.ts + 1, self.lines + 1
        stamp = datetime.fromtimestamp(self.ts, UTC).isoformat()
        line = {"timestamp": stamp, "ordinal": self.lines - 1, "type": kind, "payload": payload}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")

    def event(self, kind, **more):
        self.line("event_msg", type=kind, **more)

    def words(self, legacy, paginated, text):
        item = {"type": paginated, "id": uuid.uuid4().hex, "content": [{"type": "text", "text": text}]}
        self.event(legacy, message=text) if self.legacy else self.event("item_completed", item=item)

    def count(self, tokens):
        self.total += tokens
        last, total = (
            {"input_tokens": n, "cached_input_tokens": n // 2, "output_tokens": n // 100, "total_tokens": n}
            for n in (tokens, self.total)
        )
        if not self.legacy:
            self.line("token_usage_record", response_id=uuid.uuid4().hex, usage=last)
        info = {"last_token_usage": last, "total_token_usage": total, "model_context_window": 258_400}
        # A change of the rate limits repeats it.
        for repeated in (info, info, None):
            self.event("token_count", info=repeated)

    def turn(self, prompt, answer="Done.", tokens=1000, edit=None, turn=None):
        turn = turn or ordered_id(self.ts)
        self.event("task_started", turn_id=turn)
        self.line("turn_context", cwd=self.cwd, model="gpt-6")
        self.line("response_item", type="message", role="user", content=[{"text": f"<injected>{prompt}"}])
        self.words("user_message", "UserMessage", prompt)
        if edit and self.legacy:
            patch = f"*** Begin Patch\n*** Update File: {edit}\n"
            self.line("response_item", type="custom_tool_call", name="apply_patch", call_id=turn, input=patch)
        elif edit:
            changes = {f"{self.cwd}/{edit}": {"type": "update"}}
            self.event(
                "item_completed", item={"type": "FileChange", "changes": changes, "status": "completed"}
            )
        self.words("agent_message", "AgentMessage", answer)
        self.count(tokens)
        self.event("task_complete", turn_id=turn)
        return turn
