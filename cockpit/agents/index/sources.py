"""What the index holds of each file: a record, and the pieces in which its words and replies lie."""

import functools
import os
import weakref
import zlib
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from cockpit.agents.index.database import Damaged, Database
from cockpit.agents.index.packing import UNREADABLE, pack, unpack
from cockpit.agents.transcript import History, Piece, Reply, ThreadSummary
from cockpit.base.files.paths import Stamp

T = TypeVar("T")
_ONE_BY_ONE = 50
_records = weakref.WeakValueDictionary[tuple[bytes, bytes], "IndexedFile"]()
"""The records in use, by path and checksum. The app's surveys hold one copy between them."""


@functools.lru_cache(maxsize=4)
def _history(packed: bytes) -> History:
    return msgspec.msgpack.decode(packed, type=History) if packed else History()


class IndexedFile(msgspec.Struct, weakref=True):
    """A transcript, or the kept file that stands for one that is gone, as far as it has been read."""

    thread: str
    folder: str
    agent: str
    is_main: bool
    is_kept: bool = False
    id: int = 0
    stamp: Stamp | None = None
    offset: int = 0
    fingerprint: int = 0
    pieces: int = 0
    summary: ThreadSummary = msgspec.field(default_factory=ThreadSummary)
    """The summary, without its times. They and the history stay packed, or they would be most of the app's
    memory.
    """
    packed_summary: bytes = b""
    packed_history: bytes = b""
    session: str | None = None
    """The session under which its words were kept."""
    kept_name: str = ""
    """The name that its kept file has, or would have."""
    kept_until: int = 0
    """The offset that its kept file has reached."""
    kept_stamp: Stamp | None = None
    """How its kept file stood once it was written. Any other stamp may mean damage."""

    def summarize(self, summary: ThreadSummary) -> None:
        self.summary = msgspec.structs.replace(summary, typed=[], busy={})
        self.packed_summary = msgspec.msgpack.encode(summary)

    @property
    def whole_summary(self) -> ThreadSummary:
        packed = self.packed_summary
        return msgspec.msgpack.decode(packed, type=ThreadSummary) if packed else self.summary

    @property
    def history(self) -> History:
        """The file's history. Every survey in the process shares it, so it must never be changed."""
        return _history(self.packed_history)


class PackedPiece(NamedTuple):
    keys: bytes
    """The keys of the piece's replies, which tell quickly whether two files share any."""
    replies: bytes
    uses: bytes
    said: bytes

    @classmethod
    def of(cls, piece: Piece) -> "PackedPiece":
        return cls(
            sealed(array("q", [reply.key for reply in piece.replies]).tobytes()),
            pack(Piece(replies=piece.replies)) if piece.replies else b"",
            pack(Piece(uses=piece.uses)) if piece.uses else b"",
            pack(Piece(said=piece.said)) if piece.said else b"",
        )


def sealed(data: bytes, name: bytes = b"") -> bytes:
    return data + zlib.crc32(data, zlib.crc32(name)).to_bytes(4)


def unsealed(data: object, name: bytes = b"") -> bytes:
    if not (isinstance(data, bytes) and isinstance(name, bytes) and sealed(data[:-4], name) == data):
        raise Damaged("a checksum is wrong")
    return data[:-4]


def unpacked(data: bytes, kind: type[T]) -> T:
    try:
        return unpack(data, kind)
    except UNREADABLE as error:
        raise Damaged(str(error)) from error


_decode = msgspec.msgpack.Decoder(IndexedFile).decode


def _record(path: bytes, row: bytes) -> IndexedFile:
    data = unsealed(row, path)
    return _records.get((path, row[-4:])) or _records.setdefault((path, row[-4:]), _decode(data))


def load_sources(database: Database, paths: Sequence[str] | None = None) -> dict[str, IndexedFile]:
    """The index's records of `paths`, and perhaps more; with no `paths`, all. Copy a record to change it."""
    some = [*map(os.fsencode, paths)] if paths is not None and len(paths) <= _ONE_BY_ONE else None
    where = "" if some is None else f" WHERE path IN ({','.join('?' * len(some))})"
    rows = database.execute(f"SELECT path, record FROM sources{where}", some or ())
    return {os.fsdecode(path): _record(path, row) for path, row in rows}


def save_source(database: Database, path: str, source: IndexedFile) -> None:
    name = os.fsencode(path)
    source.id = source.id or database.execute("INSERT INTO sources(path) VALUES (?)", (name,)).lastrowid or 0
    record = sealed(msgspec.msgpack.encode(source), name)
    database.execute("UPDATE sources SET record = ? WHERE id = ?", (record, source.id))


def blobs(
    database: Database, source: IndexedFile, column: str, first: int = 0, end: int | None = None
) -> list[bytes]:
    """One field of `PackedPiece`, from each piece in turn."""
    end = source.pieces if end is None else end
    sql = f"SELECT {column} FROM pieces WHERE source = ? AND number >= ? AND number < ? ORDER BY number"
    found = [blob for (blob,) in database.execute(sql, (source.id, first, end))]
    if len(found) != end - first or not all(isinstance(blob, bytes) for blob in found):
        raise Damaged("a piece is missing")
    return found


def pieces(
    database: Database, source: IndexedFile, column: str, first: int = 0, end: int | None = None
) -> Iterator[Piece]:
    return (
        unpacked(blob, Piece) if blob else Piece() for blob in blobs(database, source, column, first, end)
    )


def replies_of(database: Database, source: IndexedFile) -> dict[int, Reply]:
    """A reply that was still being written comes again in the next piece."""
    return {reply.key: reply for piece in pieces(database, source, "replies") for reply in piece.replies}
