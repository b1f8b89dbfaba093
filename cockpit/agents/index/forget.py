"""Taking a thread's words out of the index and the kept files."""

import contextlib
import os

from cockpit.agents.index import kept
from cockpit.agents.index.catalog import Catalog, Sources
from cockpit.agents.index.conversation import said_backward
from cockpit.agents.index.database import Database, transaction
from cockpit.agents.index.forgotten import Forgotten, add_forgotten
from cockpit.agents.index.packing import pack
from cockpit.agents.index.place import KeptFiles
from cockpit.base.files.atomic import remove
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import listing


def forget_words(index: Catalog, thread: str, now: float) -> None:
    def forget(database: Database, sources: Sources) -> None:
        # What a fork copied is its parent's, and stays there.
        copied = max((source.summary.copied_until for source in sources.values()), default=0)
        said = [
            one for one in said_backward(database, [*sources.values()], rewound=True) if one.line > copied
        ]
        # No other process can add to the index or to a kept file during this.
        with transaction(database):
            add_forgotten(thread, max([now, *(one.ts for one in said)]), said)
            database.execute("DROP TABLE IF EXISTS words")
            for table in ("sources", "readers", "pieces", "totals", "said"):
                database.execute(f"DELETE FROM {table}")
            problems = _scrub_kept_files(thread)
        if problems:
            raise problems[0]

    index.ask([thread], forget)


def _scrub_kept_files(thread: str) -> list[FileError]:
    """Take a thread's words out of every kept file, since any may be a fork's. Return why one of its own
    failed.
    """
    files, forgotten, problems = KeptFiles(), Forgotten(), []
    files.refresh()
    for folder, group in files.by_folder.items():
        for name in (name for name in listing(folder) if name.endswith(".tmp")):
            remove(os.path.join(folder, name))
        for file in group:
            try:
                _scrub(file.path, forgotten, thread)
            except FileError as error:
                problems += [error] if file.thread == thread else []
    return problems


def _scrub(path: str, forgotten: Forgotten, thread: str) -> None:
    header, reading = kept.read_kept(path)
    if header.session is None:
        return
    pieces, changed = [], header.thread == thread
    # The rest of a damaged file cannot be read, and so cannot be shown to be free of the words.
    with contextlib.suppress(FileError):
        for piece in reading:
            said, piece.said = piece.said, forgotten.without(header.thread, piece.said)
            changed |= len(said) != len(piece.said)
            pieces.append(pack(piece))
    if changed:
        forgotten.blank(header.thread, header.history)
        if failures := kept.write_kept({path: kept.kept_bytes(header, pieces)}):
            raise failures[path]
