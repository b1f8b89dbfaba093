"""The slow hooks prepare here what prompts may bring from the memory, so that a prompt only looks it up."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.paths import stamp
from cockpit.base.files.phrases import clean, shorten
from cockpit.base.search.database import run_on_cache, version_of
from cockpit.base.search.ranking import create_word_table
from cockpit.base.search.words import query_words, searchable
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline import learnings
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.memory.facts import Facts
from cockpit.features.memory.files import ALWAYS, MemoryFiles
from cockpit.features.memory.pitfalls import is_detail, pitfalls_of
from cockpit.features.memory.places import shown
from cockpit.features.memory.reminders import reminders_path
from cockpit.features.memory.statements import Statement, statements_of


def _learning_logs(workspace: Workspace) -> list[Path]:
    return list(TimelineFolders(workspace).files(learnings.NAME))


def _candidates(memory: MemoryFiles) -> Iterator[tuple[Statement, str]]:
    """Yield each statement that a thread could be told, with the words that a prompt has to match."""
    facts, canonical = Facts(memory), set(memory.canonical)
    always = {path for path, entry in memory.entries.items() if entry.tier == ALWAYS}
    for path, note in facts.notes.items():
        if path in always or path in facts.lineage.successors:
            continue
        if path in canonical:
            yield from ((one, one.text) for one in statements_of(note))
        else:
            yield Statement(path, 1, "", text := f"{note.title}: {note.headline}"), text
    for path, entry in memory.entries.items():
        if entry.layer == "pitfall" and path not in always and not is_detail(memory.note(path)):
            for pitfall in pitfalls_of(memory.note(path)):
                yield Statement(path, pitfall.line, "", pitfall.text), pitfall.title
    for path in _learning_logs(memory.workspace):
        for learning in learnings.current_in(path):
            if learning.type == "pitfall":
                yield (
                    Statement(path, learning.line, "", learning.insight),
                    learning.insight.partition("\n")[0],
                )


def prepare_reminders(workspace: Workspace) -> None:
    path, memory = reminders_path(workspace.state), MemoryFiles(workspace)
    files = [*memory.entries, *memory.canonical, *_learning_logs(workspace)]
    edition = zlib.crc32(ascii([workspace.config.topics, files, list(map(stamp, files))]).encode()) >> 1
    if run_on_cache(path, version_of, 5) == edition:
        return
    with closing(sqlite3.connect(":memory:")) as database:
        create_word_table(database, "words", contentless=True)
        create_word_table(database, "topics")
        database.execute("CREATE TABLE said(key, size, place, text)")
        topics = filter(None, (" ".join(query_words(topic)) for topic in workspace.config.topics))
        database.executemany("INSERT INTO topics(body) VALUES (?)", ((topic,) for topic in topics))
        for (file, line, about, text, _), title in _candidates(memory):
            told, place = clean(shorten(text, 400)), clean(shorten(f"{shown(workspace, file)}:{line}", 200))
            values = f"{zlib.crc32(told.encode()):x}", len(query_words(title)), place, told
            row = database.execute("INSERT INTO said VALUES (?, ?, ?, ?)", values).lastrowid
            sql = "INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)"
            database.execute(sql, (row, searchable(title), searchable(f"{about} {text}")))
        database.commit()
        database.execute(f"PRAGMA user_version = {edition}")
        write_bytes(path, database.serialize(), durable=False, mode=0o600)
