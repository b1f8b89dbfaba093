"""What the two ends of a rollout say."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.agents.codex.markers import codex_home, read_opening, users_words
from cockpit.agents.codex.rows import Payload, RolloutLine, decode, first_line
from cockpit.agents.transcript import Head, Tail, subject_of
from cockpit.base.files.jsonl import lines_backward, opened
from cockpit.base.files.phrases import shorten, without_colours

_TURNS = {"task_started": "open", "task_complete": "answered", "turn_aborted": "stopped"}
_FARTHEST = 3000
_MAY_ASK = re.compile(r"require_escalated|with_additional_permissions|request_user_input|request_permissions")


def _backward(path: Path) -> Iterator[RolloutLine]:
    with contextlib.suppress(OSError), opened(path) as file:
        yield from filter(None, map(decode, itertools.islice(lines_backward(file), _FARTHEST)))


def _note_call(tail: Tail, call: Payload) -> None:
    """Codex does not write that it waits for approval. It may, with any call that has no output yet."""
    leaves_sandbox = call.given.get("sandbox_permissions") not in (None, "use_default")
    # Newer models wrap their calls in one script, which is the input of the tool `exec`.
    script = call.input if call.name == "exec" else call.name
    tail.may_wait = leaves_sandbox or bool(_MAY_ASK.search(script))
    verb = "May be asking to run" if tail.may_wait else "Running"
    tail.doing = shorten(f"{verb} {call.shell_line[:400]}" if call.shell_line else f"Using {call.name}", 200)


def read_tail(path: Path) -> Tail:
    tail, is_past_last_step = Tail(), False
    for line in _backward(path):
        said = line.payload
        if said.type in _TURNS or said.answer or said.typed or line.type == "response_item":
            tail.last_active = max(tail.last_active, line.ts)
        if not tail.turn and said.type in _TURNS:
            tail.turn, tail.turn_at = _TURNS[said.type], line.ts
            tail.error = shorten(without_colours(said.error.message), 200) if said.error else ""
        if not is_past_last_step and (said.answer or said.typed or "_call" in said.type):
            is_past_last_step, tail.words = True, without_colours(said.answer).strip()
            if said.type.endswith("_call") and not tail.turn:
                _note_call(tail, said)
        if said.info and tail.tokens is None and said.info.model_context_window:
            last = said.info.last_token_usage
            tail.tokens, tail.window = last.total_tokens, said.info.model_context_window
            # After a compaction it writes an estimate, which no request was counted for.
            tail.compacted |= not last.input_tokens and last.total_tokens < tail.window
        tail.compacted |= line.type == "compacted" and tail.tokens is None
        if line.type in ("turn_context", "session_meta") and not tail.cwd:
            tail.cwd, tail.model = said.cwd, said.model or ""
        if tail.turn and tail.cwd and tail.tokens is not None:
            break
    # The oldest files mark no turns, and a very long turn's start is out of reach.
    if not tail.turn and is_past_last_step:
        tail.turn, tail.turn_at = "answered" if tail.words else "open", tail.last_active
    tail.compacted &= tail.tokens is not None
    return tail


def _given_name(thread: str) -> str:
    with contextlib.suppress(OSError), open(os.path.join(codex_home(), "session_index.jsonl"), "rb") as file:
        for line in (line for line in lines_backward(file) if thread.encode() in line):
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                return str(json.loads(line)["thread_name"])
    return ""


def read_head(path: Path) -> Head:
    first, prompt = first_line(path), ""
    if first is None:
        return Head()
    with contextlib.suppress(OSError), opened(path, 1 << 22) as file:
        lines = filter(None, map(decode, itertools.islice(file, 200)))
        prompt = next(filter(None, (line.payload.typed for line in lines)), "")
    meta, (command, launch) = first.payload, read_opening(prompt)
    title = _given_name(meta.id or "?") or subject_of(users_words(prompt)) or command or prompt
    return Head(meta.cwd, first.ts, shorten(title, 80), meta.is_scripted, launch)
