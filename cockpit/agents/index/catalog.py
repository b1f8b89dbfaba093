"""The index by thread: each thread's transcripts, and the kept files that stand for those that are gone."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from cockpit.agents.index.database import Database, run
from cockpit.agents.index.place import KeptFiles
from cockpit.agents.index.sources import IndexedFile
from cockpit.agents.index.update import Progress, Updater
from cockpit.agents.transcript import TranscriptFile
from cockpit.agents.transcripts import files_at
from cockpit.base.files.errors import FileError

T = TypeVar("T")
Sources = dict[str, IndexedFile]
"""The indexed files, by path."""


class Catalog:
    def __init__(
        self, files: Callable[[str], list[TranscriptFile]], kept: KeptFiles, updater: Updater
    ) -> None:
        self._files, self._kept, self.updater = files, kept, updater

    def ask(
        self,
        threads: Iterable[str],
        question: Callable[[Database, Sources], T],
        progress: Progress | None = None,
        *,
        tidy: bool = False,
    ) -> T:
        """Read what is new in these threads, and then ask. `tidy` first takes out whatever has expired."""
        wanted = list(threads)
        files = [file for thread in wanted for file in self._files(thread)]

        def work(database: Database) -> T:
            if tidy:
                self.updater.drop_gone(database, {file.path for file in files})
            sources = self.updater.read(database, files, progress)
            return question(database, sources | self._stand_ins(database, wanted, sources))

        return run(work)

    def _stand_ins(self, database: Database, threads: Sequence[str], sources: Sources) -> Sources:
        if due := [path for path, source in sources.items() if self.updater.is_due(path, source)]:
            sources |= self.updater.keep(database, due)
        self._kept.refresh()
        shadowed = {source.kept_name for source in sources.values()}
        files = [
            file
            for thread in threads
            for file in self._kept.by_thread.get(thread, ())
            if file.path.rpartition(os.sep)[2] not in shadowed
        ]
        if not files:
            return {}
        found = self.updater.read(database, files)
        if any(file.path in self.updater.problems for file in files):
            # The index may still hold the transcript, and writes its kept file again as it lets go of it.
            self.updater.drop_gone(database, set(sources))
            return self.updater.read(database, files)
        return found


def ask_file(
    path: Path, question: Callable[[Database, list[IndexedFile]], T], *, subagents: bool = False
) -> T:
    """Put a question about a transcript that is named by its path. Nothing of it is kept."""
    whole = Path(os.path.abspath(path))
    files = files_at(whole, subagents=subagents)

    def work(database: Database) -> T:
        updater = Updater()
        sources = updater.read(database, files)
        if str(whole) not in sources:
            raise updater.problems.get(str(whole), FileError(path, "there is no such file"))
        return question(database, list(sources.values()))

    return run(work)
