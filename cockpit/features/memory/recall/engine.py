"""Recall is one ranked search over every source, by words and, with a model, by meaning."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from msgspec.structs import replace

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import cache_folder, key_for
from cockpit.base.files.paths import Memo
from cockpit.base.search import model
from cockpit.base.search.index import Home, Index, Passage, Read
from cockpit.base.search.words import STOP_WORDS, all_words, query_words
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import pick
from cockpit.core.sessions.session_files import SessionFiles
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.insights import remove_insights
from cockpit.features.memory.lineage import Lineage
from cockpit.features.memory.notes import read_note
from cockpit.features.memory.recall.conversations import Conversations, blended
from cockpit.features.memory.recall.hits import Hit, Only
from cockpit.features.memory.recall.sources import FORMAT, SOURCES
from cockpit.features.memory.recall.times import time_in

if TYPE_CHECKING:
    from cockpit.base.search.vectors import Vectors

_ALL = Only()
_CANDIDATES = 150
_MEANING = 0.6
"""This is the share of a score that comes from meaning."""
_UNRELATED = 0.25
"""Below this cosine, a passage that shares no word with the query is not a result."""
_RETIRED, _MOST_THEN = 0.5, 2000
_VAGUE = set(all_words("done work worked working happen happened changed decide decided note notes noted"))
"""These words add nothing to a question about a time."""
_SECOND_PASSAGE = 0.2
_INDEX_WEIGHT = 0.8
"""An index line repeats the words of the note it points to, which is the better answer."""


def notes_index(root: str | Path) -> Index:
    return Index(Path(cache_folder(), "recall", f"{key_for(root)}-{FORMAT}.sqlite"))


_models: WeakValueDictionary[Path, model.Model] = WeakValueDictionary()
"""The workspaces on one board share a model, which is large."""


class Recall:
    """Call `refresh` to catch up with the files, and `refresh_conversations` to search conversations too.

    `search` may be called from any thread.
    """

    def __init__(
        self, workspace: Workspace, *, meaning: bool = True, clock: Callable[[], float] = time.time
    ) -> None:
        self.workspace, self.clock = workspace, clock
        self.index = notes_index(workspace.root)
        self._talk: Conversations | None = None
        self._notes = Memo(read_note)
        self._memory: MemoryFiles | None = None
        self._vectors: Vectors | None = None
        self._model_wanted = meaning
        self._busy = threading.Lock()
        self.warning = ""
        """The warning says why the model is not in use although there is one."""
        self.unembedded = 0
        self._last_coverage: Callable[[], float] = lambda: 1
        self._lineage = Lineage((), {})

    @property
    def memory(self) -> MemoryFiles:
        self._memory = self._memory or MemoryFiles(self.workspace, self._notes)
        return self._memory

    @property
    def by_meaning(self) -> bool:
        return self._vectors is not None

    @property
    def found_little(self) -> bool:
        """Whether no note held even half the words of the last search."""
        return self._last_coverage() < 0.5

    def refresh(
        self, patience: float = 3, progress: Callable[[int, int], object] | None = None
    ) -> list[Path]:
        """Index the files that changed, and return them. Embedding stops after `patience` seconds."""
        with self._busy:
            memory = self._memory = MemoryFiles(self.workspace, self._notes)
            files: dict[Path, Read] = {}
            for source in SOURCES:
                files |= dict.fromkeys(source.find(memory), partial(_read, memory, source.read, source.kind))
            changed = self.index.update(files)
            retiring = self.index.passages(self.index.retiring()).values()
            self._lineage = Lineage(files, {Path(path): one.retires.split("\n") for path, one in retiring})
            if self._model_wanted:
                self._model_wanted = False
                self._load_model()
            if self._vectors:
                self.unembedded = self._vectors.fill(patience, progress)
            return changed

    def refresh_conversations(self, progress: Callable[[int, int], None] | None = None) -> None:
        self._talk = self._talk or Conversations(Survey(self.workspace))
        self._talk.refresh(progress)

    def _load_model(self) -> None:
        if folder := model.model_folder(self.workspace):
            try:
                loaded = _models[folder] = _models.get(folder) or model.Model(folder)
            except CockpitError as error:
                self.warning = f"Searching by words alone. {error}"
                return
            from cockpit.base.search.vectors import Vectors

            self._vectors = Vectors(self.index, loaded)

    def search(
        self,
        query: str,
        limit: int,
        *,
        typing: bool = False,
        talk: bool = False,
        only: Only = _ALL,
        literal: bool = False,
    ) -> list[Hit]:
        """Unless the query is `literal`, typos are mended, and a time puts what is from then first."""
        if not query_words(query):
            return []
        files = SessionFiles(self.workspace)
        session = only.session and pick([*files.read(), *files.archived()], only.session)
        only = replace(only, session=session.id if session else None)
        talks = self._talk if talk and self._talk and self._talk.is_ready else None

        def found(words: str, then: tuple[float, float] | None) -> list[Hit]:
            notes, said = [], []
            if replace(only, session=None) == _ALL:
                meant = words if literal else self.index.mend(words, typing=typing)
                hits = self._notes_for(meant, _CANDIDATES if session else limit, typing, then)
                notes = [hit for hit in hits if not session or hit.path == session.path]
            if talks and words:
                narrow = (
                    replace(only, since=max(only.since, then[0]), until=min(only.until, then[1]))
                    if then
                    else only
                )
                said = talks.search(words, limit, narrow, typing)
            elif talks and then and only == _ALL:
                said = talks.begun_between(*then, limit)
            return blended(words, notes, said, limit)

        if literal or not (timed := time_in(query, self.clock())):
            return found(query, None)
        rest = timed[0] if set(all_words(timed[0])) - STOP_WORDS - _VAGUE else ""
        first = found(rest, timed[1:])
        seen = {(hit.path, hit.passage.anchor) for hit in first}
        floor = first[-1].score if first else 1
        at_any_time = found(query, None) if rest else []
        later = (hit for hit in at_any_time if (hit.path, hit.passage.anchor) not in seen)
        # A note that names the phrase itself, or has no date of its own, still gets a place.
        return self._current_first(
            [
                *first[: max(2, limit - 2) if rest else limit],
                *(replace(h, score=h.score * floor) for h in later),
            ]
        )[:limit]

    def _notes_for(self, query: str, limit: int, typing: bool, then: tuple[float, float] | None) -> list[Hit]:
        builds = self.index.builds
        hits = self._search(query, limit, typing, then)
        if builds == self.index.builds:
            return hits
        if self._vectors:
            self._vectors.fill(0)
        return self._search(query, limit, typing, then)

    def _search(self, query: str, limit: int, typing: bool, then: tuple[float, float] | None) -> list[Hit]:
        wanted, among = max(_CANDIDATES, limit * 5), then and self.index.between(*then, _MOST_THEN)
        matched = self.index.search(query, wanted, typing=typing, among=among) if query else {}
        coverage = self._last_coverage = partial(self.index.coverage, query, matched, typing=typing)
        scores = _scaled(matched)
        if self._vectors and query:
            scores = _fused(scores, self._vectors.search(query, wanted, among or scores), coverage())
        if among is not None and not (query and scores.keys() & among):
            # With nothing else to go by, the newest come first.
            scores = {key: 0.5 / (1 + place / 100) for place, key in enumerate(among[: 2 if query else None])}
        best = sorted(scores.keys() & among if among is not None else scores, key=lambda key: -scores[key])[
            :wanted
        ]
        homes, groups = self.index.homes(best), dict[Home, list[int]]()
        for key in filter(homes.__contains__, best):
            groups.setdefault(homes[key], []).append(key)
        whole = {keys[0]: _whole([scores[key] for key in keys], home[2]) for home, keys in groups.items()}
        # Some to spare, for the places of retired notes.
        most = limit + min(limit, len(self._lineage.successors))
        ranked = sorted(whole, key=lambda key: (-whole[key], homes[key]))[:most]
        stored = self.index.passages(ranked)
        hits = [
            Hit(Path(stored[key].path), stored[key].passage, whole[key]) for key in ranked if key in stored
        ]
        # A bank entry's title opens with its session's number.
        hits = [
            replace(h, session=h.passage.title.split()[0]) if h.passage.kind == "bank" else h for h in hits
        ]
        return self._current_first(hits)[:limit]

    def _current_first(self, hits: list[Hit]) -> list[Hit]:
        """What replaced a note takes that note's place, and the note itself falls back."""
        retired, found = self._lineage.successors, dict[tuple[Path, int], Hit]()
        for hit in hits:
            if hit.path in retired and not hit.is_retired:
                holder = self._lineage.chain(hit.path)[-1]
                if holder not in retired:
                    for _, passage in self.index.passages(self.index.first_of(holder)).values():
                        found.setdefault((holder, passage.anchor), Hit(holder, passage, hit.score))
                hit = replace(hit, score=hit.score * _RETIRED, is_retired=True, replaced_by=retired[hit.path])
            found.setdefault((hit.path, hit.passage.anchor), hit)
        return sorted(found.values(), key=lambda hit: -hit.score)


