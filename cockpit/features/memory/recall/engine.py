"""One ranked search over every source, by words and, with a model, by meaning."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import cache_folder, key_for
from cockpit.base.files.paths import Memo
from cockpit.base.search import model
from cockpit.base.search.index import Index, Passage, Read
from cockpit.base.search.words import query_words
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.notes import read_note
from cockpit.features.memory.recall.sources import FORMAT, SOURCES

if TYPE_CHECKING:
    from cockpit.base.search.vectors import Vectors

_CANDIDATES = 150
_MEANING = 0.6
"""The share of a score that comes from meaning."""
_UNRELATED = 0.25
"""Below this cosine, a passage that shares no word with the query is not a result."""
_SECOND_PASSAGE = 0.2
_INDEX_WEIGHT = 0.8
"""An index line repeats the words of the note it points to, which is the better answer."""


@dataclass(frozen=True, slots=True)
class Hit:
    path: Path
    passage: Passage
    """The best of the note or entry."""
    score: float


class Recall:
    """Call `refresh` to catch up with the files. `search` touches only the index, from any thread."""

    def __init__(self, workspace: Workspace, *, transcripts: bool = False, meaning: bool = True) -> None:
        self.workspace = workspace
        self._sources = [source for source in SOURCES if transcripts or not source.on_request]
        # Transcripts get an index apart: their bulk would slow every other search and shift its ranking.
        name = f"{key_for(workspace.root)}-{FORMAT}{'-transcripts' * transcripts}.sqlite"
        self.index = Index(Path(cache_folder(), "recall", name))
        self._notes = Memo(read_note)
        self._brain: MemoryFiles | None = None
        self._vectors: Vectors | None = None
        self._model_wanted = meaning
        self._busy = threading.Lock()
        self.warning = ""
        """Why the model is not in use although there is one."""
        self.unembedded = 0

    @property
    def brain(self) -> MemoryFiles:
        self._brain = self._brain or MemoryFiles(self.workspace, self._notes)
        return self._brain

    @property
    def by_meaning(self) -> bool:
        return self._vectors is not None

    def refresh(
        self, patience: float = 3, progress: Callable[[int, int], object] | None = None
    ) -> list[Path]:
        """Index the files that changed, and return them. Embedding stops after `patience` seconds."""
        with self._busy:
            brain = self._brain = MemoryFiles(self.workspace, self._notes)
            files: dict[Path, Read] = {}
            for source in self._sources:
                files |= dict.fromkeys(source.find(brain), partial(_read, source.read, source.kind))
            changed = self.index.update(files)
            if self._model_wanted:
                self._model_wanted = False
                self._load_model()
            if self._vectors:
                self.unembedded = self._vectors.fill(patience, progress)
            return changed

    def _load_model(self) -> None:
        if folder := model.model_folder(self.workspace):
            try:
                loaded = model.Model(folder)
            except CockpitError as error:
                self.warning = f"Searching by words alone. {error}"
                return
            from cockpit.base.search.vectors import Vectors

            self._vectors = Vectors(self.index, loaded)

    def search(self, query: str, limit: int, *, typing: bool = False) -> list[Hit]:
        builds = self.index.builds
        hits = self._search(query, limit, typing)
        if builds == self.index.builds:
            return hits
        if self._vectors:
            self._vectors.fill(0)
        return self._search(query, limit, typing)

    def _search(self, query: str, limit: int, typing: bool) -> list[Hit]:
        if not query_words(query):
            return []
        wanted = max(_CANDIDATES, limit * 5)
        scores = _scaled(self.index.search(query, wanted, typing=typing))
        if self._vectors:
            scores = _fused(scores, self._vectors.search(query, wanted, scores))
        best = sorted(scores, key=lambda key: -scores[key])[:wanted]
        stored = self.index.passages(best)
        groups: dict[tuple[str, int], list[tuple[float, Passage]]] = {}
        said: set[tuple[str, str]] = set()
        for key in filter(stored.__contains__, best):
            path, passage = stored[key]
            if passage.kind == "transcript":
                # A fork repeats all that its parent said.
                if (passage.title, passage.text) in said:
                    continue
                said.add((passage.title, passage.text))
            groups.setdefault((path, passage.anchor), []).append((scores[key], passage))
        ranked = sorted(groups, key=lambda key: (-_whole(groups[key]), key))[:limit]
        return [Hit(Path(key[0]), groups[key][0][1], _whole(groups[key])) for key in ranked]


def _read(read: Callable[[Path, str], Iterable[Passage]], kind: str, path: Path) -> Iterable[Passage]:
    return read(path, kind)


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    top = max(scores.values(), default=0)
    return {key: score / top for key, score in scores.items()} if top > 0 else scores


def _fused(words: dict[int, float], cosines: dict[int, float]) -> dict[int, float]:
    """A passage that has no vector is judged by its words alone, so that it is not held back for that."""
    near = _scaled({key: max(0, c) for key, c in cosines.items() if key in words or c >= _UNRELATED})
    return {
        key: (1 - _MEANING) * words.get(key, 0) + _MEANING * near.get(key, words.get(key, 0))
        for key in words.keys() | near.keys()
    }


def _whole(group: list[tuple[float, Passage]]) -> float:
    """The score of a note or entry, from those of its passages, best first."""
    score = (group[0][0] + _SECOND_PASSAGE * (group[1][0] if group[1:] else 0)) / (1 + _SECOND_PASSAGE)
    return score * (_INDEX_WEIGHT if group[0][1].kind == "index" else 1)
