"""The files that recall searches. To search something more, add a `Source` to `SOURCES`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.base.files.dates import minute
from cockpit.base.search.index import Passage
from cockpit.core.sessions.folder import session_paths
from cockpit.core.sessions.reader import read_session
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.insights import insight_files
from cockpit.features.memory.notes import read_note
from cockpit.features.memory.places import walk
from cockpit.features.memory.recall import project_records as records
from cockpit.features.memory.recall.passages import note_passages, pieces
from cockpit.features.memory.statements import statements_of

FORMAT = 2
"""Raise this when a source cuts its files differently, so that the index is built again."""


class RecallSource(Struct, frozen=True):
    kind: str
    """Public, as a result's `kind`."""
    find: Callable[[MemoryFiles], Iterable[Path]]
    read: Callable[[Path, str], Iterable[Passage]]
    """Gets a file and `kind`. It is called only when the file has changed, and must not raise."""
    is_note: bool = False
    """Whether a result stands for the whole file, whose headline, Current View and links are shown."""


def read_markdown(path: Path, kind: str, split_at: int = 0) -> Iterable[Passage]:
    return note_passages(read_note(path), kind, split_at=split_at)


def _layer(name: str) -> Callable[[MemoryFiles], Iterable[Path]]:
    return lambda brain: (path for path, entry in brain.entries.items() if entry.layer == name)


def _pitfalls(path: Path, kind: str) -> Iterable[Passage]:
    note = read_note(path)
    return note_passages(
        note, kind, split_at=max((h.level for h in note.headings if 1 < h.level < 4), default=0)
    )


def _session_files(brain: MemoryFiles) -> list[Path]:
    return [*session_paths(brain.workspace), *session_paths(brain.workspace, archived=True)]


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


def _digests(brain: MemoryFiles) -> Iterable[Path]:
    found = walk(brain.workspace.path(brain.workspace.config.daily_folder))
    return (path for path in found if not path.stem.endswith("-brief"))


SOURCES = [
    RecallSource("canonical", lambda brain: brain.canonical, _canonical),
    RecallSource("fact", _layer("fact"), read_markdown, is_note=True),
    RecallSource("rule", _layer("rule"), read_markdown, is_note=True),
    RecallSource("page", _layer("page"), read_markdown, is_note=True),
    RecallSource("pitfall", _layer("pitfall"), _pitfalls),
    RecallSource("index", _layer("index"), read_markdown),
    RecallSource("instructions", _layer("instructions"), read_markdown),
    RecallSource("learning", records.learning_files, records.learning_passages),
    RecallSource("plan", records.artifact_files("plan"), records.artifact_passages),
    RecallSource("checkpoint", records.artifact_files("checkpoint"), records.artifact_passages),
    RecallSource("insight", lambda brain: insight_files(brain.workspace), partial(read_markdown, split_at=2)),
    RecallSource("bank", _session_files, _bank_entries),
    RecallSource("digest", _digests, partial(read_markdown, split_at=2)),
]
