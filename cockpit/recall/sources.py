"""Everything that recall searches. To search something more, add a `Source` to `SOURCES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cockpit.files import plain
from cockpit.files.dates import minute
from cockpit.memory.brain import Brain
from cockpit.memory.insights import insight_files
from cockpit.memory.notes import read_note
from cockpit.memory.places import walk
from cockpit.memory.startup import workspace_transcripts
from cockpit.recall import project_records as records
from cockpit.recall.passages import note_passages, pieces
from cockpit.recall.spoken import spoken_passages
from cockpit.search.index import Passage
from cockpit.sessions.folder import session_paths
from cockpit.sessions.reader import read_session

FORMAT = 1
"""Raise this when a source cuts its files differently, so that the index is built again."""


@dataclass(frozen=True, slots=True)
class Source:
    kind: str
    """Public, as a result's `kind`."""
    find: Callable[[Brain], Iterable[Path]]
    read: Callable[[Path, str], Iterable[Passage]]
    """Gets a file and `kind`. It is called only when the file has changed, and must not raise."""
    is_note: bool = False
    """Whether a result stands for the whole file, whose headline, Current View and links are shown."""
    on_request: bool = False


def read_markdown(path: Path, kind: str, split_at: int = 0) -> Iterable[Passage]:
    return note_passages(read_note(path), kind, split_at=split_at)


def _layer(name: str) -> Callable[[Brain], Iterable[Path]]:
    return lambda brain: (path for path, entry in brain.entries.items() if entry.layer == name)


def _pitfalls(path: Path, kind: str) -> Iterable[Passage]:
    note = read_note(path)
    return note_passages(
        note, kind, split_at=max((h.level for h in note.headings if 1 < h.level < 4), default=0)
    )


def _session_files(brain: Brain) -> list[Path]:
    return [*session_paths(brain.workspace), *session_paths(brain.workspace, archived=True)]


def _bank_entries(path: Path, kind: str) -> Iterator[Passage]:
    session, lines = read_session(path), read_note(path).lines
    for entry in session.banks:
        when = f", {minute(entry.when.ts)[: 16 if entry.when.timed else 10]}" if entry.when else ""
        title = f"{session.label}{when}: {plain.shorten(entry.summary, 90)}"
        body = entry.body.split("\n")
        top = next((i for i in range(entry.line, len(lines)) if lines[i].strip()), entry.line)
        for line, text in list(pieces(body, 0, len(body))) or [(0, entry.heading)]:
            yield Passage(kind, entry.line, top + line if line > 1 else entry.line, title, "", text)


def _digests(brain: Brain) -> Iterable[Path]:
    found = walk(brain.workspace.path(brain.workspace.config.daily_folder))
    return (path for path in found if not path.stem.endswith("-brief"))


SOURCES = [
    Source("fact", _layer("fact"), read_markdown, is_note=True),
    Source("rule", _layer("rule"), read_markdown, is_note=True),
    Source("page", _layer("page"), read_markdown, is_note=True),
    Source("pitfall", _layer("pitfall"), _pitfalls),
    Source("index", _layer("index"), read_markdown),
    Source("instructions", _layer("instructions"), read_markdown),
    Source("learning", records.learning_files, records.learning_passages),
    Source("plan", records.artifact_files("plan"), records.artifact_passages),
    Source("checkpoint", records.artifact_files("checkpoint"), records.artifact_passages),
    Source("insight", lambda brain: insight_files(brain.workspace), partial(read_markdown, split_at=2)),
    Source("bank", _session_files, _bank_entries),
    Source("digest", _digests, partial(read_markdown, split_at=2)),
    Source(
        "transcript", lambda brain: workspace_transcripts(brain.workspace), spoken_passages, on_request=True
    ),
]
