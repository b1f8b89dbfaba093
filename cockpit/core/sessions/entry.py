"""The text of a bank entry, before it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cockpit.base.files import markdown
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import split_lines
from cockpit.core.sessions.entry_parts import (
    FILES,
    OTHER,
    next_part,
    part_text,
    parts_of,
    unfenced,
)


def _summary(lines: Sequence[str]) -> str:
    """The first line that is more than a label. A title counts only where no sentence follows it."""
    parts = parts_of(lines)
    bare = {part.start: part for part in parts if not part.inline}
    first_part = next((part.start for part in parts if part.kind != OTHER), len(lines))
    titles = [lines[index] for index in bare if index < first_part]
    opening = [line for index, line in enumerate(lines[:first_part]) if index not in bare]
    rest = [line for index, line in enumerate(lines) if index >= first_part and index not in bare]
    return markdown.first_line("\n".join(line for line in (*opening, *titles, *rest) if line.strip()))


def _own_lines(text: str) -> list[str]:
    """The lines without a fence around them, or a heading of the kind that Cockpit adds."""
    lines = split_lines("\n".join(unfenced(split_lines(text.replace("\0", "")))).strip())
    if re.match(r"#+ bank entry\b", lines[0], re.IGNORECASE):
        return split_lines("\n".join(lines[1:]).strip())
    if len(lines) == 1 and markdown.heading_at(lines[0]):
        return [f"\\{lines[0]}"]
    return lines


@dataclass(frozen=True, slots=True)
class Draft:
    lines: tuple[str, ...]
    """The entry without its next action, which is always written last."""
    summary: str
    next_action: str

    @classmethod
    def from_text(cls, text: str, next_text: str = "", files: Sequence[str] = ()) -> "Draft":
        lines = markdown.contained(_own_lines(text), 3)
        action = next_text.replace("\0", "").strip()
        if not action and (part := next_part(lines, parts_of(lines))):
            action = part_text(lines, part)
            # A note that is nothing but "Next: call Ann" is its own summary.
            if len(lines) > 1:
                del lines[part.start : part.end]
        summary = _summary(lines)
        if not summary.strip("-*+ "):
            raise CockpitError("Nothing to bank: the entry needs at least a line of summary.")
        lines = lines[: markdown.body_span(lines, 0, len(lines))[1]]
        if files and all(part.kind != FILES for part in parts_of(lines)):
            lines += ["", "**Files touched**", *(f"- `{' '.join(split_lines(file))}`" for file in files)]
        return cls(tuple(lines), summary, "\n".join(markdown.contained(split_lines(action), 3)))

    def body(self, displaced: str = "") -> list[str]:
        lines = list(self.lines)
        if displaced:
            lines += [
                "",
                "**Earlier resume note**",
                *(f"> {line}".rstrip() for line in displaced.split("\n")),
            ]
        if self.next_action:
            # A fence or a heading means something only at the start of a line.
            gap = "\n" if "\n" in self.next_action else " "
            lines += ["", *f"**Next action:**{gap}{self.next_action}".split("\n")]
        return lines
