"""Opening an SQLite file, and the one way in which a cache that is kept in one recovers from damage."""

import contextlib
import os
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from cockpit.base.files.atomic import remove

T = TypeVar("T")
SEAL = "-seal"
_NO_FAULT_OF_THE_FILE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN),
)


def connect(path: str | os.PathLike[str], patience: float) -> contextlib.closing[sqlite3.Connection]:
    """Transactions are begun by hand. A locked file is waited for, for `patience` seconds."""
    return contextlib.closing(sqlite3.connect(path, timeout=patience, isolation_level=None))


def delete_cache(path: str | os.PathLike[str]) -> None:
    for ending in ("", "-wal", "-shm", "-journal", SEAL):
        remove(f"{os.fspath(path)}{ending}")


def run_on_cache(path: str | os.PathLike[str], work: Callable[[sqlite3.Connection], T], patience: float) -> T:
    """Do `work` on a cache that only the user can read. If it is damaged, `work` runs again on an empty one.

    No connection outlives the call, so any thread may call this and the file can be deleted at any time.
    """

    def attempt() -> T:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        with connect(path, patience) as database:
            # Words that were forgotten, or that expired, must not linger in free pages.
            database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
            return work(database)

    try:
        return attempt()
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        if error_code(error) in _NO_FAULT_OF_THE_FILE:
            raise
    delete_cache(path)
    return attempt()


def version_of(database: sqlite3.Connection) -> int:
    """The database's version, which is 0 until its tables have been made."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def error_code(error: BaseException) -> int:
    """SQLite's primary code; 0 for an error that is not its own."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def passes_own_checks(database: sqlite3.Connection) -> bool:
    """Whether SQLite finds every page sound. Damage to the table of words raises an error instead."""
    database.execute("INSERT INTO words(words) VALUES ('integrity-check')")
    return bool(database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
