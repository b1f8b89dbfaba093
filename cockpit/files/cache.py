"""Cache files. Each carries a checksum, since a damaged number would still read as a number."""

import contextlib
import os
import zlib

from cockpit.files.atomic import read_bytes, write_bytes
from cockpit.files.errors import FileError
from cockpit.files.folders import cache_folder


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def read_cache(path: str) -> bytes:
    """What was stored; empty if that is missing or damaged."""
    try:
        stored = read_bytes(path) or b""
    except FileError:
        return b""
    data = stored[:-4]
    return data if stored[-4:] == _checksum(data) else b""


def write_cache(path: str, data: bytes) -> None:
    """Never fails: without the cache, the next reading is only slower."""
    with contextlib.suppress(FileError, OSError):
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        write_bytes(path, data + _checksum(data), durable=False)
