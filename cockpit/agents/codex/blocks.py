"""The blocks of a Codex rollout, from its end."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.blocks import ANSWER, CALL, NOTE, TYPED, Block, clipped
from cockpit.agents.codex.markers import read_opening, users_words
from cockpit.agents.codex.output import running_outputs
from cockpit.agents.codex.rows import Payload, RolloutLine, decode
from cockpit.agents.lenient import lenient_decoder
from cockpit.agents.reader import spoken
from cockpit.agents.transcript import USER

_NAME = "Codex"
_CALLS = ("function_call", "custom_tool_call")
_DEEDS = ("CommandExecution", "FileChange", "patch_apply_end")
_EXIT = re.compile(r'(?:Process exited with code|Exit code:|"exit_code":) ?(-?\d+)')
_LOOKS = {"read": "Read", "search": "Searched", "list_files": "Listed"}
_SIGNS = {"add": "+", "delete": "-"}


class _Change(Struct):
    type: str = ""
    unified_diff: str = ""
    content: str = ""


class _Parsed(Struct):
    type: str = ""


class _Outcome(Struct):
    """These are the bulky fields of a payload, which the index does without."""

    item: "_Outcome | None" = None
    output: Any = None
    aggregated_output: str | None = None
    stderr: str | None = None
    exit_code: int | None = None
    changes: dict[str, _Change] = {}
    parsed_cmd: list[_Parsed] = []


class _OutcomeLine(Struct):
    payload: _Outcome = msgspec.field(default_factory=_Outcome)


_decode_outcome = lenient_decoder(_OutcomeLine)


def _outcome(line: bytes) -> _Outcome:
    payload = (_decode_outcome(line) or _OutcomeLine()).payload
    return payload.item or payload


def _as_text(output: Any) -> str:
    if isinstance(output, list):
        return "\n".join(str(part.get("text", "")) for part in output if isinstance(part, dict))
    return output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)


def _diff(changes: dict[str, _Change]) -> Iterator[str]:
    for path, change in changes.items():
        yield f"@@ {path}"
        if change.type in _SIGNS:
            yield from (_SIGNS[change.type] + line for line in change.content.splitlines())
        else:
            yield change.unified_diff.rstrip("\n")


def _deed(said: Payload, outcome: _Outcome, key: str, ts: float) -> Block:
    """A command or a patch has ended, and Codex wrote an item for it."""
    item = said.item or said
    has_failed = bool(outcome.exit_code) or not item.success or item.status in ("failed", "declined")
    if item.type == "CommandExecution":
        kinds = [part.type for part in outcome.parsed_cmd]
        verb = _LOOKS[kinds[0]] if kinds and set(kinds) <= _LOOKS.keys() else "Ran"
        output = clipped(outcome.aggregated_output or "")
        return Block(CALL, key, ts, clipped(said.shell_line), verb, output, has_failed=has_failed)
    names = ", ".join(re.split(r"[/\\]", path)[-1] for path in outcome.changes)
    if has_failed:
        return Block(CALL, key, ts, names, "Edited", clipped(outcome.stderr or ""), has_failed=True)
    return Block(CALL, key, ts, names, "Edited", clipped("\n".join(_diff(outcome.changes))), is_diff=True)


def _call(said: Payload, output: str | None, ts: float) -> Block:
    """A call that has no item is still open, or is in the older dialect."""
    head, marker, printed = (output or "").partition("Output:\n")
    code = _EXIT.search(head)
    block = Block(
        CALL, said.call_id, ts, clipped(said.shell_line), "Ran", clipped(printed if marker else head)
    )
    block = replace(block, has_failed=bool(code and int(code[1])), is_open=output is None)
    if said.name == "apply_patch":
        block = replace(block, text=", ".join(said.patched), label="Edited")
        return block if block.has_failed else replace(block, output=clipped(said.input), is_diff=True)
    if said.shell_line:
        return block
    return replace(block, text=clipped(said.input or _as_text(said.arguments or "")), label=said.name)


def _words(line: RolloutLine, key: str) -> Block | None:
    said = line.payload
    if said.typed:
        words = users_words(said.typed) or read_opening(said.typed)[0] or said.typed
        return Block(TYPED, key, line.ts, words.strip(), USER)
    if text := spoken(said.answer):
        return Block(ANSWER, key, line.ts, text, _NAME)
    if line.type == "compacted":
        return Block(NOTE, key, line.ts, "The context was compacted")
    if said.type == "turn_aborted":
        return Block(NOTE, key, line.ts, "Interrupted")
    if said.type == "thread_rolled_back":
        return Block(NOTE, key, line.ts, "You went back to an earlier turn")
    if said.type == "task_complete" and said.error:
        return Block(NOTE, key, line.ts, clipped(said.error.message), has_failed=True)
    return None


def _with_latest_output(block: Block, said: Payload, thread: str) -> Block:
    """The commands that a script runs have ids of their own, so it is shown the output of all."""
    is_script = said.name == "exec"
    if not (block.is_open and (said.shell_line or is_script)):
        return block
    outputs = running_outputs(thread)
    latest = "\n".join(outputs.values()) if is_script else outputs.get(block.id, "")
    return replace(block, output=clipped(latest))


def blocks_backward(thread: str, lines: Iterator[bytes]) -> Iterator[Block | None]:
    outputs: dict[str, str] = {}
    told: set[str] = set()
    """These calls have been given already, as the items that they led to."""
    for text in lines:
        if (line := decode(text)) is None:
            continue
        said = line.payload
        item = said.item or said
        key = said.call_id or item.id or f"{line.timestamp} {len(text)}"
        if said.type.endswith("_call_output"):
            outputs[key] = _as_text(_outcome(text).output or "")
        elif item.type in _DEEDS and said.type != "item_started":
            # Newer models run their tools from within a script, whose call ends after their items.
            told.update(outputs if len(outputs) == 1 else (), [key])
            yield _deed(said, _outcome(text), key, line.ts)
        elif said.type in _CALLS:
            output = outputs.pop(key, None)
            if key not in told:
                yield _with_latest_output(_call(said, output, line.ts), said, thread)
        elif block := _words(line, key):
            yield block
        if not outputs:
            yield None
