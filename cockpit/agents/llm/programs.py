"""The back ends that are programs: `claude -p`, and any CLI that reads a prompt on standard input."""

import contextlib
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cockpit.agents.claude.markers import without_markers
from cockpit.agents.llm import script
from cockpit.agents.llm.ready_made import Restraint
from cockpit.agents.llm.records import Attempt, ModelError, ModelReply, cut_off, refused, stopped
from cockpit.base.files.json_text import parse_json
from cockpit.base.files.phrases import shorten, without_colours
from cockpit.base.system.process import UTF8_PIPES, run

# --safe-mode leaves out hooks, CLAUDE.md and plugins, and unlike --bare keeps a subscription's login.
_FLAGS = (
    *("-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--disable-slash-commands"),
    *("--output-format", "stream-json", "--verbose", "--include-partial-messages", "--tools", ""),
)
_KEY = "ANTHROPIC_API_KEY"
# ollama prints a model's thinking between these words unless it is given --hidethinking.
_THINKING = re.compile(r"\A\s*Thinking\.\.\.\n.*?\.\.\.done thinking\.", re.DOTALL)
_OUT_OF_QUOTA = re.compile(r"(?i)quota|(usage|rate)[ _-]limit|too many requests|resource.exhausted")
_SIGNED_OUT = re.compile(
    r"(?i)unauthori[sz]ed|unauthenticated|not (logged|signed) in|sign in again|api key not valid"
)
_GEMINI_SIGNED_OUT = 41
_SETTINGS = {
    # Otherwise an `@path` in quoted text makes claude read that file and send it, even with no tools.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # Its ten retries would use up the time in which the next model of the chain could answer.
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


def _empty_folder() -> "tempfile.TemporaryDirectory[str]":
    """A folder outside the workspace, where a program finds no project to load and is no thread of
    a session.
    """
    return tempfile.TemporaryDirectory(prefix="cockpit-call-", ignore_cleanup_errors=True)


class _Stream:
    """A reader of claude's stream-json."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._rest = self._text = ""
        self.stops: list[str] = []
        self.result: dict[str, Any] | None = None

    def hear(self, piece: str) -> None:
        *lines, self._rest = (self._rest + piece).split("\n")
        for line in lines:
            try:
                self._take(parse_json(line))
            except (ValueError, LookupError, TypeError, AttributeError):
                continue  # a wrapper's chatter; only the result row decides the outcome

    def _take(self, row: dict[str, Any]) -> None:
        attempt, event = self._attempt, row.get("event") or {}
        if row["type"] == "result":
            self.result = row
            if any(value for value in row["usage"].values() if isinstance(value, int)):
                attempt.spent.take(row["usage"])
        elif event.get("type") == "message_start":
            self._text = ""
            attempt.spent.take(event["message"]["usage"])
        elif event.get("type") == "message_delta":
            self.stops.append(event["delta"]["stop_reason"])
            attempt.spent.take(event["usage"])
            if self.stops[-1] == "max_tokens":
                # It would ask the model to go on, and report only the last part as the result.
                raise cut_off()
        elif event.get("type") == "content_block_delta" and "text" in event["delta"]:
            self._text += event["delta"]["text"]
            attempt.show(script.visible(attempt.request, self._text))


def call_claude(attempt: Attempt, program: Sequence[str], *, may_use_key: bool) -> ModelReply:
    """`claude -p` would bill an API key ahead of a subscription, so it gets one only if it has no login."""
    env = without_markers(os.environ) | _SETTINGS
    try:
        return _call_claude(attempt, program, {name: value for name, value in env.items() if name != _KEY})
    except ModelError as error:
        if not (may_use_key and env.get(_KEY) and "not logged in" in str(error).lower()):
            raise
    return _call_claude(attempt, program, env)


def _call_claude(attempt: Attempt, program: Sequence[str], env: dict[str, str]) -> ModelReply:
    stream, request = _Stream(attempt), attempt.request
    with _empty_folder() as folder:
        system = Path(folder, "system.md")
        system.write_bytes(script.system_text(request).encode(errors="replace"))
        argv = [*program, *_FLAGS, "--system-prompt-file", str(system), f"--model={attempt.model}"]
        prompt = script.prompt_text(request).encode(errors="replace")
        done = run(argv, attempt.limit, cwd=folder, env=env, stdin=prompt, heard=stream.hear)
    code, errors = done.code, done.last_words
    stream.hear("\n")
    if stream.result is None:
        raise ModelError("failed", f"claude ended with status {code} and no answer. {shorten(errors, 200)}")
    text, status = str(stream.result.get("result") or ""), stream.result.get("api_error_status")
    if stream.result.get("is_error") or code:
        if isinstance(status, int) and status >= 400:
            raise refused(status, text)
        kind = "auth" if re.search(r"/login|not logged in", text, re.IGNORECASE) else "failed"
        raise ModelError(kind, f"claude failed: {shorten(text or errors, 300)}")
    if stream.result.get("stop_reason", "end_turn") not in ("end_turn", "stop_sequence"):
        raise stopped(stream.result["stop_reason"])
    return script.read_reply(request, text, attempt.name)


def _failure(attempt: Attempt, code: int, errors: str, prompt: str) -> ModelError:
    """Codex repeats the prompt among its errors, and what is under review may well speak of quotas."""
    echoed = set(prompt.splitlines())
    cause = "\n".join(line for line in errors.splitlines() if line not in echoed)[-1000:]
    detail = f"it ended with status {code}: {shorten(cause[-300:], 300)}"
    if _OUT_OF_QUOTA.search(cause):
        return ModelError("rate-limit", f"its quota or rate limit is used up; try again later ({detail})")
    if _SIGNED_OUT.search(cause) or (code == _GEMINI_SIGNED_OUT and attempt.name.startswith("gemini")):
        return ModelError("auth", f"it is not signed in; start it once by hand and sign in ({detail})")
    return ModelError("failed", detail)


def call_command(attempt: Attempt, argv: list[str], restraint: Restraint | None = None) -> ModelReply:
    request, said = attempt.request, ""

    def hear(piece: str) -> None:
        nonlocal said
        said += piece
        attempt.show(script.visible(request, without_colours(said)))

    prompt = f"# Instructions\n\n{script.system_text(request)}\n\n{script.prompt_text(request)}"
    with _empty_folder() as folder, contextlib.ExitStack() as stack:
        env = without_markers(os.environ) | UTF8_PIPES
        if restraint:
            model = [f"--model={attempt.model}"] if attempt.model else []
            argv = [*stack.enter_context(restraint(argv, folder, env, attempt.limit)), *model]
        done = run(
            argv, attempt.limit, cwd=folder, env=env, stdin=prompt.encode(errors="replace"), heard=hear
        )
    if done.code:
        raise _failure(attempt, done.code, without_colours(done.errors).strip() or said, prompt)
    text = _THINKING.sub("", without_colours(said).replace("\r\n", "\n"))
    return script.read_reply(request, text.strip(), attempt.name)
