"""This module reads from the index what the user and the main threads did, step by step."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from cockpit.agents.index.catalog import Sources
from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, pieces
from cockpit.agents.transcript import DEEDS, USER
from cockpit.base.files import phrases
from cockpit.core.sessions.survey import Survey


class ThreadStep(NamedTuple):
    ts: float
    kind: str
    """The kind is "prompt", "command" (a slash command), "edit", "shell", "failed", "read" or "web"."""
    text: str
    thread: str
    size: int = 0


class Habit(NamedTuple):
    kind: str
    subject: frozenset[str]
    """These are the words by which the habit is known again next month."""
    message: str
    steps: list[ThreadStep]
    before: int = 0
    """How many such steps the period before this one had."""

    @property
    def checksums(self) -> frozenset[int]:
        """These are stored in place of its words, so that no word outlives a forgotten thread."""
        return frozenset(zlib.crc32(f"{self.kind} {word}".encode(errors="replace")) for word in self.subject)

    @property
    def trend(self) -> str:
        return f"{phrases.count(len(self.steps), 'time')}, against {self.before} in the 30 days before"


Thread = list[ThreadStep]


def _steps(database: Database, source: IndexedFile) -> Iterator[ThreadStep]:
    thread, history = source.thread, source.history
    for said in (said for piece in pieces(database, source, "said") for said in piece.said):
        if said.who == USER and said.turn not in history.rewound:
            yield ThreadStep(said.ts, "command" if said.is_command else "prompt", said.text, thread)
    yield from (ThreadStep(edit.ts, "edit", edit.text, thread) for edit in history.edits if not edit.failed)
    uses = [use for piece in pieces(database, source, "uses") for use in piece.uses if use.kind in DEEDS]
    failed = {(use.ts, use.name) for use in uses if use.kind == "failed"}
    for use in (use for use in uses if use.kind != "shell" or (use.ts, use.name) not in failed):
        yield ThreadStep(use.ts, use.kind, use.name, thread, use.size)


def read_steps(survey: Survey, since: float) -> list[Thread]:
    """Return each thread's steps. A script's threads are left out, and what a fork copied counts once."""

    def read(database: Database, sources: Sources) -> list[Thread]:
        seen, threads = set[tuple[float, str, str]](), []
        for source in sorted(sources.values(), key=lambda one: one.summary.copied_until):
            if source.is_main and not source.summary.head.scripted:
                own = [s for s in _steps(database, source) if s.ts >= since and s[:3] not in seen]
                seen.update(step[:3] for step in own)
                threads.append(sorted(own, key=lambda step: step.ts))
        return threads

    own = (thread for thread in survey.own_threads() if not survey.filing.binding(thread).role)
    return survey.threads.index.ask([t for t in own if survey.threads.active_since(t, since)], read)


def turns_of(thread: Thread) -> Iterator[Thread]:
    starts = [at for at, step in enumerate(thread) if step.kind in ("prompt", "command") or not at]
    return (thread[start:end] for start, end in zip(starts, [*starts[1:], len(thread)], strict=False))
