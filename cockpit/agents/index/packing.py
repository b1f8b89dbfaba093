"""Records as compressed lines of JSON. Each carries a checksum, since a damaged number is still a number."""

from typing import TypeVar

import msgspec
import zstandard

T = TypeVar("T")
UNREADABLE = (msgspec.MsgspecError, zstandard.ZstdError, UnicodeDecodeError, TypeError)


def pack(record: object) -> bytes:
    """Compress a record. Packed records that follow each other are one Zstandard file of JSON lines."""
    packed = zstandard.ZstdCompressor(1, write_checksum=True).compress(msgspec.json.encode(record) + b"\n")
    # A copy, since the library's result takes as much memory as what went in.
    return bytes(memoryview(packed))


def unpack(data: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(zstandard.ZstdDecompressor().decompressobj().decompress(data), type=kind)
