"""The index's SQLite file: its tables, and what happens when it is damaged or cannot be had."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeVar

from cockpit.agents.index.place import index_path
from cockpit.base.files.atomic import remove
from cockpit.base.files.folders import cache_folder
from cockpit.base.search.database import connect, error_code, version_of

T = TypeVar("T")
Database = sqlite3.Connection

# Paths are bytes because a file name need not be valid Unicode. Ids are never reused.
_TABLES = (
    """CREATE TABLE sources(id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, record BLOB,
        searchable INTEGER DEFAULT 0)""",
    "CREATE TABLE readers(source INTEGER PRIMARY KEY, reader BLOB)",
    """CREATE TABLE pieces(source INTEGER, number INTEGER, keys BLOB, replies BLOB, uses BLOB, said BLOB)""",
    "CREATE UNIQUE INDEX pieces_in_order ON pieces(source, number)",
    "CREATE TABLE totals(scope BLOB PRIMARY KEY, totals BLOB)",
    "CREATE TABLE said(id INTEGER PRIMARY KEY, source INTEGER, piece INTEGER, place INTEGER, copied INTEGER)",
)
_NO_FAULT_OF_THE_FILE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN),
)


class Damaged(sqlite3.DatabaseError):
    """What SQLite reads past, such as a wrong checksum or a missing row."""


def _delete() -> None:
    for ending in ("", "-journal"):
        remove(index_path() + ending)


def remove_earlier_caches() -> None:
    """Those that the index replaces. They hold words that would otherwise never expire."""
    import glob
    import shutil

    folders = ("history", "replies", "spoken", "turns", "tool-use")
    files = ("rollups-*", "recall/*-transcripts.sqlite*", "transcripts-1.sqlite*")
    for pattern in (*(f"{name}-[0-9]" for name in folders), *files):
        for path in glob.glob(os.path.join(glob.escape(cache_folder()), pattern)):
            shutil.rmtree(path, ignore_errors=True) if os.path.isdir(path) else remove(path)


@contextlib.contextmanager
def transaction(database: Database) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _prepared(database: Database) -> Database:
    # Words that were forgotten, or that expired, must not linger in free pages.
    database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    if not version_of(database):
        with transaction(database):
            for statement in () if version_of(database) else (*_TABLES, "PRAGMA user_version = 1"):
                database.execute(statement)
    return database


def run(work: Callable[[Database], T]) -> T:
    """Do `work`, which first brings up to date what it needs, and so can always start from nothing.

    No connection outlives a call, so any thread may call this and the file can be deleted at any time.
    """
    for _ in range(3):
        with contextlib.suppress(OSError):
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
            os.close(os.open(index_path(), os.O_CREAT | os.O_EXCL, 0o600))
            remove_earlier_caches()
        try:
            with connect(index_path(), 5) as database:
                return work(_prepared(database))
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
            if error_code(error) not in _NO_FAULT_OF_THE_FILE:
                _delete()
    # The disk is full, say. The answer is only slower.
    with connect(":memory:", 0) as database:
        return work(_prepared(database))
