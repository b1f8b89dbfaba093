"""Reading one session file. It never raises: a broken file becomes a session that names its fault."""

import itertools
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path

from cockpit.base.files import markdown
from cockpit.base.files.dates import DAY, UnclearDate, When, find_date
from cockpit.base.files.errors import FileError
from cockpit.base.files.header import Header, find_header
from cockpit.base.files.markdown import Heading, Section
from cockpit.base.files.paths import stamp
from cockpit.base.files.problems import Problem
from cockpit.base.files.text import Document, read_document
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.records import BankEntry, Excerpt, Session, session_id

POINTER = r"next session(?: resume)?|resume(?: pointer)?"
OBJECTIVE = r"objectives?"
PENDING = r"pending(?: tasks| items)?"
BANK_LOG = r"bank ?log"

_FILE_NAME = re.compile(r"session[-_ ](\d+(?:[a-z]{1,3}(?![a-z]))?)[-_ ]*(.*)", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_AMOUNT = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d*)?|\.\d+"
_DATE_LINE = re.compile(r"(?:date|when|time|banked)\b[^:]{0,4}:|\W*\d{4}-\S+( \S+)?$", re.IGNORECASE)
_ZONES_APART = 26 * 3600 + 1
_LABEL = re.compile(r"^(?:summary|tl;?dr)\b\s*[:—–-]?\s*", re.IGNORECASE)


class Outline:
    """Where a session file's header and sections are."""

    def __init__(self, document: Document) -> None:
        self.lines = document.lines
        self.header = find_header(document, "session")
        self.body = self.header.close + 1 if self.header else 0
        self.headings = sorted([*markdown.headings(self.lines, self.body), *self._underlined()])

    def _underlined(self) -> list[Heading]:
        """The underlined headings. Only a section's name counts, since a rule below a line of text is common
        too.
        """
        lines, names = self.lines, "|".join((POINTER, OBJECTIVE, PENDING, BANK_LOG))
        above = [i - 1 for i in range(self.body + 1, len(lines)) if lines[i][:3] in ("---", "===")]
        found = [
            i
            for i in above
            if markdown.is_underlined(lines, i) and re.fullmatch(names, markdown.words(lines[i]))
        ]
        hidden = markdown.scan_blocks(lines, self.body)[0] if found else set()
        return [Heading(i, 2, lines[i]) for i in found if i not in hidden]

    def sections(self, pattern: str) -> list[Section]:
        return markdown.sections(self.headings, len(self.lines), pattern)

    def text(self, pattern: str) -> str:
        found = self.sections(pattern)
        return markdown.body_text(self.lines, found[0].heading + 1, found[0].end) if found else ""

    def other_sections(self) -> Iterator[tuple[str, Excerpt]]:
        """What is neither the pointer, Pending nor the log. Text at the top has no title."""
        own = {section.heading for section in self.sections(f"{POINTER}|{PENDING}|{BANK_LOG}")}
        tops = [Heading(self.body - 1, 1, ""), *(heading for heading in self.headings if heading.level <= 2)]
        for heading, end in zip(tops, [top.line for top in tops[1:]] + [len(self.lines)], strict=True):
            start, end = markdown.body_span(self.lines, heading.line + 1, end)
            if heading.line not in own and start < end:
                is_name = heading.level == 1 and heading in tops[:2]
                yield "" if is_name else heading.title, Excerpt(start + 1, tuple(self.lines[start:end]))

    def entries(self) -> list[tuple[Heading, int]]:
        """Each bank entry's heading and the index at which it ends, in file order."""
        entries: list[tuple[Heading, int]] = []
        for log in self.sections(BANK_LOG):
            first, last = (bisect_left(self.headings, (line,)) for line in log)
            inside = [heading for heading in self.headings[first:last] if heading.level == 3]
            entries += zip(inside, [h.line for h in inside[1:]] + [log.end], strict=False)
        return entries


def listed_threads(header: Header) -> tuple[str, ...]:
    listed = " ".join(header.items("originSessionId") + header.items("continuationSessionIds"))
    return tuple(dict.fromkeys(filter(is_thread_id, _UUID.findall(listed.lower()))))


def _from_name(path: Path) -> tuple[str, str]:
    named = _FILE_NAME.match(path.stem)
    number = (named and session_id(named[1])) or "0"
    slug = re.sub(r"[-_]+", " ", named[2] if named else path.stem).strip() or f"Session {number}"
    return number, slug[0].upper() + slug[1:]


def read_session(path: Path) -> Session:
    try:
        return parse_session(read_document(path))
    except FileError as error:
        return Session(*_from_name(path), path, problems=(Problem(path, None, error.cause),), unreadable=True)


