"""Finding the tasks in a markdown file, whether it uses headings, lists, checkboxes or tables."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from cockpit.base.files import markdown
from cockpit.core.sessions.entry_parts import says_nothing
from cockpit.core.triage.boxes import BULLET, CHECKBOX, TASK_LIKE
from cockpit.core.triage.remarks import (
    Fields,
    field_line,
    field_lines,
    split_title,
    with_status_remarks,
)
from cockpit.core.triage.vocabulary import (
    BOXES_ARE_NOT_TASKS,
    CLOSED,
    CLOSED_SECTION,
    MAY_BE_A_TASK,
    NOT_TASKS,
    OPEN_SECTION,
    field_name,
    status_word,
)

_TABLE_RULE = re.compile(r"\s*+\|?\s*+:?-++:?\s*+(?:\|\s*+:?-++:?\s*+)*\|?\s*$")
_NUMBERED = re.compile(r"\W*(?:\d+(?:\.\d+)*[.)]?\s|[A-Z]+(?:-[A-Z]+)*-?\d[\d.]*(?:\s|:))")
_REMARK = re.compile(r"(?i)\W*(?:notes?|n\.?b\.?|fyi)\W{0,2}:")
_LABELLED = re.compile(r"\W*P\d:")


class Found(Struct, frozen=True):
    start: int
    end: int
    style: str
    title: str
    fields: Fields
    sections: tuple[str, ...]
    """The headings above it, outermost first."""
    columns: tuple[str, ...] = ()
    field_lines: tuple[int, ...] = ()
    wraps: int = 0


def cell_spans(line: str) -> list[tuple[int, int]]:
    bars = [match.start() for match in re.finditer(r"`[^`\s][^`]*(?<!\s)`|\\.|\|", line) if match[0] == "|"]
    spans = list(zip([0, *(bar + 1 for bar in bars)], [*bars, len(line)], strict=True))
    return spans[
        line.lstrip().startswith("|") : len(spans) - (bool(bars) and not line[bars[-1] + 1 :].strip())
    ]


def _cells(line: str) -> list[str]:
    return [line[start:end].strip().replace("\\|", "|") for start, end in cell_spans(line)]


@lru_cache(maxsize=1 << 14)
def section_name(title: str) -> str:
    return markdown.words(re.split(r"[(（]| [—–-] (?!已)", title)[0] if "已" not in title else title)


@lru_cache(maxsize=1 << 14)
def closes_its_items(title: str) -> bool:
    struck = "~~" in title and "✅" in title
    return struck or (not re.search(r": \w", title) and bool(CLOSED_SECTION.fullmatch(section_name(title))))


def _names_a_list(title: str) -> bool:
    return bool(OPEN_SECTION.fullmatch(markdown.words(title)))


def _runs_on(line: str) -> bool:
    return bool(line.strip()) and not BULLET.match(line) and not field_line(line)


class Layout:
    def __init__(self, lines: Sequence[str]) -> None:
        hidden, _ = markdown.scan_blocks(lines)
        self.lines = ["" if index in hidden else line for index, line in enumerate(lines)]
        self.headings = markdown.headings(lines)
        self.unread: list[tuple[int, str]] = []
        """The lines that look like tasks and are not read as such, each with the reason. `tasks` fills this
        in.
        """

    def tasks(self) -> Iterator[Found]:
        total = len(self.lines)
        yield from self._listed(0, self.headings[0].line if self.headings else total, ())
        above: list[markdown.Heading] = []
        taken = 0
        for index, heading in enumerate(self.headings):
            if heading.line < taken:
                continue
            above = [outer for outer in above if outer.level < heading.level]
            last = index + 1
            while last < len(self.headings) and self.headings[last].level > heading.level:
                last += 1
            inner = self.headings[index + 1 : last]
            end = self.headings[last].line if last < len(self.headings) else total
            own_end = inner[0].line if inner else end
            titles = tuple(outer.title for outer in above)
            name = section_name(heading.title)
            if heading.level > 1 and self._is_reference(name, heading, own_end):
                if not BOXES_ARE_NOT_TASKS.fullmatch(name):
                    yield from self._boxed(heading, inner, end, titles)
                taken = end
            elif self._is_task(heading, own_end, end, inner):
                # "P3: …" under "P2: …" is the next task at a careless level, not a step.
                end = next((h.line for h in inner if _LABELLED.match(h.title)), end)
                title, fields = split_title(heading.title)
                fields = field_lines(self.lines[heading.line + 1 : own_end]) | fields
                body_end = markdown.body_span(self.lines, heading.line, end)[1]
                yield Found(
                    heading.line,
                    body_end,
                    "heading",
                    title,
                    fields,
                    titles,
                    (),
                    self._visible(heading.line, min(own_end, body_end)),
                )
                taken = end
            else:
                above.append(heading)
                yield from self._listed(heading.line + 1, own_end, (*titles, heading.title))

    def _is_reference(self, name: str, heading: markdown.Heading, own_end: int) -> bool:
        if not NOT_TASKS.fullmatch(name):
            return False
        loose, nested = bool(MAY_BE_A_TASK.fullmatch(name)), heading.level > 2
        has_status = "status" in field_lines(self.lines[heading.line + 1 : own_end])
        return not ((loose and nested) or (has_status and (loose or nested)))

    def _boxed(
        self, heading: markdown.Heading, inner: list[markdown.Heading], end: int, above: tuple[str, ...]
    ) -> Iterator[Found]:
        """The tasks in a section of notes, where only what has a tick box is a task."""
        stops = [*(part.line for part in inner), end]
        for part, stop in zip([heading, *inner], stops, strict=True):
            if not BOXES_ARE_NOT_TASKS.fullmatch(section_name(part.title)):
                yield from self._listed(part.line + 1, stop, (*above, part.title), boxes_only=True)

    def _visible(self, start: int, end: int) -> tuple[int, ...]:
        return tuple(
            index - start for index in range(start + 1, end) if self.lines[index].strip().strip(" -*_")
        )

    def _has_fields(self, start: int, end: int) -> bool:
        """Field lines under a bullet belong to that bullet, so they are indented."""
        return any(field_line(line) for line in self.lines[start:end] if line[:1] not in (" ", "\t"))

    def _holds_a_list(self, start: int, end: int) -> bool:
        """Whether a bullet follows any opening fields. A status among those makes it one task's step."""
        lines = [line for line in self.lines[start:end] if line.strip()]
        opening = list(itertools.takewhile(field_line, lines))
        rest = lines[len(opening) :]
        return bool(rest and BULLET.match(rest[0])) and "status" not in field_lines(opening)

    def _is_task(
        self, heading: markdown.Heading, own_end: int, end: int, inner: list[markdown.Heading]
    ) -> bool:
        if heading.level == 1 or closes_its_items(heading.title):
            return False
        if _names_a_list(heading.title) and self._holds_a_list(heading.line + 1, own_end):
            return False
        if self._has_fields(heading.line + 1, own_end):
            parts = (h.line for h in inner if not NOT_TASKS.fullmatch(section_name(h.title)))
            return bool(_LABELLED.match(heading.title)) or not self._has_fields(next(parts, end), end)
        if inner:
            return False
        if CHECKBOX.match(heading.title) and not any(map(BULLET.match, self.lines[heading.line + 1 : end])):
            return True
        body = [line for line in self.lines[heading.line + 1 : end] if line.strip()]
        has_list = bool(body) and bool(BULLET.match(body[0]) or "|" in body[0])
        marked = split_title(heading.title)[1].keys() & {"status", "added", "kept", "until"}
        if heading.level == 2:
            return bool(marked) and not has_list
        if status_word(heading.title) and len(markdown.words(heading.title).split()) <= 2:
            return False
        return bool(_NUMBERED.match(heading.title) or (not has_list and (body or marked)))

    def _listed(
        self, start: int, end: int, sections: tuple[str, ...], *, boxes_only: bool = False
    ) -> Iterator[Found]:
        index, has_tasks = start, any(map(_names_a_list, sections[-1:]))
        while index < end:
            line = self.lines[index]
            if "|" in line and index + 1 < end and _TABLE_RULE.match(self.lines[index + 1]):
                stop = next((i for i in range(index + 2, end) if "|" not in self.lines[i]), end)
                yield from () if boxes_only else self._table(index, stop, sections)
            elif (bullet := BULLET.match(line)) and not markdown.is_rule(line):
                stop = self._item_end(index, end, len(bullet[1].expandtabs(4)))
                raw = line[bullet.end() :]
                title, fields = split_title(raw)
                box = CHECKBOX.match(raw)
                labelled = field_line(raw) and re.match(r"\W*\w+( \w+)?\W*:", raw)
                if not box and (labelled or boxes_only or _REMARK.match(raw)):
                    if labelled and has_tasks and not boxes_only:
                        self.unread.append(
                            (index, "give it a box, or indent it if it describes the task above")
                        )
                    # What is nested under a label or a note can be a task all the same.
                    yield from self._listed(index + 1, stop, sections, boxes_only=True)
                elif not says_nothing(title) or raw[box.end() if box else 0] == "`":
                    below, has_tasks = self.lines[index + 1 : stop], True
                    wraps = len(list(itertools.takewhile(_runs_on, below)))
                    last = split_title(f"… {below[wraps - 1].strip()}")[1] if wraps else {}
                    fields = field_lines(below) | last | fields
                    if box:
                        fields["box"] = box[0]
                    yield Found(
                        index, stop, "list", title, fields, sections, (), self._visible(index, stop), wraps
                    )
            else:
                stop = index + 1
                if TASK_LIKE.match(line) and not boxes_only:
                    self.unread.append((index, "write it as '- [ ] …' at the start of a line"))
            index = stop

    def _item_end(self, start: int, end: int, indent: int) -> int:
        stop = start + 1
        for index in range(start + 1, end):
            line = self.lines[index].expandtabs(4)
            if line.strip():
                # In Markdown, one more space does not nest a bullet.
                if len(line) - len(line.lstrip()) <= indent + bool(BULLET.match(line)):
                    break
                stop = index + 1
        return stop

    def _table(self, start: int, end: int, sections: tuple[str, ...]) -> Iterator[Found]:
        labels = [markdown.words(cell) for cell in _cells(self.lines[start])]
        columns = [field_name(label) or "" for label in labels]
        if "title" not in columns and "status" in columns:
            fallback = next(
                (i for i, label in enumerate(labels) if label in ("what", "description", "name")), -1
            )
            columns = ["title" if i == fallback else name for i, name in enumerate(columns)]
        if "title" not in columns:
            if any(CHECKBOX.search(f"{line} .") for line in self.lines[start + 2 : end]):
                self.unread.append((start, "name one column of the table Task"))
            return
        for index in range(start + 2, end):
            row = list(zip(columns, _cells(self.lines[index]), strict=False))
            cells = {name: cell for name, cell in reversed(row) if name and cell.strip("-—– ")}
            if "title" in cells:
                title, fields = split_title(cells.pop("title"))
                struck = status_word(fields.get("status", "")) in CLOSED
                given = with_status_remarks(
                    {name: markdown.unformatted(cell) for name, cell in cells.items()}
                )
                fields = given | fields if struck else fields | given
                yield Found(index, index + 1, "table", title, fields, sections, tuple(columns))
