"""What the user and Claude said in a transcript, without tool calls and their output."""

from typing import ClassVar

from cockpit.agents.claude.rows import decode
from cockpit.agents.claude.scan import Scan
from cockpit.base.files.phrases import without_colours


class Spoken(Scan):
    KIND: ClassVar[str] = "spoken-1"

    lines: int = 0
    said: list[tuple[int, str, float, str]] = []  # noqa: RUF012  (msgspec copies empty defaults)

    def take(self, line: bytes) -> bool:
        row = decode(line)
        if row is not None:
            answer = row.type == "assistant" and not (row.is_sidechain or row.is_api_error_message)
            if text := without_colours(row.text).strip() if answer else row.prompt():
                self.said.append((self.lines + 1, "Claude" if answer else "You", row.ts, text))
        self.lines += line.endswith(b"\n")
        return row is not None
