"""This module keeps an embedding for each phrasing. Importing it needs the `semantic` extra."""

import math
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cockpit.base.search.model import Model, cosines_of
from cockpit.features.calibration import phrasings
from cockpit.features.calibration.store import Store, reading, writing

_BATCH = 20
_CHUNK = 2048


def _pack(vectors: NDArray[np.float32]) -> bytes:
    """Pack the vectors and their centre, each as a scale and a byte for each dimension.

    That is a quarter of the size, and moves a cosine by about 0.001.
    """
    centre = vectors.mean(axis=0)
    vectors = np.vstack([vectors, centre / max(float(np.linalg.norm(centre)), 1e-9)])
    scales = (np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9) / 127).astype("<f4")
    return np.hstack([scales.view(np.int8), np.rint(vectors / scales).astype(np.int8)]).tobytes()


def unembedded(store: Store, model: str) -> list[int]:
    """Find the rows that lack embeddings.

    Those put away count too: the analyser must not learn them again.
    """
    sql = "SELECT id FROM rows WHERE id NOT IN (SELECT row FROM vectors WHERE model = ?) ORDER BY id DESC"
    return [number for (number,) in store.run(sql, model)]


def _texts(store: Store, row: int) -> list[str]:
    """The row's content comes first."""
    content = [text for (text,) in store.run("SELECT content FROM rows WHERE id = ?", row)]
    return content + phrasings.of_row(store, row)


def backfill(model: Model, seconds: float = math.inf) -> int:
    """Embed the rows that lack it, outside any lock, for about this long. Returns how many were done."""
    deadline, done = time.monotonic() + seconds, 0
    with reading() as store:
        waiting = unembedded(store, model.kind)
    for start in range(0, len(waiting), _BATCH):
        with reading() as store:
            batch = {row: _texts(store, row) for row in waiting[start : start + _BATCH]}
        packed = {row: _pack(model.embed(texts)) for row, texts in batch.items() if texts}
        with writing() as store:
            for row in (row for row in packed if _texts(store, row) == batch[row]):
                values = row, model.kind, len(batch[row]) + 1, packed[row]
                store.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", *values)
                done += 1
        if time.monotonic() > deadline:
            break
    return done


class Embedded:
    """This holds the stored vectors in memory."""

    def __init__(self, store: Store, model: Model) -> None:
        self._model = model
        found = store.run("SELECT row, count, packed FROM vectors WHERE +model = ?", model.kind).fetchall()
        self.rows: list[int] = [row for row, _, _ in found]
        self._ends = np.cumsum([count for _, count, _ in found], dtype=np.int64)
        self._starts = np.concatenate([[0], self._ends[:-1]]).astype(np.int64)
        packed = np.frombuffer(b"".join([packed for _, _, packed in found]), dtype=np.int8)
        self._matrix = packed.reshape(int(self._ends[-1]), -1) if found else packed

    def _cosines(self, text: str) -> NDArray[np.float32]:
        query, matrix = self._model.embed([text])[0], self._matrix
        # In pieces the floats never leave the processor's cache.
        parts = [
            cosines_of(matrix[start : start + _CHUNK, 4:].astype(np.float32), query)
            for start in range(0, len(matrix), _CHUNK)
        ]
        scales = matrix[:, :4].copy().view("<f4")[:, 0]
        return np.asarray(np.concatenate(parts) * scales, dtype=np.float32)

    def nearness(self, prompt: str) -> dict[int, float]:
        """Return, for each row, the mean of its best phrasing's cosine and its centre's.

        The best alone rewards a chance likeness to one example; the centre alone blurs them all.
        """
        if not self.rows:
            return {}
        cosines = self._cosines(prompt)
        centres = cosines[self._ends - 1].copy()
        cosines[self._ends - 1] = -1
        best = np.maximum.reduceat(cosines, self._starts)
        return dict(zip(self.rows, ((best + centres) / 2).tolist(), strict=True))

    def likeness(self, content: str) -> dict[int, float]:
        """Return, for each row, the cosine of its content."""
        return (
            dict(zip(self.rows, self._cosines(content)[self._starts].tolist(), strict=True))
            if self.rows
            else {}
        )


def cosines_with(model: Model, text: str, others: Sequence[str]) -> list[float]:
    vectors = model.embed([text, *others])
    return [float(cosine) for cosine in cosines_of(vectors[1:], vectors[0])]
