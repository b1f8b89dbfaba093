"""Searching an index by meaning. Importing this needs the `semantic` extra."""

import sqlite3
import time
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from cockpit.base.search.index import NEW_EDITION, Index
from cockpit.base.search.model import Model, cosines_of

_BATCH = 32
_WAITING = "FROM passages WHERE embeddable AND id NOT IN (SELECT id FROM vectors)"


class Vectors:
    def __init__(self, index: Index, model: Model) -> None:
        self._index, self._model = index, model
        self._edition = ""
        self._loaded: tuple[NDArray[np.int64], NDArray[np.float32]] | None = None

    def fill(self, seconds: float, progress: Callable[[int, int], object] | None = None) -> int:
        """Embed passages that have no vector yet, for about this long. Returns how many are left."""
        deadline = time.monotonic() + seconds
        waiting = self._index.run(self._waiting)
        done = 0
        while done < len(waiting) and time.monotonic() < deadline:
            stored = self._index.passages(waiting[done : done + _BATCH])
            texts = [f"{p.title}. {p.heading}\n{p.text}" for _, p in stored.values()]
            self._keep([(v.tobytes(), key) for key, v in zip(stored, self._model.embed(texts), strict=True)])
            done = min(done + _BATCH, len(waiting))
            if progress:
                progress(done, len(waiting))
        self._index.run(self._load)
        return len(waiting) - done

    def _waiting(self, database: sqlite3.Connection) -> list[int]:
        if database.execute("SELECT value FROM facts WHERE name = 'model'").fetchone() != (self._model.id,):
            with database:
                database.execute("BEGIN IMMEDIATE")
                database.execute("DELETE FROM vectors")
                database.execute("UPDATE facts SET value = ? WHERE name = 'model'", (self._model.id,))
                database.execute(NEW_EDITION)
        return [key for (key,) in database.execute(f"SELECT id {_WAITING} ORDER BY id DESC")]

    def _keep(self, rows: list[tuple[bytes, int]]) -> None:
        def write(database: sqlite3.Connection) -> None:
            with database:
                database.execute("BEGIN IMMEDIATE")
                database.executemany(
                    "INSERT OR REPLACE INTO vectors SELECT id, ? FROM passages WHERE id = ?", rows
                )
                database.execute(NEW_EDITION)

        self._index.run(write)

    def _load(self, database: sqlite3.Connection) -> None:
        (edition,) = database.execute("SELECT value FROM facts WHERE name = 'edition'").fetchone()
        if edition == self._edition:
            return
        rows = database.execute("SELECT id, vector FROM vectors ORDER BY id").fetchall()
        if len({len(vector) for _, vector in rows}) > 1:
            raise sqlite3.DatabaseError("the vectors differ in size")
        matrix = np.frombuffer(b"".join(vector for _, vector in rows), dtype=np.float32)
        ids = np.array([key for key, _ in rows], dtype=np.int64)
        self._edition, self._loaded = edition, (ids, matrix.reshape(len(rows), -1)) if rows else None

    def search(self, query: str, limit: int, also: Iterable[int]) -> dict[int, float]:
        """The cosines of the nearest passages, and of those in `also` that have a vector."""
        if self._loaded is None:
            return {}
        ids, matrix = self._loaded
        cosines = cosines_of(matrix, self._model.embed([query])[0])
        nearest = np.argpartition(-cosines, min(limit, len(ids)) - 1)[:limit]
        rows = np.union1d(nearest, np.flatnonzero(np.isin(ids, list(also))))
        return dict(zip(ids[rows].tolist(), cosines[rows].tolist(), strict=True))
