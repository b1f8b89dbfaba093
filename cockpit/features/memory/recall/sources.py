"""These are the files that recall searches. To search something more, add a `Source` to `SOURCES`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import FileError
from cockpit.base.files.text import read_document
from cockpit.base.search.index import Passage
from cockpit.core.sessions.folder import session_paths
from cockpit.core.sessions.reader import read_session
from cockpit.core.timeline import learnings
from cockpit.core.timeline.artifacts import Artifacts, parse_artifact
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.insights import insight_files
from cockpit.features.memory.notes import read_note
from cockpit.features.memory.places import walk
from cockpit.features.memory.recall.passages import note_passages, pieces
from cockpit.features.memory.statements import statements_of

FORMAT = 3
"""Raise this when a source cuts its files differently, so that the index is built again."""


class RecallSource(Struct, frozen=True):
    kind: str
    """The kind is public, as a result's `kind`."""
    find: Callable[[MemoryFiles], Iterable[Path]]
    read: Callable[[Path, str], Iterable[Passage]]
    """This is given a file and `kind`. It is called only when the file has changed, and must not raise."""
    is_note: bool = False
    """Whether a result stands for the whole file, whose headline, Current View and links are shown."""


def read_markdown(path: Path, kind: str, split_at: int = 0) -> Iterable[Passage]:
    return note_passages(read_note(path), kind, split_at=split_at)


def _layer(name: str) -> Callable[[MemoryFiles], Iterable[Path]]:
    return lambda memory: (path for path, entry in memory.entries.items() if entry.layer == name)


def _pitfalls(path: Path, kind: str) -> Iterable[Passage]:
    note = read_note(path)
    return note_passages(
        note, kind, split_at=max((h.level for h in note.headings if 1 < h.level < 4), default=0)
    )


def _session_files(memory: MemoryFiles) -> list[Path]:
    return [*session_paths(memory.workspace), *session_paths(memory.workspace, archived=True)]


def _bank_entries(path: Path, kind: str) -> Iterator[Passage]:
    session, lines = read_session(path), read_note(path).lines
    for entry in session.banks:
        when = f", {minute(entry.when.ts)[: 16 if entry.when.timed else 10]}" if entry.when else ""
        title = f"{session.label}{when}: {phrases.shorten(entry.summary, 90)}"
        body = entry.body.split("\n")
        top = next((i for i in range(entry.line, len(lines)) if lines[i].strip()), entry.line)
        for line, text in list(pieces(body, 0, len(body))) or [(0, entry.heading)]:
            place, ts = top + line if line > 1 else entry.line, int(entry.when.ts) if entry.when else 0
            yield Passage(kind, entry.line, place, title, "", text, ts=ts)


def _canonical(path: Path, kind: str) -> Iterable[Passage]:
    if path.suffix.lower() != ".json":
        return read_markdown(path, kind)
    return (
        Passage(kind, one.line, one.line, one.about, "", one.text) for one in statements_of(read_note(path))
    )


def _digests(memory: MemoryFiles) -> Iterable[Path]:
    found = walk(memory.workspace.path(memory.workspace.config.daily_folder))
    return (path for path in found if not path.stem.endswith("-brief"))


def _learning_files(memory: MemoryFiles) -> list[Path]:
    return [path for path in TimelineFolders(memory.workspace).files(learnings.NAME) if path.exists()]


def _learning_passages(path: Path, kind: str) -> Iterator[Passage]:
    for row in learnings.current_in(path):
        title = f"Learning: {row.key} ({row.type})"
        yield Passage(
            kind, row.line, row.line, title, "", "\n".join((row.insight, *row.files)), ts=int(row.ts or 0)
        )


def _artifact_files(kind: str) -> Callable[[MemoryFiles], list[Path]]:
    return lambda memory: [
        artifact.path for artifact in Artifacts(TimelineFolders(memory.workspace)).of(kind)
    ]


def _artifact_passages(path: Path, kind: str) -> Iterator[Passage]:
    try:
        artifact = parse_artifact(kind, read_document(path))
    except FileError:
        return
    lines, title = artifact.body.split("\n"), f"{kind.capitalize()}: {artifact.title}"
    for line, text in pieces(lines, 0, len(lines)):
        yield Passage(kind, 1, artifact.line + line - 1, title, "", text, ts=int(artifact.ts))


SOURCES = [
    RecallSource("canonical", lambda memory: memory.canonical, _canonical),
    RecallSource("fact", _layer("fact"), read_markdown, is_note=True),
    RecallSource("rule", _layer("rule"), read_markdown, is_note=True),
    RecallSource("page", _layer("page"), read_markdown, is_note=True),
    RecallSource("pitfall", _layer("pitfall"), _pitfalls),
    RecallSource("index", _layer("index"), read_markdown),
    RecallSource("instructions", _layer("instructions"), read_markdown),
    RecallSource("learning", _learning_files, _learning_passages),
    RecallSource("plan", _artifact_files("plan"), _artifact_passages),
    RecallSource("checkpoint", _artifact_files("checkpoint"), _artifact_passages),
    RecallSource(
        "insight", lambda memory: insight_files(memory.workspace), partial(read_markdown, split_at=2)
    ),
    RecallSource("bank", _session_files, _bank_entries),
    RecallSource("digest", _digests, partial(read_markdown, split_at=2)),
]
