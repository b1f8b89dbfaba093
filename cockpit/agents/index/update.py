"""Bringing the index up to date with some files, and keeping what must outlive them."""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from cockpit.agents.index import kept
from cockpit.agents.index.database import Damaged, Database, run, transaction
from cockpit.agents.index.forgotten import Forgotten
from cockpit.agents.index.place import kept_folder
from cockpit.agents.index.reading import Reading, read_file
from cockpit.agents.index.sources import IndexedFile, blobs, load_sources, save_source
from cockpit.agents.transcript import History, TranscriptFile, digest
from cockpit.base.files.errors import FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.paths import stamp

Progress = Callable[[int, int], None]
"""A function that hears the bytes read so far and the bytes to read."""

_BATCH = 8 << 20
_WORTH_CLAIMING = 1 << 18
_WORTH_HELPERS = 50_000_000
_KEEP_EVERY = 60
_KEPT_TOGETHER = 50


def unread_bytes(files: Sequence[TranscriptFile], known: dict[str, IndexedFile]) -> dict[TranscriptFile, int]:
    """The files that changed since they were read, the one with the most to read first."""
    stamps = ((file, stamp(file.path), known.get(file.path)) for file in files)
    behind = {
        f: abs(now[1] - (old.offset if old else 0))
        for f, now, old in stamps
        if now and not (old and old.stamp == now)
    }
    return dict(sorted(behind.items(), key=lambda pair: -pair[1]))


