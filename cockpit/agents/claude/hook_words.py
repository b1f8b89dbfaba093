"""What the quick hooks say to Claude Code and read of its transcript, with the standard library alone."""

import contextlib

from cockpit.agents.claude.tools import TODO_TOOL
from cockpit.base.files.json_text import parse_json

_TODO_CALL = f'"{TODO_TOOL}"'.encode()


def denial(reason: str) -> dict[str, object]:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def todo_subjects(path: str) -> set[str]:
    """The user's own logger may write to-do items with no `tool`; only the transcript tells them apart."""
    subjects: set[str] = set()
    with contextlib.suppress(OSError), open(path, "rb") as transcript:
        for line in (line for line in transcript if _TODO_CALL in line):
            with contextlib.suppress(ValueError, LookupError, AttributeError, TypeError):
                row = parse_json(line.decode(errors="replace"))
                blocks = row["message"]["content"] if row.get("type") == "assistant" else []
                subjects.update(b["input"].get("subject") for b in blocks if b.get("name") == TODO_TOOL)
    return subjects
