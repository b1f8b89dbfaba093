"""Passages of many files in one SQLite cache, searched by word and kept in step file by file."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import stamp
from cockpit.base.search.database import delete_cache, run_on_cache, version_of
from cockpit.base.search.matching import best_coverage, best_rows, query_phrases, without_typos
from cockpit.base.search.ranking import create_word_table
from cockpit.base.search.soundness import checksum, examine, seal, verified
from cockpit.base.search.words import searchable, storable

T = TypeVar("T")
_SCHEMA = 4
_BATCH = 500
# Paths are bytes because a file name need not be valid Unicode. Ids are never reused, so that a
# vector which another process still holds in memory cannot come to stand for other words.
_TABLES = (
    "CREATE TABLE files(path BLOB PRIMARY KEY, stamp TEXT)",
    """CREATE TABLE passages(id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, kind TEXT, anchor INTEGER,
        line INTEGER, title TEXT, heading TEXT, text TEXT, embeddable INTEGER, ts INTEGER, retires TEXT,
        checksum INTEGER)""",
    "CREATE INDEX passages_by_path ON passages(path)",
    "CREATE INDEX passages_by_time ON passages(ts)",
    "CREATE INDEX retiring ON passages(path, retires) WHERE retires != ''",
    "CREATE TABLE vectors(id INTEGER PRIMARY KEY, vector BLOB)",
    "CREATE TABLE facts(name TEXT PRIMARY KEY, value TEXT)",
    "INSERT INTO facts VALUES ('model', ''), ('edition', hex(randomblob(8)))",
)
NEW_EDITION = "UPDATE facts SET value = hex(randomblob(8)) WHERE name = 'edition'"


class Passage(NamedTuple):
    kind: str
    anchor: int
    """The line on which the note or entry that this belongs to starts. Each is one result at most."""
    line: int
    title: str
    heading: str
    text: str
    embeddable: bool = True
    ts: int = 0
    retires: str = ""
    """The names of the notes that its note replaces, each on a line."""


class Stored(NamedTuple):
    path: str
    passage: Passage


Home = tuple[bytes, int, str]
"""The file, the anchor and the kind of the note or entry that a passage belongs to."""
Read = Callable[[Path], Iterable[Passage]]


class Index:
    """A search index. It holds no connection between calls, so any thread may use it and its file can be
    deleted.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.builds = 0
        """How often it was built from nothing. Ids from before that mean nothing after it."""
        self._files: Mapping[Path, Read] = {}

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` on the database. One that is missing or damaged is first built again."""
        try:
            return run_on_cache(self.path, lambda database: self._when_built(database, work), 60)
        except (sqlite3.Error, OSError) as error:
            raise FileError(self.path, f"the search index cannot be used: {error}") from error

    def delete(self) -> None:
        delete_cache(self.path)

    def _when_built(self, database: sqlite3.Connection, work: Callable[[sqlite3.Connection], T]) -> T:
        schema = version_of(database)
        if not schema:
            self.builds += 1
            _create(database)
            _update(database, self._files)
        elif schema != _SCHEMA:
            raise sqlite3.DatabaseError("it was made by another release")
        done = work(database)
        if database.total_changes:
            seal(self.path)
        return done

    def update(self, files: Mapping[Path, Read]) -> list[Path]:
        """Make the index hold exactly these files. Returns those that had to be read."""

        def work(database: sqlite3.Connection) -> list[Path]:
            examine(database, self.path)
            return _update(database, files)

        self._files = {}
        changed = self.run(work)
        self._files = files
        return changed

    def search(
        self, query: str, limit: int, *, typing: bool = False, among: Collection[int] | None = None
    ) -> dict[int, float]:
        """The best passages' BM25 scores, by id. While `typing`, the last word may be half done."""
        where = "1" if among is None else f"+rowid IN ({','.join(map(str, among))})"
        return self.run(lambda db: best_rows(db, query_phrases(db, query, typing), limit, where))

    def coverage(self, query: str, ids: Collection[int], *, typing: bool = False) -> float:
        """The largest share of the query that one of these passages holds."""
        return self.run(lambda db: best_coverage(db, query_phrases(db, query, typing), ids))

    def mend(self, query: str, *, typing: bool = False) -> str:
        return self.run(lambda database: without_typos(database, query, typing))

    def _ids(self, where: str, *values: object) -> list[int]:
        sql = f"SELECT id FROM passages WHERE {where}"
        return [key for (key,) in self.run(lambda database: database.execute(sql, values).fetchall())]

    def between(self, since: float, until: float, most: int) -> list[int]:
        """The newest first."""
        return self._ids("ts >= ? AND ts < ? ORDER BY ts DESC, line LIMIT ?", since, until, most)

    def first_of(self, path: Path) -> list[int]:
        return self._ids("path = ? ORDER BY line LIMIT 1", os.fsencode(path))

    def retiring(self) -> list[int]:
        """One passage of each note that retires any."""
        return self._ids("retires != '' GROUP BY path")

    def homes(self, ids: Iterable[int]) -> dict[int, Home]:
        """The note or entry that each passage belongs to, which is much quicker to get than the passage."""
        sql = f"SELECT id, path, anchor, kind FROM passages WHERE id IN ({','.join(map(str, ids))})"
        return {row[0]: row[1:] for row in self.run(lambda database: database.execute(sql).fetchall())}

    def passages(self, ids: Iterable[int]) -> dict[int, Stored]:
        sql = f"SELECT * FROM passages WHERE id IN ({','.join(map(str, ids))})"
        rows = self.run(lambda database: list(map(verified, database.execute(sql).fetchall())))
        return {row[0]: Stored(os.fsdecode(row[1]), Passage(*row[2:-1])) for row in rows}


def _create(database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        if not version_of(database):
            create_word_table(database, "words")
            for statement in _TABLES:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {_SCHEMA}")


def _update(database: sqlite3.Connection, files: Mapping[Path, Read]) -> list[Path]:
    known = dict(database.execute("SELECT path, stamp FROM files"))
    # Stamped before it is read: a file that changes in between is then read again next time.
    stamps = ((path, str(stamp(path))) for path in files)
    changed = [(path, now) for path, now in stamps if known.pop(os.fsencode(path), None) != now]
    work = [*((Path(os.fsdecode(gone)), "") for gone in known), *changed]
    for start in range(0, len(work), _BATCH):
        batch = [(p, now, list(files[p](p)) if now else []) for p, now in work[start : start + _BATCH]]
        with database:
            database.execute("BEGIN IMMEDIATE")
            for path, now, passages in batch:
                _store(database, os.fsencode(path), now, passages)
            database.execute(NEW_EDITION)
    return [path for path, _ in changed]


def _store(database: sqlite3.Connection, path: bytes, now: str, passages: list[Passage]) -> None:
    """Passages whose words are unchanged keep their ids, and so their vectors."""
    old: dict[tuple[str, ...], list[tuple[int, ...]]] = {}
    sql = "SELECT id, checksum, kind, title, heading, text FROM passages WHERE path = ? ORDER BY id DESC"
    for row in database.execute(sql, (path,)).fetchall():
        old.setdefault(row[2:], []).append(row[:2])
    for passage in passages:
        title, heading, text = map(storable, (passage.title, passage.heading, passage.text))
        place = passage.anchor, passage.line
        marks = int(passage.embeddable), passage.ts, storable(passage.retires)
        values = (path, passage.kind, *place, title, heading, text, *marks)
        if same := old.get((passage.kind, title, heading, text)):
            key, before = same.pop()
            if before != checksum(values):
                changed = "anchor = ?, line = ?, embeddable = ?, ts = ?, retires = ?, checksum = ?"
                sql = f"UPDATE passages SET {changed} WHERE id = ?"
                database.execute(sql, (*place, *marks, checksum(values), key))
            continue
        added = database.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, checksum(values))
        )
        database.execute(
            "INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)",
            (added.lastrowid, searchable(f"{title} {heading}"), searchable(text)),
        )
    stale = [row[:1] for rows in old.values() for row in rows]
    if stale:
        for table in ("passages", "words", "vectors"):
            database.executemany(f"DELETE FROM {table} WHERE rowid = ?", stale)
    if now:
        database.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (path, now))
    else:
        database.execute("DELETE FROM files WHERE path = ?", (path,))
