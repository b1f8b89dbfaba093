"""The latest tool calls in a transcript, with their whole input and what became of each."""

import contextlib
import itertools
import json
import os
from dataclasses import dataclass
from typing import Any

from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.jsonl import lines_backward

_LINES, _REPLIES = 600, 3


@dataclass(slots=True)
class Call:
    id: str
    tool: str = ""
    given: Any = None
    reply: str = ""
    """The id of the reply that made it."""
    ts: float = 0
    settled: float = 0
    """When it began to run or was refused; 0 while it waits."""
    refusal: str | None = None
    """What the model was told, if it did not run."""
    answers: Any = None
    """What the user chose, if it was a question."""


def _take(row: dict[str, Any], calls: dict[str, Call]) -> None:
    """Rows come last first, so a call's start is seen after its result, and the call itself after both."""
    ts = stamp_seconds(row.get("timestamp", ""))
    if row["type"] == "call-started":
        call = calls.setdefault(row["toolUseId"], Call(row["toolUseId"]))
        call.settled, call.refusal = ts, None
    blocks = row["message"]["content"] if row["type"] in ("user", "assistant") else []
    if isinstance(blocks, list):
        for block in reversed(blocks):
            if block["type"] == "tool_use":
                call = calls.pop(block["id"], Call(block["id"]))
                call.tool, call.given, call.reply, call.ts = (
                    block["name"],
                    block["input"],
                    row["message"].get("id"),
                    ts,
                )
                calls[call.id] = call
            elif block["type"] == "tool_result":
                call = calls.setdefault(block["tool_use_id"], Call(block["tool_use_id"]))
                call.settled, call.refusal = ts, str(block.get("content")) if block.get("is_error") else None
                result = row.get("toolUseResult")
                call.answers = result.get("answers") if isinstance(result, dict) else None


def recent_calls(transcript: str | os.PathLike[str]) -> list[Call]:
    """The tool calls of the last few replies, oldest first."""
    calls: dict[str, Call] = {}
    with contextlib.suppress(OSError), open(transcript, "rb") as file:
        for line in itertools.islice(lines_backward(file), _LINES):
            if b'"tool_' in line or b'"call-started"' in line:
                with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    _take(json.loads(line), calls)
                if len({call.reply for call in calls.values() if call.tool}) > _REPLIES:
                    break
    return [call for call in reversed(calls.values()) if call.tool]


def waiting_call(transcript: str | os.PathLike[str]) -> Call | None:
    """The first call of the last reply that has neither run nor been refused."""
    calls = recent_calls(transcript)
    return next((call for call in calls if call.reply == calls[-1].reply and not call.settled), None)


def alike(calls: list[Call], tool: str, given: dict[str, Any]) -> list[Call]:
    """The calls that a permission request may be about. A request has no call id, and its input may be
    tidied.
    """
    named = [call for call in calls if call.tool == tool and isinstance(call.given, dict)]
    same = [
        call for call in named if all(given.get(key, value) == value for key, value in call.given.items())
    ]
    return same or named
