"""What the search index and calibration's store do alike with SQLite."""

import contextlib
import os
import sqlite3


def connect(path: str | os.PathLike[str], patience: float) -> contextlib.closing[sqlite3.Connection]:
    """Transactions are begun by hand. A locked file is waited for, for `patience` seconds."""
    return contextlib.closing(sqlite3.connect(path, timeout=patience, isolation_level=None))


def version_of(database: sqlite3.Connection) -> int:
    """0 for a database whose tables have not been made."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def error_code(error: BaseException) -> int:
    """SQLite's primary code; 0 for an error that is not its own."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def passes_own_checks(database: sqlite3.Connection) -> bool:
    """Reads every page. Damage to the table of words raises an error instead."""
    database.execute("INSERT INTO words(words) VALUES ('integrity-check')")
    return bool(database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