def parse_session(document: Document) -> Session:
    number, slug = _from_name(document.path)
    modified = (stamp(document.path) or (0,))[0] / 1e9
    outline = Outline(document)
    header = outline.header or Header({}, 0)
    problems = document.conflicts()
    conflicted = bool(problems)

    def dated(text: str, line: int, *, ahead: bool = False) -> When | None:
        try:
            when = find_date(text, modified)
            if when and not ahead and when.ts > max(modified, time.time()) + 2 * DAY:
                raise UnclearDate(f"the date in “{text}” is in the future, so it was not used")
            return when
        except UnclearDate as error:
            problems.append(Problem(document.path, line, str(error)))
            return None

    def header_date(key: str) -> When | None:
        field = header.field(key)
        return dated(header.text(key), field.line + 1) if field else None

    def amount_of(key: str, unit: str) -> float | None:
        field, text = header.field(key), header.text(key)
        amount = re.fullmatch(rf"(?:{unit})? ?({_AMOUNT}) ?(?:{unit})?", text, re.IGNORECASE)
        if field and text and not amount:
            message = f"{key} is “{text}”, not a number such as 12.5, so it is ignored"
            problems.append(Problem(document.path, field.line + 1, message))
        return float(amount[1].replace(",", "")) if amount else None

    parked = None
    if (field := header.field("parked_until")) and (written := header.text("parked_until")):
        known = len(problems)
        parked = dated(written, field.line + 1, ahead=True)
        if parked is None and len(problems) == known:
            problems.append(
                Problem(document.path, field.line + 1, f"parked_until is “{written}”, not a date")
            )
    if (field := header.field("session")) and (written := header.text("session")):
        if session_id(written) != number:
            message = f"the header says session {written}, but the file name says {number}"
            problems.append(Problem(document.path, field.line + 1, message))
        number = session_id(written) or number
    if not any(line.strip() for line in document.lines):
        problems.append(Problem(document.path, None, "the file is empty"))
    title = next((h.title for h in outline.headings[:1] if h.level == 1), "")
    title = re.sub(r"^session\s+\d\w*\s*[:—–-]*\s*", "", title, flags=re.IGNORECASE)
    status = markdown.words(re.split(r"\s[—–-]\s|[(,;:.\d]", header.text("status"))[0]).upper()
    started, updated = header_date("started"), header_date("last_updated")
    return Session(
        id=number,
        name=header.text("name", prose=True) or title or slug,
        path=document.path,
        modified=modified,
        status=status or "ACTIVE",
        started=started,
        last_updated=updated,
        last_touch=header.text("last_touch", prose=True),
        threads=listed_threads(header),
        absorbed=tuple(filter(None, map(session_id, header.items("absorbed_sessions")))),
        domain=", ".join(header.items("domain")),
        refuses_outside_domain=header.text("refuses_outside_domain").lower() in ("true", "yes", "on"),
        budget_hours=amount_of("budget_hours", "h|hrs?|hours?") or None,
        rate=amount_of("rate", r"(?:[$£€¥]|[a-z]{3})?(?: ?/ ?h(?:r|our)?)?"),
        budget_usd=amount_of("budget_usd", r"\$|usd|dollars") or None,
        parked_until=parked,
        absorbed_into=session_id(header.text("absorbed_into")),
        inherited_from=session_id(header.text("inherited_from")),
        pointer=outline.text(POINTER),
        objective=outline.text(OBJECTIVE),
        pending=tuple(
            Excerpt(section.heading + 2, tuple(document.lines[section.heading + 1 : section.end]))
            for section in outline.sections(PENDING)
        ),
        sections=tuple(outline.other_sections()),
        banks=_oldest_first(_bank_entries(outline, dated), updated),
        problems=tuple(problems),
        conflicted=conflicted,
    )


def _bank_entries(outline: Outline, dated: Callable[[str, int], When | None]) -> list[BankEntry]:
    entries = []
    for heading, end in outline.entries():
        start, end = markdown.body_span(outline.lines, heading.line + 1, end)
        body, top = "\n".join(outline.lines[start:end]), outline.lines[start : min(end, start + 4)]
        opening = filter(None, (markdown.unformatted(line) for line in top if not line.startswith("```")))
        first, when = next(opening, ""), dated(heading.title, heading.line + 1)
        if _DATE_LINE.match(first):
            first, when = "", when or dated(first, heading.line + 2)
        lines = (_LABEL.sub("", line) for line in itertools.chain([first], opening))
        summary = next(filter(None, lines), heading.title)
        entries.append(
            BankEntry(heading.title, when, summary, body, heading.line + 1, start - heading.line - 1)
        )
    return entries


def _oldest_first(entries: list[BankEntry], updated: When | None) -> tuple[BankEntry, ...]:
    """Sort the entries by date. An undated one, or one with only a day, stays beside its neighbour in the
    file.

    So does one that was written after the clock went back, unless the header says that it is the older.
    """
    times = [entry.when.ts for entry in entries if entry.when]
    newest = updated.ts if updated and updated.timed else None
    if len(times) > 1 and times[0] > times[-1] != newest and times == sorted(times, reverse=True):
        entries = entries[::-1]
    keys: list[float] = []
    for entry in entries:
        previous, when = keys[-1] if keys else 0.0, entry.when
        slack = 0 if previous == newest else _ZONES_APART
        follows = when is None or 0 <= previous - when.ts < (slack if when.timed else DAY)
        keys.append(previous if follows or when is None else when.ts)
    return tuple(entries[i] for i in sorted(range(len(entries)), key=keys.__getitem__))
