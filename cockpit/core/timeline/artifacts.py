"""Checkpoints, plans and written reviews: markdown files, each with a time and perhaps a branch."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import markdown
from cockpit.base.files.atomic import create
from cockpit.base.files.dates import iso, local_day, timestamp
from cockpit.base.files.errors import FileError
from cockpit.base.files.header import Header, find_header, header_lines
from cockpit.base.files.json_text import parse_json
from cockpit.base.files.paths import Memo, listing, stamp
from cockpit.base.files.phrases import without_colours
from cockpit.base.files.problems import Problem
from cockpit.base.files.text import Document, read_document
from cockpit.base.files.written_day import day_in_dateline, day_in_name
from cockpit.core.sessions.records import session_id
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.fields import known_branch
from cockpit.core.timeline.folders import TimelineFolders

_FOLDERS = {
    "plan": ("ceo-plans", "plans", "designs", "specs"),
    "review": ("eng-reviews", "design-reviews", "reviews"),
}
_LOOSE_PLAN = re.compile(r"[^-]+-(.+?)-(?:design|(?:eng-review-)?test-plan)-\d[\dT-]*\.md", re.IGNORECASE)
_NAME_TIME = re.compile(r"(?<!\d)(20\d{6})-(\d{6})(?!\d)")
_BRANCH_LINE = re.compile(r"[-*\s]*branch[*\s]*:[*\s`]*([^\s`*|]+)", re.IGNORECASE)
_ITEM = re.compile(r" ?(?:[-*+]|\d{1,3}[.)])\s+(\S.*)")
_BOX = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+\[([ xX])\]")
_TICKED = re.compile(r"\[[xX]\]|~~|✅|✓")


class Artifact(Struct, frozen=True):
    kind: str
    """The artifact's kind: "checkpoint", "plan" or "review"."""
    path: Path
    ts: float
    title: str
    branch: str
    session: str
    status: str
    files: tuple[str, ...]
    body: str
    line: int
    """Where the body starts."""
    done: int
    left: int

    @property
    def progress(self) -> str:
        return f"{self.done}/{self.done + self.left} tasks done" if self.done or self.left else ""

    @property
    def entry(self) -> TimelineEntry:
        return TimelineEntry(
            self.ts, self.kind, "", self.branch, self.session, self.status, self.title, path=self.path
        )


def _items(lines: Sequence[str], titles: str) -> list[str]:
    """The list items under each heading that matches, at any level."""
    found = markdown.headings(lines)
    items = []
    for index, heading in enumerate(found):
        if re.fullmatch(titles, markdown.words(heading.title)):
            later = (found[i].line for i in range(index + 1, len(found)) if found[i].level <= heading.level)
            body = lines[heading.line + 1 : next(later, len(lines))]
            items += [item[1] for line in body if (item := _ITEM.match(line))]
    return items


def _tasks(kind: str, lines: Sequence[str]) -> tuple[int, int]:
    if kind == "checkpoint":
        remaining = _items(lines, r"remaining( work)?|next steps")
        ticked = sum(bool(_TICKED.match(item)) for item in remaining)
        done = len(_items(lines, r"done|completed( work)?")) + ticked
        if done or remaining:
            return done, len(remaining) - ticked
    hidden, _ = markdown.scan_blocks(lines)
    boxes = [box[1] for index, line in enumerate(lines) if index not in hidden and (box := _BOX.match(line))]
    return len(boxes) - boxes.count(" "), boxes.count(" ")


def _time(path: Path, header: Header, lines: Sequence[str]) -> float:
    """The name's time is the one that orders checkpoints, and a model may have made up the header's."""
    if (named := _NAME_TIME.search(path.name)) and (ts := timestamp(f"{named[1]}T{named[2]}")):
        return ts
    modified = (stamp(path) or (0,))[0] / 1e9
    in_header = timestamp(header.text("date") or header.text("created"))
    dated = day_in_name(path.name) or in_header or day_in_dateline(lines)
    # A copy or a clone changes a file's time, so that counts only on the day that the file names.
    if dated and local_day(dated) != local_day(modified):
        modified = dated
    return timestamp(header.text("timestamp")) or modified


def _title(kind: str, path: Path, lines: Sequence[str]) -> str:
    first = next((heading.title for heading in markdown.headings(lines) if heading.level <= 2), "")
    if kind == "checkpoint":
        # "Working on: x", "Handoff: x", or the same in another language. Any other heading is a section.
        first = "".join(re.split(r"[:：]", first, maxsplit=1)[1:]).strip()
    return first or _NAME_TIME.sub("", path.stem).replace("-", " ").strip() or "untitled"


