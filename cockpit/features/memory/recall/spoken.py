"""A transcript's conversation as passages to search."""

from collections.abc import Iterator
from pathlib import Path

from cockpit.agents.claude.spoken import Spoken
from cockpit.base.files.dates import minute
from cockpit.base.search.index import Passage
from cockpit.features.memory.recall.passages import pieces


def spoken_passages(path: Path, kind: str) -> Iterator[Passage]:
    for number, who, ts, said in Spoken.of(path).said:
        lines = said.split("\n")
        for _, text in pieces(lines, 0, len(lines)):
            # Transcripts are too long to embed: it would take hours.
            yield Passage(kind, number, number, f"{who}, {minute(ts)}" if ts else who, "", text, False)
