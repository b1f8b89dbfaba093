"""A transcript cleaned to what the user and the assistant said."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from cockpit.agents.claude.rows import TranscriptLine, decode
from cockpit.agents.claude.scan import Scan
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import shorten, without_colours

USER, ASSISTANT = "user", "assistant"
_INJECTED = re.compile(r"<(cairn_context|calibration_profile|system-reminder)\b.*?(?:</\1>|\Z)", re.DOTALL)
_LINK_DEFINITION = re.compile(r"^ {0,3}\[cm\]:.*\n?", re.MULTILINE)
_CORRECTION = re.compile(
    r"^\W*(?:no|nope|wait|stop|wrong|actually|instead)\b"
    r"|\b(?:don't|do not|never|stop \w+ing|not what i|that's (?:wrong|not)|that is (?:wrong|not)|instead of"
    r"|i (?:already )?(?:said|told you|asked|meant)|you (?:should|shouldn't|forgot|missed|didn't|keep|were)"
    r"|why did you|incorrect|undo that|revert that)\b",
    re.IGNORECASE,
)
_TOOL_TEXT = 300


@dataclass(frozen=True, slots=True)
class Turn:
    """A prompt, or all that the assistant said in answer to one."""

    number: int
    who: str
    ts: float
    text: str

    @property
    def is_correction(self) -> bool:
        return self.who == USER and self.number > 1 and bool(_CORRECTION.search(self.text.replace("’", "'")))


def _said(row: TranscriptLine) -> tuple[str, str]:
    answer = row.type == "assistant" and not (row.is_sidechain or row.is_api_error_message)
    text = without_colours(row.text) if answer else "" if row.is_command else row.prompt()
    return ASSISTANT if answer else USER, _LINK_DEFINITION.sub("", _INJECTED.sub("", text)).strip()


def _tool_lines(row: TranscriptLine, line: bytes) -> Iterator[str]:
    if row.is_sidechain or not any(block.type.startswith("tool_") for block in row.blocks):
        return
    try:
        blocks: list[dict[str, Any]] = json.loads(line.decode("utf-8-sig", "replace"))["message"]["content"]
        for block in blocks:
            if block.get("type") == "tool_use":
                given = json.dumps(block.get("input"), ensure_ascii=False)
                yield f"[tool {block.get('name')}] {shorten(given, _TOOL_TEXT)}"
            elif block.get("type") == "tool_result":
                got = block.get("content") or ""
                text = got if isinstance(got, str) else " ".join(part.get("text", "") for part in got)
                yield f"[{'error' if block.get('is_error') else 'result'}] {shorten(text, _TOOL_TEXT)}"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield "[a tool call that cannot be read]"


def read_turns(path: Path, *, tools: bool = False) -> list[Turn]:
    """Numbered from 1, the same with or without tools."""
    turns: list[Turn] = []
    answers: list[list[str]] = []
    waiting: list[str] = []
    try:
        with path.open("rb") as file:
            for line in file:
                if (row := decode(line)) is None:
                    continue
                who, text = _said(row)
                if text and (who == USER or not turns or turns[-1].who == USER):
                    turns.append(Turn(len(turns) + 1, who, row.ts, ""))
                    answers.append(waiting if who == ASSISTANT else [])
                    waiting = []
                elif text:
                    turns[-1] = replace(turns[-1], ts=row.ts)
                if text:
                    answers[-1].append(text)
                if tools:
                    answering = bool(turns) and turns[-1].who == ASSISTANT
                    (answers[-1] if answering else waiting).extend(_tool_lines(row, line))
    except OSError as error:
        raise FileError(path, error) from error
    return [replace(turn, text="\n".join(parts)) for turn, parts in zip(turns, answers, strict=True)]


def as_text(turns: list[Turn]) -> str:
    return "\n\n".join(f"[{turn.number}] {turn.who.upper()}:\n{turn.text}" for turn in turns)


class TalkSize(Scan):
    """How much was said, counted as `read_turns` would, but reading each byte only once."""

    KIND: ClassVar[str] = "turns-1"

    turns: int = 0
    characters: int = 0
    last: str = ""

    def take(self, line: bytes) -> bool:
        row = decode(line)
        who, text = _said(row) if row else ("", "")
        if text:
            self.turns += who == USER or self.last != ASSISTANT
            self.characters, self.last = self.characters + len(text), who
        return row is not None
