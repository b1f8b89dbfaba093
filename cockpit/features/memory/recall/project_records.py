"""Learnings, plans and checkpoints as passages."""

from collections.abc import Callable, Iterator
from pathlib import Path

from cockpit.base.files.errors import FileError
from cockpit.base.files.text import read_document
from cockpit.base.search.index import Passage
from cockpit.core.timeline import learnings
from cockpit.core.timeline.artifacts import Artifacts, parse_artifact
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.recall.passages import pieces


def learning_files(brain: MemoryFiles) -> list[Path]:
    return [path for path in TimelineFolders(brain.workspace).files(learnings.NAME) if path.exists()]


def learning_passages(path: Path, kind: str) -> Iterator[Passage]:
    for row in learnings.current_in(path):
        title = f"Learning: {row.key} ({row.type})"
        yield Passage(
            kind, row.line, row.line, title, "", "\n".join((row.insight, *row.files)), ts=int(row.ts or 0)
        )


def artifact_files(kind: str) -> Callable[[MemoryFiles], list[Path]]:
    return lambda brain: [artifact.path for artifact in Artifacts(TimelineFolders(brain.workspace)).of(kind)]


def artifact_passages(path: Path, kind: str) -> Iterator[Passage]:
    try:
        artifact = parse_artifact(kind, read_document(path))
    except FileError:
        return
    lines, title = artifact.body.split("\n"), f"{kind.capitalize()}: {artifact.title}"
    for line, text in pieces(lines, 0, len(lines)):
        yield Passage(kind, 1, artifact.line + line - 1, title, "", text, ts=int(artifact.ts))
