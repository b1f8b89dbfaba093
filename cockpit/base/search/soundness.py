"""Noticing damage to an index that SQLite would read past, such as a changed letter or a lost word."""

import sqlite3
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cockpit.base.files.cache import CacheFile
from cockpit.base.files.dates import DAY
from cockpit.base.files.paths import stamp
from cockpit.base.search.database import SEAL, passes_own_checks

_UNMATCHED = """SELECT (SELECT count(*) FROM words) != (SELECT count(*) FROM passages)
    OR EXISTS (SELECT 1 FROM passages WHERE id NOT IN (SELECT rowid FROM words))
    OR EXISTS (SELECT 1 FROM files WHERE typeof(path) != 'blob')
    OR (SELECT count(*) FROM facts WHERE name IN ('model', 'edition')) != 2"""


def checksum(values: Iterable[object]) -> int:
    return zlib.crc32(ascii(tuple(values)).encode())


def verified(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """A row of `passages`, whose last column is the checksum of all but its id."""
    if checksum(row[1:-1]) != row[-1]:
        raise sqlite3.DatabaseError("a passage is damaged")
    return row


def _seal_of(path: Path) -> CacheFile[bool]:
    return CacheFile(f"{path}{SEAL}", bool, f"{stamp(path)} {time.time() // (7 * DAY)}")


def seal(path: Path) -> None:
    """Note that the file is as Cockpit left it."""
    _seal_of(path).save(True)


def examine(database: sqlite3.Connection, path: Path) -> None:
    """Reading all of it is slow, so that is done weekly, and when something else has changed the file."""
    if _seal_of(path).load():
        return
    for row in database.execute("SELECT * FROM passages"):
        verified(row)
    if not passes_own_checks(database) or database.execute(_UNMATCHED).fetchone()[0]:
        raise sqlite3.DatabaseError("the index is damaged")
    seal(path)
