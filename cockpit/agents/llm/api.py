"""The back end for those who have a key. Importing the SDK takes seconds, so only a call imports this."""

import asyncio
import contextlib
import os
from typing import Any

import anthropic
import msgspec

from cockpit.agents.llm.records import (
    Attempt,
    ModelError,
    ModelReply,
    ModelTool,
    Results,
    ToolCall,
    Turn,
    malformed,
    refused,
    stopped,
)
from cockpit.base.files.phrases import shorten
from cockpit.base.system.process import Unfinished

_LONGEST_REPLY = 32_000
"""Thinking counts towards it."""


def _sendable(text: str) -> str:
    """A stray byte of a user's file is held as a lone surrogate, which UTF-8 cannot carry."""
    return text.encode(errors="replace").decode()


def _message(turn: Turn, name: str) -> dict[str, Any]:
    if isinstance(turn, str):
        return {"role": "user", "content": _sendable(turn)}
    if isinstance(turn, Results):
        given = [{"type": "tool_result", "tool_use_id": c.id, "content": _sendable(t)} for c, t in turn.given]
        return {"role": "user", "content": given}
    if turn.blocks and turn.model == name:
        return {"role": "assistant", "content": list(turn.blocks)}
    said = [{"type": "text", "text": turn.text}] if turn.text.strip() else []
    calls = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in turn.calls]
    return {"role": "assistant", "content": [*said, *calls]}


def _tool(tool: ModelTool) -> dict[str, Any]:
    properties = {name: {"type": "string", "description": text} for name, text in tool.parameters.items()}
    schema = {"type": "object", "properties": properties}
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def _schema(shape: type) -> dict[str, Any]:
    """The API wants the outermost object written out, and only the keywords that it knows."""
    _, records = msgspec.json.schema_components([shape])
    return anthropic.transform_schema(records.pop(shape.__name__) | {"$defs": records})


async def _stream(attempt: Attempt) -> ModelReply:
    request, text = attempt.request, ""
    body: dict[str, Any] = {
        "model": attempt.model,
        "max_tokens": _LONGEST_REPLY,
        "system": _sendable(request.system),
        "messages": [_message(turn, attempt.name) for turn in request.turns],
    }
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
    if request.shape:
        body["output_config"] = {"format": {"type": "json_schema", "schema": _schema(request.shape)}}
    client = anthropic.AsyncAnthropic(api_key=os.environ["ANTHROPIC_API_KEY"])
    async with client, client.messages.stream(**body) as stream:
        async for event in stream:
            if event.type == "text":
                text += event.text
                attempt.show(text)
            elif event.type == "message_start":
                attempt.spent.take(event.message.usage.to_dict())
            elif event.type == "message_delta":
                attempt.spent.take(event.usage.to_dict())
        message = await stream.get_final_message()
    if message.stop_reason not in ("end_turn", "stop_sequence", "tool_use"):
        raise stopped(message.stop_reason)
    calls = [ToolCall(b.id, b.name, dict(b.input)) for b in message.content if b.type == "tool_use"]
    blocks = [b.to_dict(exclude_none=True) for b in message.content if b.type != "text" or b.text.strip()]
    return ModelReply(text, attempt.name, tuple(calls), tuple(blocks))


async def _within_limit(attempt: Attempt) -> ModelReply:
    """The async client, because only it can be stopped while the server is silent."""
    task = asyncio.create_task(_stream(attempt))
    try:
        while not task.done():
            attempt.limit.check()
            await asyncio.wait([task], timeout=0.05)
        return task.result()
    finally:
        task.cancel()
        with contextlib.suppress(Exception, asyncio.CancelledError):
            await task


def _detail(error: anthropic.APIStatusError) -> str:
    inner = error.body.get("error") if isinstance(error.body, dict) else None
    return str(inner.get("message") or inner) if isinstance(inner, dict) else error.message


def call_api(attempt: Attempt) -> ModelReply:
    try:
        return asyncio.run(_within_limit(attempt))
    except Unfinished:
        raise
    except anthropic.APIStatusError as error:
        if error.status_code == 200:
            raise ModelError("failed", f"the reply broke off: {shorten(_detail(error), 200)}") from error
        raise refused(error.status_code, _detail(error)) from error
    except anthropic.APIConnectionError as error:
        raise ModelError("failed", f"the API could not be reached: {error.__cause__ or error}") from error
    except Exception as error:
        # On a damaged stream the SDK raises whatever its parser or transport happens to.
        raise malformed(str(error) or "it was not a stream of messages") from error