def _batches(behind: dict[TranscriptFile, int]) -> Iterator[list[TranscriptFile]]:
    """Processes that have the same files to read cut them alike, so a batch's first file can name it."""
    batch, size = list[TranscriptFile](), 0
    for file, unread in behind.items():
        batch.append(file)
        size += max(unread, _WORTH_CLAIMING)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Updater:
    def __init__(self, keeps: bool = False, session_of: Callable[[str], str | None] = lambda _: None) -> None:
        self.keeps, self.session_of = keeps, session_of
        self.problems: dict[str, FileError] = {}
        self._kept_at: dict[str, float] = {}
        self._kept_folder = kept_folder()

    def read(
        self, database: Database, files: Sequence[TranscriptFile], progress: Progress | None = None
    ) -> dict[str, IndexedFile]:
        """The sources of those files that exist. Processes that read at the same time share the work."""
        if _lacks_words(database) and not Forgotten().is_damaged:
            raise Damaged("words were left out that can now be read")
        paths = [file.path for file in files]
        known = load_sources(database, paths)
        if behind := unread_bytes(files, known):
            total, done, known = sum(behind.values()), 0, {}
            with self._helpers(behind) if total > _WORTH_HELPERS else contextlib.nullcontext():
                for size in self._read_all(database, behind):
                    done += size
                    if progress:
                        progress(done, total)
            known = load_sources(database, paths)
        return {path: known[path] for path in paths if path in known}

    def _helpers(self, behind: dict[TranscriptFile, int]) -> contextlib.AbstractContextManager[None]:
        from cockpit.base.system.helpers import helped_by

        return helped_by(3, self.job(list(behind)))

    def job(self, files: list[TranscriptFile]) -> Callable[[], None]:
        """Reading them, in a form that another process can be handed."""
        sessions = {file.thread: self.session_of(file.thread) for file in files}
        return functools.partial(Updater(self.keeps, sessions.get)._help_with, files)

    def _help_with(self, files: list[TranscriptFile]) -> None:
        run(lambda database: sum(self._read_all(database, unread_bytes(files, load_sources(database)))))

    def _read_all(self, database: Database, behind: dict[TranscriptFile, int]) -> Iterator[int]:
        """Read first the files that nobody else is reading, and then the rest, which by then are mostly
        there.
        """
        waiting = list(_batches(behind))
        for patience in (0, 20):
            later = []
            for batch in waiting:
                size = sum(behind[file] for file in batch)
                with contextlib.ExitStack() as claim:
                    if size > _WORTH_CLAIMING and not _claim(claim, batch[0], patience) and not patience:
                        later.append(batch)
                        continue
                    self._read_batch(database, batch)
                yield size
            waiting = later

    def _read_batch(self, database: Database, batch: list[TranscriptFile]) -> None:
        known, forgotten = load_sources(database, [file.path for file in batch]), Forgotten()
        readings = {
            file: read_file(database, file, known.get(file.path), forgotten)
            for file in unread_bytes(batch, known)
        }
        if not readings:
            return
        for reading in readings.values():
            self._look_for_secrets(reading)
        with transaction(database):
            if forgotten.is_damaged:
                database.execute("PRAGMA application_id = 1")
            for file, reading in readings.items():
                self._store(database, file, reading, forgotten)
            stored = load_sources(database, [file.path for file in readings])
            self._keep(database, {path: one for path, one in stored.items() if self.is_due(path, one)})

    def _look_for_secrets(self, reading: Reading) -> None:
        """Masking is slow and remembers what was clean, so it is begun before other processes must wait."""
        if self.keeps and not reading.source.is_kept and self.session_of(reading.source.thread):
            for piece in reading.pieces:
                kept.masked_words(piece.said)

    def _store(
        self, database: Database, file: TranscriptFile, reading: Reading, forgotten: Forgotten
    ) -> None:
        path, now = file.path, load_sources(database, [file.path]).get(file.path)
        if now != reading.before or not forgotten.is_current:
            # Another process got here first. In the transaction, nobody can do so again.
            reading = read_file(database, file, now, Forgotten())
        source = reading.source
        self.problems.pop(path, None)
        if reading.problem and os.path.exists(path):
            self.problems[path] = reading.problem
        if reading.problem and not source.is_kept:
            return
        if reading.has_secrets:
            kept.mask_kept_file(path)
        if now and now.id != source.id:
            self._drop(database, [path])
            self._kept_at.pop(path, None)
        first, source.pieces = source.pieces, source.pieces + len(reading.pieces)
        if not source.id:
            save_source(database, path, source)
        rows = ((source.id, first + place, *piece) for place, piece in enumerate(reading.pieces))
        database.executemany("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?)", rows)
        database.execute("REPLACE INTO readers VALUES (?, ?)", (source.id, reading.reader))
        save_source(database, path, source)

    def _is_worth_keeping(self, source: IndexedFile) -> bool:
        return self.keeps and source.pieces > 0 and not source.is_kept

    def _kept_path(self, source: IndexedFile) -> str:
        return os.sep.join((self._kept_folder, source.folder, source.kept_name))

    def _is_as_written(self, source: IndexedFile) -> bool:
        """Whether the kept file is as it was written. Every report asks this of every transcript."""
        return source.kept_stamp is not None and stamp(self._kept_path(source)) == source.kept_stamp

    def is_due(self, path: str, source: IndexedFile) -> bool:
        """The app follows a busy thread every second, and need not write its kept file as often."""
        if not self._is_worth_keeping(source):
            return False
        if path in self._kept_at and time.monotonic() - self._kept_at[path] < _KEEP_EVERY:
            return False
        if source.kept_until != source.offset or self.session_of(source.thread) not in (None, source.session):
            return True
        return not self._is_as_written(source)

    def keep(self, database: Database, paths: list[str]) -> dict[str, IndexedFile]:
        """Write the kept files of transcripts that did not change, as when a thread was filed after it was
        read.
        """
        with transaction(database):
            known = load_sources(database, paths)
            due = {path: known[path] for path in paths if path in known}
            return due | self._keep(database, due)

    def _keep(self, database: Database, sources: dict[str, IndexedFile]) -> dict[str, IndexedFile]:
        """Write these transcripts' kept files, and return the new records of those that were written."""
        every, written = list(sources.items()), dict[str, IndexedFile]()
        for start in range(0, len(every), _KEPT_TOGETHER):
            written |= self._keep_together(database, dict(every[start : start + _KEPT_TOGETHER]))
        return written

    def _keep_together(self, database: Database, sources: dict[str, IndexedFile]) -> dict[str, IndexedFile]:
        targets = {path: self._kept_path(source) for path, source in sources.items()}
        files, sessions, failures = {}, {}, {}
        for path, target in targets.items():
            try:
                sessions[path], files[target] = self._to_keep(database, sources[path])
            except FileError as error:
                failures[target] = error
        failures |= kept.write_kept(files)
        self.problems |= failures
        written = {}
        for path, source in sources.items():
            target = targets[path]
            if source.kept_until or target in failures:
                self._kept_at[path] = time.monotonic()
            if target not in failures:
                self.problems.pop(target, None)
                written[path] = replace(
                    source, session=sessions[path], kept_until=source.offset, kept_stamp=stamp(target)
                )
                save_source(database, path, written[path])
        return written

    def _to_keep(self, database: Database, source: IndexedFile) -> tuple[str | None, bytes]:
        """Return the session under which a transcript is kept, and what its kept file is to hold."""
        target = self._kept_path(source)
        earlier = kept.session_kept_at(target)
        session = self.session_of(source.thread) or source.session or earlier
        packed, history = blobs(database, source, "replies"), History()
        if session:
            packed += map(kept.masked_words, blobs(database, source, "said"))
            history = source.history
        whose = source.thread, source.agent, source.is_main, session
        header = kept.masked_header(kept.KeptHeader(kept.VERSION, *whose, source.whole_summary, history))
        if not self._is_as_written(source):
            kept.spare_if_fuller(target, header, packed)
        return session, kept.kept_bytes(header, packed)

    def _drop(self, database: Database, paths: list[str]) -> None:
        from cockpit.agents.index import words

        known = load_sources(database)
        leaving = {path: known[path] for path in paths if path in known}
        # This is the last chance to mend damage that left a file's stamp as it was.
        self._keep(database, {path: one for path, one in leaving.items() if self._is_worth_keeping(one)})
        for source in leaving.values():
            words.remove_source(database, source, known.values())
            for table, column in (("sources", "id"), ("readers", "source"), ("pieces", "source")):
                database.execute(f"DELETE FROM {table} WHERE {column} = ?", (source.id,))
        words.compact(database)

    def drop_gone(self, database: Database, listed: set[str]) -> None:
        """Take out the files that no longer exist. Those that are `listed` are known to."""
        indexed = (
            os.fsdecode(path)
            for (path,) in database.execute("SELECT CAST(path AS BLOB) FROM sources").fetchall()
        )
        gone = [path for path in indexed if path not in listed and not os.path.exists(path)]
        if gone:
            with transaction(database):
                self._drop(database, gone)


def _lacks_words(database: Database) -> bool:
    """The index is marked when it reads a file while the list of forgotten words is damaged."""
    return bool(database.execute("PRAGMA application_id").fetchone()[0])


def _claim(claims: contextlib.ExitStack, file: TranscriptFile, patience: float) -> bool:
    """Claim a file for reading. This only spares work, since `_store` is right without it."""
    lock = Lock(f"/reading-{digest(file.path):x}", patience)
    try:
        claims.enter_context(lock)
    except FileError:
        return False
    claims.callback(lock.discard)
    return True
