"""Small cache files. Each carries a checksum, since a damaged number would still read as a number."""

import contextlib
import os
import zlib
from typing import Generic, TypeVar

import msgspec

from cockpit.base.files.atomic import read_bytes, write_bytes
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import cache_folder

T = TypeVar("T")
_SETTLES_IN = 2


def has_settled(modified: float, now: float) -> bool:
    """A file that has only just changed could change again without its stamp showing it."""
    return now - modified > _SETTLES_IN


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


class CacheFile(Generic[T]):
    """One value of a given type, and the `basis` on which it was worked out. On another basis it is void."""

    def __init__(self, path: str, kind: type[T], basis: str = "") -> None:
        """A relative `path` lies in the cache folder."""
        self._path, self._kind, self._basis = os.path.join(cache_folder(), path), kind, ascii(basis)

    def load(self) -> T | None:
        """The stored value, or None if it is missing, damaged or void."""
        with contextlib.suppress(FileError, msgspec.MsgspecError, UnicodeError):
            stored = memoryview(read_bytes(self._path) or b"")
            if stored[-4:] == _checksum(stored[:-4]):
                basis, value = msgspec.msgpack.decode(stored[:-4], type=tuple[str, msgspec.Raw])
                if basis == self._basis:
                    return msgspec.msgpack.decode(value, type=self._kind)
        return None

    def save(self, value: object) -> None:
        """Store a value that reads back as the cache's type. A failure only makes the next reading slower."""
        with contextlib.suppress(FileError, OSError, UnicodeError):
            data = msgspec.msgpack.encode((self._basis, value), enc_hook=str)
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
            write_bytes(self._path, data + _checksum(data), durable=False)
