"""A conversation with tools as plain text, for back ends that take one prompt and print one answer.

The model writes a call as a line, and Cockpit carries it out. So `claude` runs with no tools at all.
"""

import json
import uuid
from itertools import takewhile
from typing import Any

from msgspec import Struct

from cockpit.agents.llm.answers import one_object
from cockpit.agents.llm.records import ModelError, ModelReply, Request, Results, ToolCall, Turn, malformed


class _Call(Struct):
    name: str
    arguments: dict[str, Any] = {}


_MARK = "TOOL {"
_HOW = """

# Tools

To call a tool, write a line like the next one, outside any code fence. Several lines make several calls.
TOOL {"name": "the_tool", "arguments": {"a_parameter": "text"}}
Then stop. The results come in the next message. These are the tools:
"""


def system_text(request: Request) -> str:
    listed = [
        f"- {tool.name} {json.dumps(dict(tool.parameters))}: {tool.description}" for tool in request.tools
    ]
    return request.system + (_HOW + "\n".join(listed) if listed else "")


def _turn_text(turn: Turn) -> str:
    if isinstance(turn, Results):
        return "\n\n".join(f"# Result of {call.name}\n\n{text}" for call, text in turn.given)
    if isinstance(turn, ModelReply):
        calls = ["TOOL " + json.dumps({"name": c.name, "arguments": c.arguments}) for c in turn.calls]
        return "\n".join(["# You wrote\n", turn.text, *calls])
    return f"# The user wrote\n\n{turn}"


def prompt_text(request: Request) -> str:
    """The request as one text. It opens with a heading, so that no CLI takes a leading `/` or `!` for a
    command.
    """
    return "\n\n".join(map(_turn_text, request.turns)) + "\n"


def _before_calls(lines: list[str]) -> str:
    return "\n".join(takewhile(lambda line: not line.startswith(_MARK), lines))


def visible(request: Request, text: str) -> str:
    """A reply that is still arriving, up to its first call or what may be the start of one."""
    if not request.tools:
        return text
    lines = text.split("\n")
    if _MARK.startswith(lines[-1]):
        lines.pop()
    return _before_calls(lines)


def read_reply(request: Request, text: str, model: str) -> ModelReply:
    """Words after a call are dropped, since a model that writes on is making up the call's result."""
    if not request.tools:
        return ModelReply(text, model)
    lines, calls = text.split("\n"), []
    for line in (line for line in lines if line.startswith(_MARK)):
        try:
            call = one_object(ModelReply(line, model), _Call)
        except ModelError:
            raise malformed(f"this is no tool call: {line}") from None
        calls.append(ToolCall(f"toolu_{uuid.uuid4().hex}", call.name, call.arguments))
    return ModelReply(_before_calls(lines).strip(), model, tuple(calls))
