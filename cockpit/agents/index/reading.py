"""Reading what is new in one file, outside any transaction."""

import itertools
import zlib
from dataclasses import dataclass, field

import msgspec

from cockpit.agents.index.database import Damaged, Database
from cockpit.agents.index.forgotten import Forgotten
from cockpit.agents.index.kept import kept_name, masked_header, masked_piece, read_kept
from cockpit.agents.index.place import KEPT
from cockpit.agents.index.sources import IndexedFile, PackedPiece, sealed, unsealed
from cockpit.agents.reader import TranscriptReader
from cockpit.agents.registry import AGENTS
from cockpit.agents.transcript import DEEDS, History, Piece, TranscriptFile
from cockpit.base.files.errors import FileError
from cockpit.base.files.jsonl import fingerprint, opened
from cockpit.base.files.paths import stamp

_LINES_IN_A_PIECE = 2000
_NEWLINE = ord("\n")


@dataclass
class Reading:
    path: str
    before: IndexedFile | None
    """What the index held when this began."""
    source: IndexedFile
    pieces: list[PackedPiece] = field(default_factory=list)
    reader: bytes = b""
    problem: FileError | None = None
    has_secrets: bool = False
    """Whether it is a kept file in which an earlier release left a secret."""

    def add(self, piece: Piece, forgotten: Forgotten) -> None:
        piece.said = forgotten.without(self.source.thread, piece.said)
        if forgotten.holds(self.source.thread, 0):
            piece.uses = [
                u for u in piece.uses if u.kind not in DEEDS or not forgotten.holds(self.source.thread, u.ts)
            ]
        if piece.said or piece.replies or piece.uses:
            self.pieces.append(PackedPiece.of(piece))

    def end(self, history: History, forgotten: Forgotten) -> None:
        forgotten.blank(self.source.thread, history)
        self.source.packed_history = msgspec.msgpack.encode(history)


def read_file(
    database: Database, file: TranscriptFile, before: IndexedFile | None, forgotten: Forgotten
) -> Reading:
    # Stamped before it is read: a file that changes in between is then read again next time.
    source = IndexedFile(file.thread, file.folder, file.agent, file.is_main, stamp=stamp(file.path))
    reading = Reading(file.path, before, source)
    try:
        if file.agent == KEPT:
            _read_kept(reading, forgotten)
        else:
            _read_transcript(database, reading, forgotten)
    except (OSError, FileError) as error:
        reading.problem = error if isinstance(error, FileError) else FileError(file.path, error)
        reading.source.stamp = None
    return reading


def _read_kept(reading: Reading, forgotten: Forgotten) -> None:
    source = reading.source
    source.is_kept = True
    stored, pieces = read_kept(reading.path)
    header = masked_header(stored)
    reading.has_secrets = header != stored
    source.agent, source.is_main, source.session = header.agent, header.is_main, header.session
    source.summarize(header.summary)
    reading.end(header.history, forgotten)
    for piece in pieces:
        masked = masked_piece(piece)
        reading.has_secrets |= masked != piece
        reading.add(masked, forgotten)


def _stored_reader(database: Database, source: IndexedFile) -> TranscriptReader:
    row = database.execute("SELECT reader FROM readers WHERE source = ?", (source.id,)).fetchone()
    if row is None:
        raise Damaged("a reader is missing")
    return msgspec.msgpack.decode(unsealed(row[0]), type=AGENTS[source.agent].reader())


def _is_json(line: bytes) -> bool:
    """A last line may be half written, or may only lack its end."""
    try:
        return bool(msgspec.json.decode(line, type=msgspec.Raw))
    except (msgspec.MsgspecError, RecursionError):
        return False


def _read_transcript(database: Database, reading: Reading, forgotten: Forgotten) -> None:
    before = reading.before
    with opened(reading.path) as file:
        if before and before.offset and zlib.crc32(fingerprint(file, before.offset)) == before.fingerprint:
            reading.source = msgspec.structs.replace(before, stamp=reading.source.stamp)
            reader = _stored_reader(database, before)
            file.seek(before.offset - 1)
            seam = file.read(2)
            file.seek(before.offset)
            # The rest of a line that lacked its end is no new line.
            reader.line -= len(seam) == 2 and not seam.startswith(b"\n")
        else:
            reader = AGENTS[reading.source.agent].reader()()
            file.seek(0)
        source, unfinished = reading.source, list[bytes]()

        def is_whole(line: bytes) -> bool:
            if line[-1] != _NEWLINE:
                unfinished.append(line)
            return not unfinished

        lines, counted = itertools.takewhile(is_whole, file), -1
        while counted != reader.line:
            counted = reader.line
            reader.take(itertools.islice(lines, _LINES_IN_A_PIECE))
            reading.add(reader.cut(), forgotten)
        if unfinished and _is_json(unfinished[0]):
            reader.take([unfinished.pop()])
        source.offset = file.tell() - sum(map(len, unfinished))
        source.fingerprint = zlib.crc32(fingerprint(file, source.offset))
    reader.finish()
    reading.add(reader.cut(), forgotten)
    reading.end(reader.history, forgotten)
    source.summarize(reader.summary)
    source.kept_name = kept_name(reading.path, source)
    reading.reader = sealed(msgspec.msgpack.encode(reader))
