"""A note is one markdown file of the memory, with a header, a body and a cost to load."""

import contextlib
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cockpit.base.files import markdown
from cockpit.base.files.dates import UnclearDate, find_date
from cockpit.base.files.errors import FileError
from cockpit.base.files.header import Header, find_header
from cockpit.base.files.text import Document, read_document
from cockpit.base.files.written_day import day_in_dateline, day_in_name

FACT_TYPES = ("user", "feedback", "project", "reference")
INDEX = "MEMORY.md"
ITSELF = "."


def estimate_tokens(text: str) -> int:
    """Count a token for every four bytes, which makes other scripts cost more than English, as they really
    do.
    """
    return -(-len(text.encode("utf-8", "replace")) // 4)


def slug(title: str, separator: str = "-") -> str:
    return markdown.words(title)[:60].strip().replace(" ", separator)


def _as_header(lines: Sequence[str]) -> bytes:
    return "\n".join(["---", textwrap.dedent("\n".join(lines)), "---"]).encode(errors="replace")


@dataclass(frozen=True, eq=False)
class Note:
    path: Path
    lines: list[str]
    header: Header | None = None
    header_fault: str = ""
    unreadable: str = ""

    @classmethod
    def of(cls, document: Document) -> "Note":
        try:
            header = find_header(document, "description")
        except FileError as error:
            # A note may well open with a horizontal rule; only a key below it makes that a header.
            keyed = any(re.match(r"[a-z_-]+:(?!//)", line) for line in document.lines[1:3])
            return cls(document.path, document.lines, header_fault=error.cause if keyed else "")
        return cls(document.path, document.lines, header if header and header.fields else None)

    @property
    def start(self) -> int:
        """Return the index of the body's first line."""
        return self.header.close + 1 if self.header else 0

    @property
    def opens_with_header(self) -> bool:
        """Whether the header starts on line 1.

        Claude Code needs that, though Cockpit finds one below a title too.
        """
        return self.header is not None and self.lines[0].strip() == "---"

    @property
    def body(self) -> str:
        return markdown.body_text(self.lines, self.start, len(self.lines))

    def field(self, key: str) -> str:
        return self.header.text(key, prose=True) if self.header else ""

    @cached_property
    def hidden(self) -> set[int]:
        """Return the lines inside fences and comments."""
        return markdown.scan_blocks(self.lines, self.start)[0]

    @cached_property
    def headings(self) -> list[markdown.Heading]:
        return markdown.headings(self.lines, self.start)

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens("\n".join(self.lines))

    @cached_property
    def title(self) -> str:
        first = self.headings[0] if self.headings else None
        heading = markdown.unformatted(first.title) if first and first.level == 1 else ""
        name = self.field("name") or self.path.stem
        return self.field("title") or heading or (name if " " in name else re.sub("[-_]", " ", name))

    @property
    def headline(self) -> str:
        """Return the note in one line."""
        if described := self.field("description"):
            return described
        start = self.current_view.heading if self.current_view else self.start
        shown = (self.lines[i] for i in range(start, len(self.lines)) if i not in self.hidden)
        prose = (line for line in shown if not (markdown.heading_at(line) or markdown.is_rule(line)))
        return next(filter(None, map(markdown.unformatted, prose)), "")

    @cached_property
    def declared_type(self) -> str:
        """Return the header's `type`, under `metadata` or at the top."""
        nested = self.header.field("metadata") if self.header else None
        text = "\n".join((nested.inline, *nested.below)) if nested else ""
        match = re.search(r"""(?:^|[{,])\s*type\s*:[ \t]*["']?([\w-]+)""", text, re.MULTILINE)
        if match:
            return match[1].lower()
        return self.header.text("type").lower() if self.header else ""

    @cached_property
    def _metadata(self) -> Header | None:
        nested = self.header.field("metadata") if self.header else None
        return Note.of(Document.from_bytes(self.path, _as_header(nested.below))).header if nested else None

    def _values(self, key: str) -> list[str]:
        """Return a key's value or list of values, from the top of the header or from under `metadata`."""
        return [value for header in (self.header, self._metadata) if header for value in header.items(key)]

    def _date(self, *keys: str) -> float | None:
        if not self.header:
            return None
        for key in keys:
            with contextlib.suppress(UnclearDate):
                if when := find_date(", ".join(self._values(key))):
                    return when.ts
        return None

    @cached_property
    def written(self) -> float | None:
        """Return the time since which the note holds, if its header, its opening or its name says."""
        in_header = self._date(
            "valid_from", "since", "effective", "date", "updated", "last_updated", "created", "created_at"
        )
        # A day further on in a name is what the note is about, as in "launch-2027-03-01".
        in_name = day_in_name(self.path.name[:10])
        return in_header or day_in_dateline(self.lines[self.start :]) or in_name

    @cached_property
    def retires(self) -> tuple[str, ...]:
        """Return the names of the notes that this one replaces, and `ITSELF` if the user has retired it."""
        names = (*self._values("supersedes"), *self._values("_consolidates"))
        is_retired = any(value.lower() not in ("false", "no") for value in self._values("retired"))
        replaced = tuple(name.strip("[]`").partition("|")[0] for name in names)
        return (*replaced, ITSELF) if is_retired else replaced

    @property
    def retired_at(self) -> float:
        return self._date("retired") or 0

    @cached_property
    def type(self) -> str:
        prefix = re.split("[-_]", self.path.stem.lower())[0]
        return self.declared_type or (prefix if prefix in FACT_TYPES else "")

    @cached_property
    def current_view(self) -> markdown.Section | None:
        return next(iter(markdown.sections(self.headings, len(self.lines), "current view")), None)

    def marked(self, mark: str) -> list[tuple[int, str]]:
        """Return the number and text of each line that carries ⚠ or 🔓.

        A legend that explains both is neither.
        """
        found = []
        for index in range(self.start, len(self.lines)):
            line = self.lines[index]
            if mark in line and index not in self.hidden:
                legend = re.search(rf"{mark}\ufe0f?\s*(?:=|marks\b|means\b)|`{mark}\ufe0f?`", line)
                if not (legend or markdown.words(line).startswith("legend")):
                    text = markdown.unformatted(line).replace(mark, "").replace("\ufe0f", "")
                    found.append((index + 1, " ".join(text.split())))
        return found


def read_note(path: Path) -> Note:
    try:
        return Note.of(read_document(path))
    except FileError as error:
        return Note(path, [], unreadable=error.cause)
