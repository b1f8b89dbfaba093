"""The blocks of a Claude Code transcript, from its end."""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.blocks import ANSWER, CALL, LONGEST_OUTPUT, NOTE, TYPED, Block, clipped, from_folder
from cockpit.agents.claude.permissions import diff_lines
from cockpit.agents.claude.rows import TranscriptLine, decode
from cockpit.agents.claude.tools import DISPATCH_TOOLS, EDIT_TOOLS, QUESTION_TOOL, SHELL_TOOLS
from cockpit.agents.lenient import lenient_decoder
from cockpit.agents.reader import spoken
from cockpit.agents.transcript import USER
from cockpit.base.system.birth import birth_time

_NAME = "Claude"
_LONGEST_BRANCH = 1000
_LOGS = (b'{"type":"api-request', b'{"type":"file-history')
_VERBS = {
    **dict.fromkeys(SHELL_TOOLS, "Ran"),
    **dict.fromkeys(EDIT_TOOLS, "Edited"),
    **dict.fromkeys(DISPATCH_TOOLS, "Subagent"),
    "Write": "Wrote",
    "Read": "Read",
    "Grep": "Searched",
    "Glob": "Listed",
    "LS": "Listed",
    "WebFetch": "Fetched",
    "WebSearch": "Searched the web for",
    "TodoWrite": "To-do list",
    "TaskCreate": "To do",
    "TaskUpdate": "To-do item",
    "ExitPlanMode": "Planned",
    QUESTION_TOOL: "Asked",
}
_SUBJECTS = (
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "skill",
    "subject",
    "description",
    "path",
    "plan",
)
_REFUSALS = ("The user doesn't want to", "The user denied this")
"""These open what the model is told of a refusal, which is of no use to the user who refused."""
_TICKS = {"completed": "[x]", "in_progress": "[>]"}


class _Part(Struct):
    type: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    is_error: bool | None = None
    content: "str | list[_Part] | None" = None
    text: str = ""

    @property
    def output(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text or f"[{part.type}]" for part in self.content)
        return self.content or ""


class _ToolLine(Struct):
    """This holds the whole input and output of a row's tools, which `TranscriptLine` leaves out."""

    message: _Part


_decode_tools = lenient_decoder(_ToolLine)


def _tool_parts(line: bytes) -> list[_Part]:
    row = _decode_tools(line)
    return row.message.content if row and isinstance(row.message.content, list) else []


