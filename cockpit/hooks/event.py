"""One call from Claude Code, with the workspace it concerns."""

from __future__ import annotations

import json
import os
from typing import Any, Unpack

from cockpit.agents.claude.markers import started_by_script
from cockpit.base.workspace.root import (
    is_thread_id,
    is_workspace,
    state_of,
)
from cockpit.core.sessions.binding_file import (
    StoredBinding,
    binding_path,
    bindings_folder,
    load_binding,
    update_binding,
)
from cockpit.core.sessions.variables import root_for_thread


class HookEvent:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(fields.get("cwd") or os.getcwd())
        """Where the thread began."""
        self.name = str(fields.get("hook_event_name", ""))
        self.thread = str(fields["session_id"]).lower()
        self.root = root_for_thread(self.folder, self.thread)
        self.state = state_of(self.root)
        self.scripted = started_by_script()

    @classmethod
    def read(cls, data: bytes) -> HookEvent | None:
        """The event that a hook was given, or None outside a workspace."""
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
        return is_workspace(self.root) or os.path.isdir(bindings_folder(self.state))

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

    def binding(self) -> StoredBinding:
        return load_binding(binding_path(self.state, self.thread))

    def set_binding(self, **values: Unpack[StoredBinding]) -> None:
        update_binding(binding_path(self.state, self.thread), values)

    def record_window(self) -> None:
        size = self.inner("context_window").get("context_window_size")
        if isinstance(size, int) and size > 0 and self.binding().get("window_size") != size:
            self.set_binding(window_size=size)

    def inject(self, text: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}
