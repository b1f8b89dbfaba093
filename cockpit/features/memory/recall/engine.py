"""One ranked search over every source, by words and, with a model, by meaning."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.folders import cache_folder, key_for
from cockpit.base.files.paths import Memo
from cockpit.base.search import model
from cockpit.base.search.index import Index, Passage, Read
from cockpit.base.search.words import query_words
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import pick
from cockpit.core.sessions.session_files import SessionFiles
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.notes import read_note
from cockpit.features.memory.recall.conversations import Conversations, blended
from cockpit.features.memory.recall.hits import Hit, Only
from cockpit.features.memory.recall.sources import FORMAT, SOURCES

if TYPE_CHECKING:
    from cockpit.base.search.vectors import Vectors

_ALL = Only()
_CANDIDATES = 150
_MEANING = 0.6
"""The share of a score that comes from meaning."""
_UNRELATED = 0.25
"""Below this cosine, a passage that shares no word with the query is not a result."""
_SECOND_PASSAGE = 0.2
_INDEX_WEIGHT = 0.8
"""An index line repeats the words of the note it points to, which is the better answer."""


def notes_index(root: str | Path) -> Index:
    return Index(Path(cache_folder(), "recall", f"{key_for(root)}-{FORMAT}.sqlite"))


class Recall:
    """Call `refresh` to catch up with the files, and `refresh_talk` to search conversations too.

    `search` may be called from any thread.
    """

    def __init__(self, workspace: Workspace, *, meaning: bool = True) -> None:
        self.workspace = workspace
        self.index = notes_index(workspace.root)
        self._talk: Conversations | None = None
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
            for source in SOURCES:
                files |= dict.fromkeys(source.find(brain), partial(_read, source.read, source.kind))
            changed = self.index.update(files)
            if self._model_wanted:
                self._model_wanted = False
                self._load_model()
            if self._vectors:
                self.unembedded = self._vectors.fill(patience, progress)
            return changed

    def refresh_talk(self, progress: Callable[[int, int], None] | None = None) -> None:
        self._talk = self._talk or Conversations(Survey(self.workspace))
        self._talk.refresh(progress)

    def _load_model(self) -> None:
        if folder := model.model_folder(self.workspace):
            try:
                loaded = model.Model(folder)
            except CockpitError as error:
                self.warning = f"Searching by words alone. {error}"
                return
            from cockpit.base.search.vectors import Vectors

            self._vectors = Vectors(self.index, loaded)

    def search(
        self, query: str, limit: int, *, typing: bool = False, talk: bool = False, only: Only = _ALL
    ) -> list[Hit]:
        if not query_words(query):
            return []
        files = SessionFiles(self.workspace)
        session = only.session and pick([*files.read(), *files.archived()], only.session)
        only = replace(only, session=session.id if session else None)
        notes = []
        if replace(only, session=None) == _ALL:
            found = self._notes_for(query, _CANDIDATES if session else limit, typing)
            notes = [hit for hit in found if not session or hit.path == session.path]
        said = (
            self._talk.search(query, limit, only, typing)
            if talk and self._talk and self._talk.is_ready
            else []
        )
        return blended(query, notes, said, limit)

    def _notes_for(self, query: str, limit: int, typing: bool) -> list[Hit]:
        builds = self.index.builds
        hits = self._search(query, limit, typing)
        if builds == self.index.builds:
            return hits
        if self._vectors:
            self._vectors.fill(0)
        return self._search(query, limit, typing)

    def _search(self, query: str, limit: int, typing: bool) -> list[Hit]:
        wanted = max(_CANDIDATES, limit * 5)
        scores = _scaled(self.index.search(query, wanted, typing=typing))
        if self._vectors:
            scores = _fused(scores, self._vectors.search(query, wanted, scores))
        best = sorted(scores, key=lambda key: -scores[key])[:wanted]
        stored = self.index.passages(best)
        groups: dict[tuple[str, int], list[tuple[float, Passage]]] = {}
        for key in filter(stored.__contains__, best):
            path, passage = stored[key]
            groups.setdefault((path, passage.anchor), []).append((scores[key], passage))
        ranked = sorted(groups, key=lambda key: (-_whole(groups[key]), key))[:limit]
        hits = [Hit(Path(key[0]), groups[key][0][1], _whole(groups[key])) for key in ranked]
        # A bank entry's title opens with its session's number.
        return [
            replace(h, session=h.passage.title.split()[0]) if h.passage.kind == "bank" else h for h in hits
        ]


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
