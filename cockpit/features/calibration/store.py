"""The store is one SQLite file. This module has its schema, its transactions, and its repair."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, TypeVar

from cockpit.base.files.atomic import remove, write_bytes
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.search.database import connect, error_code, passes_own_checks, version_of
from cockpit.base.search.words import TOKENIZER, storable
from cockpit.features.calibration import places
from cockpit.features.calibration.records import (
    EVERYWHERE,
    Delivery,
    DoubtfulCase,
    Metric,
    Preference,
    ProfileChange,
    Progress,
)

VERSION = 1
T = TypeVar("T", Preference, Delivery, DoubtfulCase, ProfileChange, Metric, Progress)
_TABLES: dict[type, str] = {
    Preference: "rows",
    Delivery: "deliveries",
    DoubtfulCase: "reviews",
    ProfileChange: "history",
    Metric: "metrics",
    Progress: "progress",
}
_SCHEMA = (
    """CREATE TABLE rows(id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT UNIQUE, content, source, confidence,
        keywords, pinned, layer, root, thread, state, superseded_by, quote, origin, dimension, created,
        delivered, followed, ignored, corrected, fresh_at, fresh_confidence, fresh_judged, fresh_followed)""",
    "CREATE TABLE phrasings(id INTEGER PRIMARY KEY, row INTEGER, kind TEXT, text TEXT)",
    "CREATE INDEX phrasings_by_row ON phrasings(row)",
    # A row's embeddings, one for each phrasing, are packed together: the hook reads them all.
    "CREATE TABLE vectors(row INTEGER PRIMARY KEY, model TEXT, count INTEGER, packed BLOB)",
    "CREATE INDEX vectors_by_model ON vectors(model)",
    f"CREATE VIRTUAL TABLE words USING fts5(keywords, terms, said, tokenize='{TOKENIZER}')",
    """CREATE TABLE deliveries(id INTEGER PRIMARY KEY, uid TEXT UNIQUE, row INTEGER, thread TEXT, at, turn,
        similarity, prompt, outcome, evidence)""",
    "CREATE INDEX deliveries_by_row ON deliveries(row)",
    "CREATE INDEX deliveries_by_thread ON deliveries(thread)",
    """CREATE TABLE reviews(id INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER, kind, detail, surfaced, judged,
        other, resolved, resolution)""",
    """CREATE TABLE history(id INTEGER PRIMARY KEY AUTOINCREMENT, at, actor, action, row INTEGER, thread,
        before, after, reason, undone)""",
    "CREATE TABLE metrics(id INTEGER PRIMARY KEY, event, at, thread, detail)",
    "CREATE TABLE progress(thread TEXT PRIMARY KEY, turns, at, failures, failed_turns)",
    "CREATE TABLE switches(thread TEXT, key TEXT, value TEXT, PRIMARY KEY (thread, key))",
    f"PRAGMA user_version = {VERSION}",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_COPY_EVERY = 3600


class Store:
    def __init__(self, database: sqlite3.Connection, now: float | None = None) -> None:
        self._database = database
        self.now = time.time() if now is None else now

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(sql, [storable(v) if isinstance(v, str) else v for v in values])

    def all(self, kind: type[T], where: str = "1", *values: object) -> list[T]:
        columns = [(field.name, field.type is bool) for field in fields(kind)]
        names = ", ".join(name for name, _ in columns)
        found = self.run(f"SELECT {names} FROM {_TABLES[kind]} WHERE {where}", *values)
        make: Any = kind
        return [make(*(bool(v) if c[1] else v for c, v in zip(columns, one, strict=True))) for one in found]

    def insert(self, record: T) -> int:
        """Insert a record and return its id, which is chosen here if it is 0."""
        values = {field.name: getattr(record, field.name) for field in fields(record)}
        values |= {"id": None} if values.get("id") == 0 else {}
        marks = ", ".join("?" * len(values))
        verb = "REPLACE" if isinstance(record, Progress) else "INSERT"
        sql = f"{verb} INTO {_TABLES[type(record)]}({', '.join(values)}) VALUES ({marks})"
        return self.run(sql, *values.values()).lastrowid or 0

    def count(self, event: str, thread: str = "", detail: object = "") -> None:
        self.insert(Metric(event, self.now, thread, str(detail)))

    def switches(self, thread: str = EVERYWHERE) -> dict[str, str]:
        """Return the switches that hold for the thread. Its own beat the global ones."""
        sql = "SELECT key, value FROM switches WHERE thread IN (?, ?) ORDER BY thread"
        return dict(self.run(sql, EVERYWHERE, thread).fetchall())

    def last_change(self) -> int:
        return int(self.run("SELECT ifnull(max(id), 0) FROM history").fetchone()[0])

    def is_active(self) -> bool:
        sql = "SELECT 1 FROM rows WHERE state = 'live' UNION ALL SELECT 1 FROM switches WHERE key = 'mode'"
        return "disabled" not in self.switches() and bool(self.run(f"{sql} LIMIT 1").fetchone())


def exists() -> bool:
    return os.path.exists(places.store_path())


@contextlib.contextmanager
def _connected(path: str, patience: float) -> Iterator[sqlite3.Connection]:
    with connect(path, patience) as database:
        if version_of(database) > VERSION:
            raise FileError(path, "it was written by a newer Cockpit; upgrade this one")
        yield database


def _create(database: sqlite3.Connection) -> None:
    if not version_of(database):
        for statement in _SCHEMA:
            database.execute(statement)


@contextlib.contextmanager
def _explained(*, mend: bool) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        cause = str(error)
        if mend and error_code(error) in _DAMAGE:
            cause += f". {_set_aside()}"
        raise FileError(places.store_path(), cause) from error
    except OSError as error:
        raise FileError(error.filename or places.store_path(), error) from error


@contextlib.contextmanager
def reading(*, hurried: bool = False) -> Iterator[Store]:
    """Open one consistent view. This creates nothing, and a hurried one, for a hook, also mends nothing."""
    with _explained(mend=not hurried), contextlib.ExitStack() as stack:
        path = places.store_path() if exists() else ":memory:"
        database = stack.enter_context(_connected(path, 0.1 if hurried else 10))
        if not version_of(database):
            database = stack.enter_context(_connected(":memory:", 0))
            _create(database)
        database.execute("BEGIN")
        yield Store(database)


@contextlib.contextmanager
def writing(now: float | None = None, *, keep: bool = True) -> Iterator[Store]:
    """Open one transaction, of which all is stored or none. Without `keep`, it is a dry run."""
    if not (keep or exists()):
        with reading() as empty:
            yield empty
        return
    with _explained(mend=True):
        os.makedirs(places.folder(), mode=0o700, exist_ok=True)
        with Lock(places.store_path()), _connected(places.store_path(), 10) as database:
            # Earlier stores have a write-ahead log, which is unsafe in a home folder on a network.
            database.execute("PRAGMA journal_mode = DELETE")
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            _create(database)
            store = Store(database, now)
            history = store.last_change()
            yield store
            if keep:
                _commit(database, store.is_active(), changed=store.last_change() != history)


def _commit(database: sqlite3.Connection, active: bool, *, changed: bool) -> None:
    """In this order, a kill can leave the hook looking in vain, but never keep it from looking."""
    if active and not os.path.exists(places.active_path()):
        write_bytes(places.active_path(), b"")
    database.execute("COMMIT")
    if not active:
        remove(places.active_path())
    with contextlib.suppress(OSError, sqlite3.Error):
        if (
            changed
            or not os.path.exists(copy_path())
            or time.time() - os.path.getmtime(copy_path()) > _COPY_EVERY
        ):
            _keep_copy(database)


def copy_path() -> str:
    return f"{places.store_path()}.copy"


def _keep_copy(database: sqlite3.Connection) -> None:
    """VACUUM reads every page, so a damaged store never replaces a sound copy."""
    remove(f"{copy_path()}.tmp")
    database.execute("VACUUM INTO ?", [f"{copy_path()}.tmp"])
    os.replace(f"{copy_path()}.tmp", copy_path())


def wipe_traces() -> None:
    """What was deleted may still be in the copy, so that is made again."""
    with _explained(mend=False), Lock(places.store_path()), _connected(places.store_path(), 10) as database:
        _keep_copy(database)


def _set_aside() -> str:
    """Set the damaged store aside, and return what was done in words."""
    path = places.store_path()
    aside = f"{path}.damaged-{time.time_ns()}"
    try:
        with Lock(path):
            if _is_sound(path):
                return "Try again."
            for ending in ("-journal", "-wal", "-shm", ""):
                with contextlib.suppress(FileNotFoundError):
                    os.replace(path + ending, aside + ending)
            if not os.path.exists(copy_path()):
                remove(places.active_path())
                return f"It is set aside as {aside}, and calibration starts empty."
            made = minute(os.path.getmtime(copy_path()))
            write_bytes(places.active_path(), b"")
            os.replace(copy_path(), path)
            return f"It is set aside as {aside}, and its copy of {made} has taken its place. Try again."
    except OSError as error:
        return f"It could not be set aside: {error.strerror}."


def _is_sound(path: str) -> bool:
    """Another process may have met the same damage, and mended it first."""
    if not os.path.exists(path):
        return True
    try:
        with _connected(path, 10) as database:
            return passes_own_checks(database)
    except sqlite3.Error as error:
        return error_code(error) not in _DAMAGE
