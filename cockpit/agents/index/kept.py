"""The kept files, in which a thread's token counts, and a filed thread's words, outlive its transcript.

They are the user's data, not a cache. docs/files.md describes the format.
"""

import contextlib
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec
import zstandard
from msgspec.structs import replace

from cockpit.agents.index.packing import UNREADABLE, pack
from cockpit.agents.index.place import ENDING, kept_folder
from cockpit.agents.index.sources import IndexedFile, unpacked
from cockpit.agents.transcript import History, Piece, ThreadSummary
from cockpit.base.files.atomic import read_bytes, write_bytes, write_together
from cockpit.base.files.errors import FileError
from cockpit.base.files.secrets import mask

VERSION = 1
_MOST_CLEAN = 10_000
_clean: set[int] = set()
"""These are the hashes of pieces that hold no secret. A busy thread is kept again and again."""


class _Version(msgspec.Struct):
    version: int


class KeptHeader(msgspec.Struct):
    version: int
    thread: str
    agent: str
    is_main: bool
    session: str | None
    summary: ThreadSummary
    history: History


def kept_name(path: str, source: IndexedFile) -> str:
    """A kept file's name. It has the first row's time, since a thread can begin its file again after a clean-
    up.
    """
    return f"{source.thread}.{zlib.crc32(os.fsencode(path)):08x}-{int(source.summary.head.started)}{ENDING}"


def _lines(path: str) -> Iterator[bytes]:
    data = read_bytes(path) or b""
    # A decompressor is given little at a time, since it copies whatever follows its own frame.
    frame, text, begun = zstandard.ZstdDecompressor().decompressobj(), b"", False
    for start in range(0, len(data), 1 << 14):
        rest = data[start : start + (1 << 14)]
        while rest:
            text, rest, begun = text + frame.decompress(rest), b"", True
            if frame.eof:
                yield from text.splitlines()
                rest, text, begun = frame.unused_data, b"", False
                frame = zstandard.ZstdDecompressor().decompressobj()
    if begun:
        raise zstandard.ZstdError("it ends too early")


def read_kept(path: str) -> tuple[KeptHeader, Iterator[Piece]]:
    """The pieces end in a FileError where the file is damaged."""

    def decoded() -> Iterator[KeptHeader | Piece]:
        lines = _lines(path)
        try:
            first = next(lines, b"")
            if msgspec.json.decode(first, type=_Version).version > VERSION:
                raise NewerFormat(path, "it was written by a newer Cockpit; upgrade this one")
            yield msgspec.json.decode(first, type=KeptHeader)
            yield from (msgspec.json.decode(line, type=Piece) for line in lines)
        except UNREADABLE as error:
            raise FileError(path, f"it is damaged, and was read only in part: {error}") from error

    records = decoded()
    header = next(records)
    assert isinstance(header, KeptHeader)
    return header, (piece for piece in records if isinstance(piece, Piece))


class NewerFormat(FileError):
    pass


def session_kept_at(path: str) -> str | None:
    """Words that one workspace kept must survive a reading from another, which does not know the session."""
    try:
        return read_kept(path)[0].session if os.path.exists(path) else None
    except NewerFormat:
        raise
    except FileError:
        return None


def masked_piece(piece: Piece) -> Piece:
    return replace(piece, said=[replace(one, text=mask(one.text)) for one in piece.said])


def masked_words(packed: bytes) -> bytes:
    """A packed piece of what was said comes back without its secrets."""
    if not packed or hash(packed) in _clean:
        return packed
    piece = unpacked(packed, Piece)
    if (masked := masked_piece(piece)) != piece:
        return pack(masked)
    if len(_clean) > _MOST_CLEAN:
        _clean.clear()
    _clean.add(hash(packed))
    return packed


def masked_header(header: KeptHeader) -> KeptHeader:
    """The thread's title, its subagents' subjects and its to-do items come from the conversation too."""
    summary, history = header.summary, header.history
    head = replace(summary.head, title=mask(summary.head.title))
    calls = [replace(call, text=mask(call.text)) for call in history.calls]
    todos = [replace(todo, text=mask(todo.text)) for todo in history.todos]
    history = replace(history, calls=calls, todos=todos)
    return replace(header, summary=replace(summary, head=head), history=history)


def _holds_more(path: str, header: KeptHeader, packed: Sequence[bytes]) -> bool:
    """This tells whether what can be read of the file has a word, a token or a minute that the new lacks."""
    pieces = [unpacked(blob, Piece) for blob in packed if blob]
    words = {said.id for piece in pieces for said in piece.said}
    outputs = {reply.key: reply.output for piece in pieces for reply in piece.replies}
    with contextlib.suppress(FileError):
        old, old_pieces = read_kept(path)
        if old.summary.last_active > header.summary.last_active:
            return True
        for piece in old_pieces:
            if any(said.id not in words for said in piece.said):
                return True
            if any(reply.output > outputs.get(reply.key, -1) for reply in piece.replies):
                return True
    return False


def spare_if_fuller(path: str, header: KeptHeader, packed: Sequence[bytes]) -> None:
    """A kept file that holds more than its successor gets a second name, and so is still read."""
    if os.path.exists(path) and _holds_more(path, header, packed):
        data = read_bytes(path) or b""
        write_bytes(f"{path.removesuffix(ENDING)}-{zlib.crc32(data):08x}{ENDING}", data, mode=0o600)


def kept_bytes(header: KeptHeader, packed: Iterable[bytes]) -> bytes:
    return b"".join([pack(header), *packed])


def write_kept(files: dict[str, bytes]) -> dict[str, FileError]:
    """Write kept files, and return why any failed.

    This waits for the disk, since a transcript may be gone after a power cut.
    """
    changed, failures = {}, {}
    for path, data in files.items():
        try:
            if not os.path.isdir(folder := os.path.dirname(path)):
                os.makedirs(kept_folder(), mode=0o700, exist_ok=True)
                os.makedirs(folder, mode=0o700, exist_ok=True)
            if read_bytes(path) != data:
                changed[path] = data
        except (OSError, FileError) as error:
            failures[path] = error if isinstance(error, FileError) else FileError(path, error)
    return failures | write_together(changed, 0o600)


def mask_kept_file(path: str) -> None:
    """This takes the secrets out of a kept file. A damaged one is left, or its unread part would be lost."""
    with contextlib.suppress(FileError):
        header, pieces = read_kept(path)
        write_kept({path: kept_bytes(masked_header(header), [pack(masked_piece(one)) for one in pieces])})