def _files(header: Header) -> tuple[str, ...]:
    field = header.field("files_modified")
    if field is None or not field.below or field.inline.startswith("["):
        return tuple(header.items("files_modified"))
    names = []
    for line in field.below:
        if item := _ITEM.match(line.strip()):
            try:
                names.append(str(parse_json(item[1])))
            except ValueError:
                names.append(re.split(r"\s(?:[#(（]|[—–-]+\s)", item[1])[0].strip("`'\" "))
    return tuple(names)


def parse_artifact(kind: str, document: Document) -> Artifact:
    path = document.path
    try:
        header = find_header(document, "branch") or Header({}, -1)
    except FileError:
        header = Header({}, -1)
    lines = [without_colours(line) for line in document.lines[header.close + 1 :]]
    mentions = [*map(_BRANCH_LINE.match, lines[:15]), _LOOSE_PLAN.fullmatch(path.name)]
    branch = header.text("branch") or next((match[1] for match in mentions if match), "")
    return Artifact(
        kind,
        path,
        _time(path, header, lines),
        header.text("title", prose=True) or _title(kind, path, lines),
        known_branch(branch),
        session_id(header.text("cockpit_session")) or "",
        header.text("status").lower(),
        _files(header),
        markdown.body_text(lines, 0, len(lines)),
        header.close + 2 + markdown.body_span(lines, 0, len(lines))[0],
        *_tasks(kind, lines),
    )


class Artifacts:
    """Each file is read once, until it changes."""

    def __init__(self, timeline: TimelineFolders) -> None:
        self._timeline = timeline
        self._readers = {kind: Memo(self._reader(kind)) for kind in ("checkpoint", *_FOLDERS)}
        self.problems: dict[Path, Problem] = {}

    @staticmethod
    def _reader(kind: str) -> Callable[[Path], Artifact]:
        return lambda path: parse_artifact(kind, read_document(path))

    def _paths(self, kind: str) -> list[Path]:
        timeline = self._timeline
        if kind == "checkpoint":
            folders = timeline.files("checkpoints")
        else:
            folders = [folder for name in _FOLDERS[kind] for folder in timeline.files(name)]
        paths = [
            folder / name for folder in folders for name in listing(folder) if name.lower().endswith(".md")
        ]
        if kind == "plan":
            for folder in timeline.folders:
                paths += [folder / name for name in listing(folder) if _LOOSE_PLAN.fullmatch(name)]
        return [path for path in paths if not path.name.startswith(".")]

    def of(self, kind: str) -> list[Artifact]:
        """The artifacts of a kind, newest first. A copy, such as a `latest.md` beside the dated file, counts
        once.
        """
        found: dict[tuple[str, str, str], Artifact] = {}
        for path in self._paths(kind):
            try:
                artifact = self._readers[kind](path)
            except FileError as error:
                self.problems[path] = Problem(path, None, error.cause)
                continue
            self.problems.pop(path, None)
            copied = path.name == "latest.md" and any(other.body == artifact.body for other in found.values())
            if not copied:
                found.setdefault((path.name, artifact.branch, artifact.body), artifact)
        return sorted(found.values(), key=_age, reverse=True)


def _age(artifact: Artifact) -> tuple[float, int]:
    """Names tell the time only to the second."""
    return artifact.ts, (stamp(artifact.path) or (0,))[0]


def store_artifact(
    timeline: TimelineFolders,
    folder: str,
    title: str,
    fields: dict[str, str],
    more: Sequence[str],
    body: str,
    now: float,
) -> Path:
    """Write a new file under gstack's kind of name. `more` are header lines. Nothing is ever overwritten."""
    values = {
        "status": fields.get("status", ""),
        "branch": timeline.branch or "unknown",
        "timestamp": iso(now),
    }
    *header, fence = header_lines({key: value or "" for key, value in (values | fields).items()})
    data = "\n".join([*header, *more, fence, "", body.strip(), ""]).encode(errors="replace")
    words = re.sub(r"[^a-z0-9.-]", "", "-".join(title.lower().split()))[:60] or "untitled"
    stem = f"{datetime.fromtimestamp(now):%Y%m%d-%H%M%S}-{words}"
    path = timeline.home / folder / f"{stem}.md"
    while not create(path, data):
        path = path.with_name(f"{stem}-{os.urandom(2).hex()}.md")
    return path