def _read(
    memory: MemoryFiles, read: Callable[[Path, str], Iterable[Passage]], kind: str, path: Path
) -> Iterable[Passage]:
    return (
        one if one.ts else one._replace(ts=int(memory.versions.changed_at(path))) for one in read(path, kind)
    )


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    top = max(scores.values(), default=0)
    return {key: score / top for key, score in scores.items()} if top > 0 else scores


def _fused(words: dict[int, float], cosines: dict[int, float], sure: float) -> dict[int, float]:
    """Combine the scores of words and meaning.

    Words count by `sure`, the share of the query that they matched.
    """
    near = _scaled({key: max(0, c) for key, c in cosines.items() if key in words or c >= _UNRELATED})
    share = (1 - _MEANING) * sure
    return {
        key: share * words.get(key, 0) + (1 - share) * near.get(key, words.get(key, 0))
        for key in words.keys() | near.keys()
    }


def _whole(scores: list[float], kind: str) -> float:
    """Return the score of a note or entry from those of its passages, which come best first."""
    score = (scores[0] + _SECOND_PASSAGE * (scores[1] if scores[1:] else 0)) / (1 + _SECOND_PASSAGE)
    return score * (_INDEX_WEIGHT if kind == "index" else 1)


def forget_insights(workspace: Workspace, thread: str) -> None:
    """Remove the insights that came from a thread, and the index that holds their words."""
    if remove_insights(workspace.root, thread):
        notes_index(str(workspace.root)).delete()