def _listed(given: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = given.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _subject(call: _Part) -> str:
    if call.name == QUESTION_TOOL:
        return "\n".join(str(one.get("question", "")) for one in _listed(call.input, "questions"))
    if call.name == "TodoWrite":
        todos = _listed(call.input, "todos")
        return f"{sum(todo.get('status') == 'completed' for todo in todos)} of {len(todos)} done"
    if call.name == "TaskUpdate":
        return f"{call.input.get('taskId')} {call.input.get('status', 'changed')}".replace("_", " ")
    named = next((str(call.input[key]) for key in _SUBJECTS if call.input.get(key)), "")
    return named or (json.dumps(call.input, ensure_ascii=False) if call.input else "")


def _call(call: _Part, result: _Part | None, row: TranscriptLine) -> Block:
    verb = _VERBS.get(call.name) or call.name.removeprefix("mcp__").replace("__", " ")
    subject = from_folder(clipped(_subject(call)), row.cwd)
    block = Block(CALL, call.id, row.ts, subject, verb, is_open=result is None)
    output = result.output if result else ""
    if result and result.is_error:
        output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
        if output.startswith(_REFUSALS):
            output = "You stopped it, or did not allow it."
        return replace(block, output=clipped(output), has_failed=True)
    if call.name in EDIT_TOOLS:
        given = {key: clipped(text) if _is_long(text) else text for key, text in call.input.items()}
        return replace(block, output=clipped("\n".join(diff_lines(given))), is_diff=True)
    if call.name == "TodoWrite":
        todos = _listed(call.input, "todos")
        output = "\n".join(
            f"{_TICKS.get(str(one.get('status')), '[ ]')} {one.get('content')}" for one in todos
        )
    return replace(block, output=clipped(output))


def _is_long(text: object) -> bool:
    """Comparing two long texts takes time that grows faster than they do."""
    return isinstance(text, str) and len(text) > LONGEST_OUTPUT


def _latest_output(transcript: Path, since: float) -> str:
    """A running command writes to a file that is not named after its call, so only a lone new one counts."""
    if sys.platform == "win32":
        user = "claude"
    else:
        user = f"claude-{os.getuid()}"
    temporary = os.environ.get("CLAUDE_CODE_TMPDIR") or tempfile.gettempdir()
    folder = Path(temporary, user, transcript.parent.name, transcript.stem, "tasks")
    with contextlib.suppress(OSError):
        files = [file for file in folder.glob("*.output") if file.is_file() and not file.is_symlink()]
        fresh = [file for file in files if (birth_time(str(file)) or file.stat().st_mtime) >= since - 0.05]
        if len(fresh) == 1:
            with fresh[0].open("rb") as output:
                output.seek(max(0, output.seek(0, os.SEEK_END) - LONGEST_OUTPUT // 4))
                return clipped(output.read(LONGEST_OUTPUT).decode("utf-8", "replace"))
    return ""


def _words(row: TranscriptLine, key: str) -> Iterator[Block]:
    if row.is_compaction:
        yield Block(NOTE, key, row.ts, "The context was compacted")
    elif row.is_api_error_message:
        yield Block(NOTE, key, row.ts, clipped(row.text), has_failed=True)
    elif row.type == "assistant":
        if text := spoken(row.text):
            yield Block(ANSWER, key, row.ts, text, _NAME)
    elif prompt := row.prompt():
        yield Block(TYPED, key, row.ts, prompt, USER)
    elif row.type == "user" and row.text.startswith("[Request interrupted"):
        yield Block(NOTE, key, row.ts, "Interrupted")


def _is_prompt(row: TranscriptLine) -> bool:
    return row.type == "user" and bool(row.prompt())


def _current_rows(lines: Iterator[bytes]) -> Iterator[tuple[bytes, TranscriptLine, bool]]:
    """This leaves out what the user went back on. The flag is set where no row has been read ahead."""
    rows = ((text, one) for text in lines if not text.startswith(_LOGS) and (one := decode(text)))
    ahead: list[tuple[bytes, TranscriptLine]] = []
    while pair := (ahead.pop(0) if ahead else next(rows, None)):
        line, row = pair
        if row.parent and not row.is_sidechain and _is_prompt(row):
            uuids = {earlier.uuid for _, earlier in ahead}
            while row.parent not in uuids and len(ahead) < _LONGEST_BRANCH and (more := next(rows, None)):
                ahead.append(more)
                uuids.add(more[1].uuid)
            passed = next((i for i, (_, earlier) in enumerate(ahead) if earlier.uuid == row.parent), 0)
            if any(_is_prompt(earlier) for _, earlier in ahead[:passed]):
                del ahead[:passed]
        yield line, row, not ahead


def blocks_backward(path: Path, lines: Iterator[bytes]) -> Iterator[Block | None]:
    results: dict[str, _Part] = {}
    for line, row, is_last_read in _current_rows(lines):
        if row.is_sidechain:
            continue
        key = row.uuid or f"{row.timestamp} {len(line)}"
        has_tools = any(block.type.startswith("tool_") for block in row.blocks)
        for part in reversed(_tool_parts(line) if has_tools else []):
            if part.type == "tool_result":
                results[part.tool_use_id] = part
            elif part.type == "tool_use":
                block = _call(part, results.pop(part.id, None), row)
                if block.is_open and part.name in SHELL_TOOLS:
                    block = replace(block, output=_latest_output(path, row.ts))
                yield block
        if has_tools and row.type == "user" and (answers := row.answers()):
            yield Block(TYPED, key, row.ts, "\n".join(answer for _, answer in answers), USER)
        yield from _words(row, key)
        if is_last_read and not results:
            yield None
