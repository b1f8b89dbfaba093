"""Cache files. Each carries a checksum, since a damaged number would still read as a number."""

import contextlib
import os
import zlib

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import cache_folder


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def read_cache(path: str) -> memoryview:
    """What was stored; empty if that is missing or damaged. A view, since a cache can be tens of MB."""
    try:
        stored = memoryview(read_bytes(path) or b"")
    except FileError:
        stored = memoryview(b"")
    return stored[:-4] if stored[-4:] == _checksum(stored[:-4]) else stored[:0]


def write_cache(path: str, data: bytes) -> None:
    """Never fails: without the cache, the next reading is only slower."""
    with contextlib.suppress(FileError, OSError):
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        write_bytes(path, data + _checksum(data), durable=False)
