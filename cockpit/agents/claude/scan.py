"""Folding a whole transcript into a summary, reading each byte once across runs."""

import os
import zlib
from pathlib import Path
from typing import ClassVar, Self

import msgspec

from cockpit.base.files.cache import read_cache, write_cache
from cockpit.base.files.folders import cache_folder
from cockpit.base.files.jsonl import fingerprint

# Below this many new bytes, reading them again costs less than writing the cache.
_WORTH_SAVING = 1 << 16
_NEWLINE = ord("\n")


class Scan(msgspec.Struct):
    """A summary and how far it has read. Subclasses add fields and `take`."""

    KIND: ClassVar[str]
    """Names the cache folder; change its number when the summary's meaning changes."""

    offset: int = 0
    fingerprint: bytes = b""
    saved: int = 0

    def take(self, line: bytes) -> bool:
        """Add a line to the summary; False if it was not read as a whole row."""
        raise NotImplementedError

    @classmethod
    def cache_of(cls, path: Path) -> str:
        return os.path.join(
            cache_folder(), cls.KIND, f"{path.stem[:60]}-{zlib.crc32(os.fsencode(path.parent)):x}"
        )

    @classmethod
    def stored(cls, path: Path) -> Self:
        try:
            return msgspec.msgpack.decode(read_cache(cls.cache_of(path)), type=cls)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            return cls()

    @classmethod
    def of(cls, path: Path, known: Self | None = None) -> Self:
        """The summary of the file as it is now, carried on from `known` or from the cache."""
        scan = known or cls.stored(path)
        try:
            with path.open("rb", buffering=1 << 18) as file:
                if fingerprint(file, scan.offset) != scan.fingerprint:
                    scan = cls()
                file.seek(scan.offset)
                take, unfinished = scan.take, 0
                for line in file:
                    if not take(line) and line[-1] != _NEWLINE:
                        unfinished = len(line)
                        break
                scan.offset = file.tell() - unfinished
                scan.fingerprint = fingerprint(file, scan.offset)
        except OSError:
            return cls()
        if scan.offset - scan.saved > _WORTH_SAVING:
            scan.saved = scan.offset
            write_cache(cls.cache_of(path), msgspec.msgpack.encode(scan))
        return scan
