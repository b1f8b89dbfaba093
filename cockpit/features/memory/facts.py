"""This module finds the statement that holds on a subject, now or on an earlier day."""

import math
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.files.dates import iso, local_day
from cockpit.base.files.phrases import quotation, shorten
from cockpit.base.search.ranking import rank
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.lineage import Lineage
from cockpit.features.memory.notes import ITSELF, Note
from cockpit.features.memory.places import shown
from cockpit.features.memory.statements import Statement, statements_of

_MOST, _LINKS, _VERSIONS, _SHORT = 3, 8, 30, 400
_AS_GOOD = 0.4
"""A longer sentence scores less for the same words, down to about this share of the best score."""
_ENOUGH = 0.5
"""This is the share of the query that a statement must hold."""
_AMOUNT = re.compile(r"[£$€¥] ?\d|\d ?[%€]|\d[.,]\d\d(?![.\d]?\d)")


def _is_as_good(statement: Statement, score: float, best: float) -> bool:
    """A statement that gives an amount is no passing mention, however long its sentence is."""
    return score >= best * _AS_GOOD or bool(_AMOUNT.search(statement.text))


class Dated(Struct, frozen=True):
    statement: Statement
    since: float

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        return {
            "text": self.statement.text,
            "path": workspace.relative(self.statement.path),
            "line": self.statement.line,
            "since": iso(self.since or None),
        }

    def source(self, workspace: Workspace) -> str:
        return f"{shown(workspace, self.statement.path)}:{self.statement.line}, since {local_day(self.since)}"


class Fact(Dated, frozen=True):
    is_canonical: bool
    replaced: list[Dated]
    linked: list[Dated]

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        lists = {
            name: [one.as_json(workspace) for one in getattr(self, name)] for name in ("replaced", "linked")
        }
        return Dated.as_json(self, workspace) | {"canonical": self.is_canonical} | lists

    def words(self, workspace: Workspace) -> str:
        source = self.source(workspace)
        lines = [quotation(self.statement.text), f"Canonical: {source}" if self.is_canonical else source]
        for label, others in (("It replaced", self.replaced), ("Linked", self.linked)):
            lines += [
                f"  {label}: {shorten(one.statement.text, 160)} ({one.source(workspace)})" for one in others
            ]
        return "\n".join(lines)


