"""What the two ends of a transcript say, at a cost that does not grow with its size."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cockpit.agents.claude.rows import TranscriptLine, decode
from cockpit.agents.claude.tools import EDIT_TOOLS
from cockpit.agents.transcript import Head, Tail, subject_of
from cockpit.base.files.jsonl import lines_backward
from cockpit.base.files.phrases import shorten, without_colours

_SAMPLES = 30
_PAUSE = 300
_TOOL_TEXT = 300
_LONGEST_BRANCH = 2000
_CONVERSATION = ("user", "assistant", "system")


class FirstReply(Struct, frozen=True):
    id: str
    ts: float
    tokens: int
    prompt: str


def rows_backward(path: Path) -> Iterator[TranscriptLine]:
    try:
        with path.open("rb") as file:
            yield from filter(None, map(decode, lines_backward(file)))
    except OSError:
        return


def _turn(row: TranscriptLine) -> str:
    if row.type == "assistant" and row.message:
        calls = row.message.stop_reason == "tool_use" or any(b.type == "tool_use" for b in row.blocks)
        return "open" if calls or not row.text else "answered"
    if row.type == "user":
        if row.text.startswith("[Request interrupted"):
            return "stopped"
        if any(block.type == "tool_result" for block in row.blocks) or (row.prompt() and not row.is_command):
            return "open"
    return ""


def _doing(row: TranscriptLine) -> str:
    call = next((block for block in reversed(row.blocks) if block.type == "tool_use"), None)
    if call is None or call.input is None:
        return ""
    given = call.input
    if path := given.file_path or given.notebook_path:
        name = str(path).replace("\\", "/").rpartition("/")[2]
        return f"{'Editing' if call.name in EDIT_TOOLS else 'Reading'} {name}"
    if given.command:
        return shorten(f"Running {str(given.command)[:400]}", 200)
    return shorten(f"{call.name}: {given.description}" if given.description else f"Using {call.name}", 200)


def _current_branch(rows: Iterator[TranscriptLine]) -> Iterator[TranscriptLine]:
    """The rows without those that the last prompt went back on. Only a prompt can have gone back."""
    while row := next(rows, None):
        yield row
        if row.parent and row.type == "user" and row.prompt():
            passed = []
            for earlier in itertools.islice(rows, _LONGEST_BRANCH):
                passed.append(earlier)
                if earlier.uuid == row.parent:
                    del passed[:-1]
                    break
            rows = itertools.chain(passed, rows)


def read_tail(path: Path) -> Tail:
    tail = Tail()
    for row in _current_branch(rows_backward(path)):
        if row.type not in _CONVERSATION:
            continue
        tail.last_active = max(tail.last_active, row.ts)
        tail.version = tail.version or row.version
        if row.is_sidechain:
            continue
        tail.cwd, tail.branch = tail.cwd or row.cwd, tail.branch or row.git_branch
        if not tail.turn:
            tail.turn, tail.turn_at = _turn(row), row.ts
            if row.is_api_error_message:
                tail.error = shorten(without_colours(row.text), 200)
        if row.is_compaction and not tail.compacted:
            tail.compacted = True
            tail.turn = tail.turn or "stopped"
            tail.tokens = row.compact_metadata.post_tokens if row.compact_metadata else None
        elif row.context and row.message:
            if not tail.compacted:
                tail.tokens = row.context
            suffix = "[1m]" if row.requested_model.lower().endswith("[1m]") else ""
            tail.words, tail.doing = without_colours(row.text).strip(), _doing(row)
            tail.model, tail.effort = row.message.model + suffix, row.effort
            break
    return tail


def token_rate(path: Path) -> float | None:
    """Tokens gained for each second of recent work, with long pauses left out."""
    samples: list[tuple[float, int]] = []
    for row in itertools.islice(rows_backward(path), 300):
        if row.is_compaction or len(samples) == _SAMPLES:
            break
        if row.context and (not samples or samples[-1][1] != row.context):
            samples.append((row.ts, row.context))
    spent = sum(min(max(later[0] - earlier[0], 0), _PAUSE) for later, earlier in itertools.pairwise(samples))
    gained = samples[0][1] - samples[-1][1] if samples else 0
    return gained / spent if len(samples) > 2 and spent >= 60 and gained > 0 else None


def first_folder(path: str) -> str:
    """Where the thread began."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return next((row.cwd for row in map(decode, itertools.islice(file, 200)) if row and row.cwd), "")
    return ""


def read_head(path: Path) -> Head:
    """Where and when the thread began, and its title: the user's, Claude's, or else its first prompt."""
    first: TranscriptLine | None = None
    prompt = ""
    titles: list[TranscriptLine] = []
    try:
        with path.open("rb") as file:
            for row in filter(None, map(decode, itertools.islice(file, 200))):
                titles.append(row)
                if row.cwd and not row.is_sidechain:
                    first = first or row
                    if not row.is_command and (prompt := row.prompt()):
                        break
                    if row.type == "assistant":
                        prompt = next(filter(None, map(TranscriptLine.prompt, reversed(titles))), "")
                        break
    except OSError:
        return Head()
    if first is None:
        return Head()
    titles = [*itertools.islice(rows_backward(path), 40), *reversed(titles)]
    is_scripted = first.is_scripted and all(row.is_scripted for row in titles if row.prompt())
    names = [row.custom_title for row in titles] + [row.ai_title for row in titles] + [subject_of(prompt)]
    return Head(first.cwd, first.ts, shorten(next(filter(None, names), ""), 80), is_scripted)


def first_reply(path: Path) -> FirstReply | None:
    """The thread's first reply, or None if the thread began with a summary or a script."""
    typed = ""
    with contextlib.suppress(OSError), path.open("rb") as file:
        for row in filter(None, map(decode, itertools.islice(file, 200))):
            typed += row.text if row.type == "user" else ""
            if row.is_compaction or row.is_compact_summary or row.is_scripted:
                break
            if row.context and row.message:
                return FirstReply(row.message.id, row.ts, row.context, typed)
    return None


def tool_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each tool call and result in a few words, with its line. The index holds no tool's output."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            row = decode(line)
            if row and not row.is_sidechain and any(block.type.startswith("tool_") for block in row.blocks):
                yield from ((number, text) for text in _tool_texts(line))


def _tool_texts(line: bytes) -> Iterator[str]:
    try:
        for block in json.loads(line.decode("utf-8-sig", "replace"))["message"]["content"]:
            if block.get("type") == "tool_use":
                given = json.dumps(block.get("input"), ensure_ascii=False)
                yield f"[tool {block.get('name')}] {shorten(given, _TOOL_TEXT)}"
            elif block.get("type") == "tool_result":
                got = block.get("content") or ""
                text = got if isinstance(got, str) else " ".join(part.get("text", "") for part in got)
                yield f"[{'error' if block.get('is_error') else 'result'}] {shorten(text, _TOOL_TEXT)}"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield "[a tool call that cannot be read]"
