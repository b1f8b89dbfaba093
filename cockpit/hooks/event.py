"""One call from Claude Code, with the workspace it concerns."""

from __future__ import annotations

import json
import os

from cockpit.agents.claude.markers import started_by_script
from cockpit.base.files import state_file
from cockpit.base.workspace.root import (
    binding_path,
    find_root,
    is_thread_id,
    is_workspace,
    state_of,
    status_path,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class HookEvent:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(fields.get("cwd") or os.getcwd())
        """Where the thread began."""
        self.root = find_root(self.folder)
        self.name = str(fields.get("hook_event_name", ""))
        self.thread = str(fields["session_id"]).lower()
        self.state = state_of(self.root)
        self.binding_path = binding_path(self.state, self.thread)
        self.status_path = status_path(self.state, self.thread)
        self.scripted = started_by_script()

    @classmethod
    def read(cls, data: bytes) -> HookEvent | None:
        """None outside a workspace."""
        event = cls.anywhere(data)
        return event if event.in_workspace else None

    @classmethod
    def anywhere(cls, data: bytes) -> HookEvent:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
        if not isinstance(fields, dict) or not is_thread_id(fields.get("session_id")):
            raise ValueError("the input names no thread")
        return cls(fields)

    @property
    def in_workspace(self) -> bool:
        # Session folders that only the user's config names leave no mark on the root but its private state.
        return is_workspace(self.root) or os.path.isdir(os.path.join(self.state, "threads"))

    @property
    def typed(self) -> str | None:
        """The prompt, if a person sent it."""
        prompt = str(self.fields.get("prompt") or "").strip()
        return None if self.scripted or prompt.startswith("<task-notification>") else prompt

    @property
    def is_command(self) -> bool:
        """A prompt may also open with a path."""
        first = (self.typed or "").split()[:1]
        return bool(first) and first[0].rfind("/") == 0

    def inner(self, name: str) -> dict[str, Any]:
        value = self.fields.get(name)
        return value if isinstance(value, dict) else {}

    def note(self, **values: object) -> None:
        state_file.update(self.binding_path, lambda binding: binding.update(values))

    def note_window(self) -> None:
        size = self.inner("context_window").get("context_window_size")
        if (
            isinstance(size, int)
            and size > 0
            and state_file.load(self.binding_path).get("window_size") != size
        ):
            self.note(window_size=size)

    @property
    def cleared_path(self) -> str:
        """/clear starts a thread that does not name the one before it; only their process joins them."""
        pid = os.environ.get("CLAUDE_PID", "")
        return os.path.join(self.state, "status", f"cleared-{pid if pid.isdigit() else os.getppid()}.json")

    def inject(self, text: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}
