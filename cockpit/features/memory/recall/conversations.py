"""This module searches what was said in the workspace's threads."""

import threading
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from cockpit.agents.index import words
from cockpit.agents.index.catalog import Sources
from cockpit.agents.index.conversation import said_backward
from cockpit.agents.index.database import Database, run
from cockpit.agents.index.update import Progress
from cockpit.agents.transcript import USER
from cockpit.base.files.dates import minute
from cockpit.base.search.index import Passage
from cockpit.base.search.ranking import rank
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.recall.hits import Hit, Only
from cockpit.features.memory.recall.passages import pieces

_NOTES_FOR_EACH = 2


class Conversations:
    """Conversations are searched by words alone, since embedding them would take hours."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._busy = survey, threading.Lock()
        self._threads: list[str] = []
        self.is_ready = False

    def refresh(self, progress: Progress | None = None) -> None:
        with self._busy:
            if self.is_ready:
                self._survey.refresh()
            self._threads = self._survey.own_threads(progress)
            sources = [
                one for thread in self._threads for one in self._survey.threads.sources(thread).values()
            ]
            if run(lambda database: words.behind(database, sources)):
                self._survey.threads.index.ask(
                    self._threads, lambda db, found: words.add_words(db, [*found.values()], progress)
                )
            self.is_ready = True

    def _session_at(self, found: words.FoundWords) -> str | None:
        return self._survey.payer_of(found.source.thread, found.said.ts) or found.source.session

    def search(self, query: str, limit: int, only: Only, typing: bool) -> list[Hit]:
        def is_wanted(thread: str) -> bool:
            earlier = (session for session, _ in survey.filing.binding(thread).earlier)
            return only.session in (None, survey.payer_of(thread), *earlier)

        def find(database: Database, sources: Sources) -> list[Hit]:
            words.add_words(database, [*sources.values()])
            paths = {source.id: path for path, source in sources.items()}
            wanted = words.Wanted(only.by_user, only.since, only.until)
            hits: dict[tuple[str, int], Hit] = {}
            for found in words.search(database, [*sources.values()], query, wanted, 5 * limit + 20, typing):
                said, thread, session = found.said, found.source.thread, self._session_at(found)
                if (thread, said.turn) not in hits and only.session in (None, session):
                    title = f"{said.who}, {minute(said.ts)}" if said.ts else said.who
                    passage = Passage(
                        "transcript",
                        said.line,
                        said.line,
                        title,
                        "",
                        _best_part(query, said.text),
                        ts=int(said.ts),
                    )
                    around = words.exchange_around(database, found)
                    path = Path(paths[found.source.id])
                    hits[thread, said.turn] = Hit(path, passage, found.score, session, thread, tuple(around))
                if len(hits) == limit:
                    break
            return list(hits.values())

        with self._busy:
            survey = self._survey
            return survey.threads.index.ask(filter(is_wanted, self._threads), find)

    def begun_between(self, since: float, until: float, limit: int) -> list[Hit]:
        """Return the first thing that the user said in each thread between two times, the newest first."""

        def find(database: Database, sources: Sources) -> Iterator[Hit]:
            for path, source in sources.items():
                earlier = takewhile(lambda said: said.ts >= since, said_backward(database, [source]))
                for said in [s for s in earlier if s.ts < until and s.who == USER and not s.is_command][-1:]:
                    title, session = f"{said.who}, {minute(said.ts)}", self._survey.payer_of(source.thread)
                    passage = Passage(
                        "transcript", said.line, said.line, title, "", said.text[:700], ts=int(said.ts)
                    )
                    yield Hit(Path(path), passage, 0.5, session, source.thread, (said,))

        with self._busy:
            threads = self._survey.threads
            recent = [thread for thread in self._threads if threads.active_since(thread, since)]
            hits = threads.index.ask(recent, lambda database, sources: list(find(database, sources)))
        return sorted(hits, key=lambda hit: -hit.passage.ts)[:limit]


def _best_part(query: str, text: str) -> str:
    lines = text.split("\n")
    parts = [part for _, part in pieces(lines, 0, len(lines))] or [text]
    best = rank(query, dict(enumerate(parts)))[:1] if parts[1:] else []
    return parts[best[0].key if best else 0]


def blended(query: str, notes: list[Hit], talk: list[Hit], limit: int) -> list[Hit]:
    """Mix notes with what was said.

    Notes keep their order and two places in three, and the better fit leads.
    """
    texts = {place: (hit.passage.title, hit.passage.text) for place, hit in enumerate(notes[:3])}
    coverage = {match.key: match.coverage for match in rank(query, texts)} if talk else {}
    best = max((match.coverage for match in rank(query, {0: talk[0].passage.text})), default=0) if talk else 0
    first = 0 if best > max(coverage.values(), default=0) else _NOTES_FOR_EACH
    hits = list(notes)
    for number, hit in enumerate(talk):
        place = min(len(hits), first + number * (_NOTES_FOR_EACH + 1))
        # The two indexes' scores cannot be compared, so it gets one that fits its place.
        above, below = hits[place - 1].score if place else 1.0, hits[place].score if hits[place:] else 0
        hits.insert(place, replace(hit, score=max(below, above * 0.99)))
    return hits[:limit]