class Facts:
    """These are the memory's facts as they stood just before the moment `until`."""

    def __init__(self, memory: MemoryFiles, until: float = math.inf) -> None:
        self._memory, self._until, self._canonical = memory, until, set(memory.canonical)
        notes = (path for path, entry in memory.entries.items() if entry.layer in ("fact", "page"))
        self.notes = {path: note for path in (*notes, *memory.canonical) if (note := self._as_it_was(path))}
        retires = {
            path: [name for name in note.retires if name != ITSELF or note.retired_at < until]
            for path, note in self.notes.items()
        }
        self.lineage = Lineage(self.notes, retires)

    def _as_it_was(self, path: Path) -> Note | None:
        note, versions = self._memory.note(path), self._memory.versions
        if self._until == math.inf:
            return note
        if versions.changed_at(path) >= self._until:
            commit = next((commit for ts, commit in versions.commits(path) if ts < self._until), None)
            note = Note.of(versions.at(path, commit)) if commit else note
            if not (commit or note.written):
                return None
        return note if (note.written or 0) < self._until else None

    def live(self) -> Iterator[Statement]:
        for path, note in self.notes.items():
            if path not in self.lineage.successors:
                yield from statements_of(note)

    def _best_of(self, note: Note, query: str) -> Statement:
        own = statements_of(note) or [Statement(note.path, 1, "", note.title)]
        matches = rank(query, {number: one.text for number, one in enumerate(own)})
        return own[max(matches, key=lambda match: match.coverage).key if matches else 0]

    def _successor(self, note: Note, query: str) -> Statement:
        """Return what stands in place of a retired note. It need not use any of the same words."""
        own = statements_of(note)
        if rank(query, {number: one.text for number, one in enumerate(own)}):
            return self._best_of(note, query)
        whole = " ".join(dict.fromkeys(one.text for one in own))
        is_short = 0 < len(whole) <= _SHORT and note.path not in self._canonical
        return Statement(
            note.path, 1, "", whole if is_short else f"See {note.title}; no line of it names this."
        )

    def _history(self, statement: Statement, query: str) -> tuple[float, list[Dated]]:
        """Return since when the file has made this statement, and what it said on the subject before."""
        path, versions = statement.path, self._memory.versions
        since, earlier, written = min(versions.changed_at(path), self._until), [], self.notes[path].written
        for ts, commit in [pair for pair in versions.commits(path) if pair[0] < self._until][:_VERSIONS]:
            before = Note.of(versions.at(path, commit))
            if all(one.text != statement.text for one in statements_of(before)):
                old = self._best_of(before, f"{query} {statement.text}")
                is_gone = all(one.text != old.text for one in statements_of(self.notes[path]))
                if is_gone:
                    earlier = [Dated(old, before.written or ts)]
                # A header's date that an edit has left behind is not that of the new words.
                written = written if written and written > (before.written or ts) else None
                break
            since = ts
        return self._own_day(statement) or written or since, earlier

    def _own_day(self, statement: Statement) -> float:
        """Return the day that a log gives the statement. A day that is still to come dates nothing."""
        day = statement.dated or 0
        return day if day < min(self._until, time.time()) else 0

    def _dated(self, path: Path, query: str) -> Dated:
        return Dated(self._best_of(self.notes[path], query), self._date_of(path))

    def _date_of(self, path: Path) -> float:
        return self.notes[path].written or min(self._memory.date_of(path), self._until)

    def _fact(self, statement: Statement, query: str) -> Fact:
        path, memory, retired = statement.path, self._memory, self.lineage.successors
        since, earlier = self._history(statement, query)
        replaced = [self._dated(old, query) for old in retired if path in self.lineage.chain(old)[1:]]
        near = [*(target for _, target in memory.outgoing(path)), *memory.backlinks.get(path, ())]
        holders = dict.fromkeys(
            self.lineage.chain(other)[-1] for other in near if other and other in self.notes
        )
        linked = [self._dated(other, "") for other in holders if other != path and other not in retired]
        replaced = sorted(earlier + replaced, key=lambda one: -one.since)
        return Fact(statement, since, path in self._canonical, replaced, linked[:_LINKS])

    def about(self, query: str) -> list[Fact]:
        """A retired note that matches stands for the one that replaced it."""
        every = [one for note in self.notes.values() for one in statements_of(note)]
        best: dict[Path, tuple[float, float, Statement]] = {}
        for match in rank(query, {number: (one.about, one.text) for number, one in enumerate(every)}):
            one = every[match.key]
            holder = self.lineage.chain(one.path)[-1]
            if holder in self.lineage.successors:
                continue
            coverage, score, held = best.setdefault(holder, (match.coverage, match.score, one))
            is_later = _is_as_good(one, match.score, score) and self._own_day(one) > self._own_day(held)
            if match.coverage > coverage or (match.coverage == coverage and is_later):
                best[holder] = match.coverage, max(score, match.score), one
        most = max((coverage for coverage, _, _ in best.values()), default=0)
        wanted = [
            path
            for path, (coverage, _, _) in best.items()
            if coverage >= max(_ENOUGH, most * (0.6 if path in self._canonical else 1))
        ]
        named = {path for path in wanted if best[path][2].path == path}
        first = self._canonical & named
        top = max((best[path][1] for path in wanted), default=0)

        def place(path: Path) -> tuple[object, ...]:
            """Return the sort key: of the statements that match about equally well, the newest
            comes first.
            """
            coverage, score, statement = best[path]
            written = self._own_day(statement) or self._date_of(path)
            day = local_day(written).toordinal() if _is_as_good(statement, score, top) else 0
            return path not in first, -coverage, path not in named, -day, -score

        wanted.sort(key=place)
        return [
            self._fact(best[path][2] if path in named else self._successor(self.notes[path], query), query)
            for path in wanted[:_MOST]
        ]
