"""The index's SQLite file: its tables, and what happens when it is damaged or cannot be had."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeVar

from cockpit.agents.index.place import index_path
from cockpit.base.search.database import connect, run_on_cache, version_of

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


class Damaged(sqlite3.DatabaseError):
    """What SQLite reads past, such as a wrong checksum or a missing row."""


@contextlib.contextmanager
def transaction(database: Database) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _prepared(database: Database) -> Database:
    if not version_of(database):
        with transaction(database):
            # Another process may have made the tables while this one waited.
            if not version_of(database):
                for statement in (*_TABLES, "PRAGMA user_version = 1"):
                    database.execute(statement)
    return database


def run(work: Callable[[Database], T]) -> T:
    """Do `work`, which first brings up to date what it needs, and so can always start from nothing."""
    for _ in range(3):
        with contextlib.suppress(sqlite3.DatabaseError, UnicodeDecodeError, MemoryError, OSError):
            return run_on_cache(index_path(), lambda database: work(_prepared(database)), 5)
    # The disk is full, say. The answer is only slower.
    with connect(":memory:", 0) as database:
        return work(_prepared(database))
