"""The text of a bank entry, before it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cockpit.base.files import markdown
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import split_lines

_NEXT = re.compile(r"(?:#+ +)?[*_]*next action(?:[*_]*:[*_]*|[*_]*\s*$)\s*(.*)", re.IGNORECASE)
_PART = re.compile(r"\*\*[^*]+\*\*|#+ ")
_FILES = re.compile(r"[#*_ ]*files touched", re.IGNORECASE)


def _part(lines: Sequence[str], label: re.Pattern[str]) -> tuple[int, int] | None:
    """The lines of the last part with that label: up to the next label, or the end of its paragraph."""
    hidden, _ = markdown.scan_blocks(lines)
    starts = [i for i, line in enumerate(lines) if i not in hidden and label.match(line)]
    if not starts:
        return None
    end = starts[-1] + 1
    while end < len(lines) and (end in hidden or not _PART.match(lines[end])):
        end += 1
    return starts[-1], markdown.body_span(lines, starts[-1], end)[1]


def next_action(body: str) -> str:
    lines = body.split("\n")
    part = _part(lines, _NEXT)
    match = _NEXT.match(lines[part[0]]) if part else None
    return "\n".join([match[1], *lines[part[0] + 1 : part[1]]]).strip() if part and match else ""


def listed(body: str, label: str) -> list[str]:
    """The bullets under a bold label such as "Open loops"."""
    lines = body.split("\n")
    part = _part(lines, re.compile(rf"[#*_ ]*{label}\b", re.IGNORECASE))
    return (
        [markdown.unformatted(line) for line in lines[part[0] + 1 : part[1]] if line.strip()] if part else []
    )


@dataclass(frozen=True, slots=True)
class Draft:
    lines: tuple[str, ...]
    """The entry without its next action, which is always written last."""
    summary: str
    next_action: str

    @classmethod
    def from_text(cls, text: str, next_text: str = "", files: Sequence[str] = ()) -> "Draft":
        lines = split_lines(text.replace("\0", "").strip())
        if re.match(r"#+ bank entry\b", lines[0], re.IGNORECASE):
            lines = split_lines("\n".join(lines[1:]).strip())
        lines = markdown.contained(lines, 3)
        action = next_text.replace("\0", "").strip()
        if not action and (part := _part(lines, _NEXT)):
            action = next_action("\n".join(lines))
            del lines[part[0] : part[1]]
        said = [line for line in lines if line.strip() and not re.fullmatch(r"\*\*[^*]+\*\*:?|#+ .*", line)]
        summary = markdown.first_line("\n".join(said))
        if not summary.strip("-*+ "):
            raise CockpitError("Nothing to bank: the entry needs at least a line of summary.")
        lines = lines[: markdown.body_span(lines, 0, len(lines))[1]]
        if files and not _part(lines, _FILES):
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
