"""Storing one thing that a thread learned: once, in its home, and within the One Law."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cockpit.base.files import markdown, phrases
from cockpit.base.files.atomic import read_bytes, remove
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.files.text import Document, edit_document
from cockpit.base.search.ranking import rank
from cockpit.base.search.words import query_words
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import read_sessions
from cockpit.core.triage.backlog import Backlog
from cockpit.features.memory import places
from cockpit.features.memory.budget import Budget
from cockpit.features.memory.destinations import Edit, NewMemory, edits_for
from cockpit.features.memory.files import ALWAYS, ON_DEMAND, SCOPED, MemoryFiles
from cockpit.features.memory.imports import imports_of, index_cut, sent_lines
from cockpit.features.memory.lineage import Lineage, find_note, retire
from cockpit.features.memory.loading import sent_tokens
from cockpit.features.memory.notes import FACT_TYPES, Note
from cockpit.features.memory.pitfalls import pitfalls_of

_NEAR = 0.35
_SAME = 0.7
"""The share of its words that a learning must have in common with an older one to repeat it."""


@dataclass(frozen=True, slots=True)
class Remembered:
    path: Path
    index: Path | None
    tier: str
    growth: int
    """The tokens that it added to the always-on tier."""
    similar: tuple[Path, ...] = ()
    """The live notes that it may be meant to replace."""


def remember(
    workspace: Workspace,
    learning: NewMemory,
    now: float,
    *,
    duplicate: bool = False,
    index: bool = True,
    supersedes: Sequence[str] = (),
) -> Remembered:
    # Two threads that wrap up at once must not both spend the same room, or miss each other's fact.
    with Lock(workspace.state / "memory-add"):
        brain = MemoryFiles(workspace)
        edits = [edit for edit in edits_for(brain, learning) if index or not edit.is_pointer]
        replaced = [find_note(brain, name) for name in supersedes]
        gone = {*replaced, *Lineage.of(brain).successors}
        if not duplicate and (twin := near_duplicate(brain, learning, now)) and twin[0] not in gone:
            place = f"{places.shown(workspace, twin[0])}:{twin[1]}"
            replace = f" --supersedes {twin[0].name} to replace it, or" * (learning.kind in FACT_TYPES)
            raise CockpitError(
                f"{place} says nearly the same. Edit that, or pass{replace} --duplicate to keep both."
            )
        similar = _similar(brain, learning, gone)
        # Trying the edits on copies finds what would fail before any file has changed.
        growths = [_growth(brain, learning, edit) for edit in edits]
        _obey_the_law(Budget(workspace, brain.loading), edits, growths)
        home, existed = edits[0].path, os.path.exists(edits[0].path)
        for edit in edits:
            try:
                edit_document(edit.path, edit.change, create=True)
            except FileError:
                if edit.is_pointer and not existed:
                    remove(home)
                raise
        for old in replaced:
            retire(brain, old, home, now)
    entry = brain.entries.get(home)
    tier = (ALWAYS if learning.always else SCOPED) if learning.kind == "rule" else ON_DEMAND
    pointer = edits[1].path if edits[1:] else None
    return Remembered(home, pointer, entry.tier if entry else tier, sum(growths), similar)


def _similar(brain: MemoryFiles, learning: NewMemory, gone: set[Path]) -> tuple[Path, ...]:
    facts = (path for path, entry in brain.entries.items() if entry.layer == "fact" and path not in gone)
    texts = {path: (brain.note(path).title, brain.note(path).body[:1500]) for path in facts}
    matches = rank(f"{learning.title} {learning.hook}", texts) if learning.kind in FACT_TYPES else []
    return tuple(match.key for match in matches if match.coverage >= _NEAR and match.words[1:])[:3]


def _growth(brain: MemoryFiles, learning: NewMemory, edit: Edit) -> int:
    document = Document.from_bytes(edit.path, read_bytes(edit.path) or b"")
    document.refuse_conflict()
    before = Note.of(Document.from_bytes(edit.path, document.to_bytes()))
    edit.change(document)
    document.to_bytes()
    after, entry = Note.of(document), brain.entries.get(edit.path)
    is_index = edit.path == brain.loading.index
    if is_index and index_cut(lines := sent_lines(after)) < len(lines):
        place = places.shown(brain.workspace, edit.path)
        raise CockpitError(
            f"{place} is full: Claude Code would not load all of it. Shorten it, or pass --no-index."
        )
    always = is_index or (entry.tier == ALWAYS if entry else learning.always)
    growth = sent_tokens(after) - sent_tokens(before) if always else 0
    if learning.kind == "rule" or (always and not is_index):
        # An import is loaded at the start even when the rule that holds it is scoped.
        loaded = {one.path for one in brain.loading.always}
        targets = {one.target for one in imports_of(after)} - {one.target for one in imports_of(before)}
        growth += sum(sent_tokens(brain.note(path)) for path in targets - loaded)
    return growth


def _obey_the_law(budget: Budget, edits: list[Edit], growths: list[int]) -> None:
    """Until a baseline is accepted, index lines are free: nobody could start a memory otherwise."""
    content = sum(growth for edit, growth in zip(edits, growths, strict=True) if not edit.is_pointer)
    growth = sum(growths) if budget.baseline else content
    if growth <= max(0, budget.room()):
        return
    budget.note_refusal()
    lines = [
        f"Nothing was written: this would add {phrases.count(growth, 'token')} to what every thread loads. "
        f"Cut {growth - budget.room()} from that first" + (", for example:" if budget.files else "."),
        *(f"  {places.shown(budget.workspace, m.path)}:{m.line}: {m.message}" for m in budget.moves()),
        "Or keep it on demand: "
        + ("a rule without --always, a pitfall under a --topic." if content else "pass --no-index."),
    ]
    raise CockpitError("\n".join(lines))


def _older(brain: MemoryFiles, learning: NewMemory, now: float) -> Iterator[tuple[Path, int, str]]:
    """Everything that the learning might repeat, in pieces of about its own size."""
    if learning.kind == "task":
        for item in Backlog(brain.workspace).items(read_sessions(brain.workspace), now):
            if item.open:
                yield item.path, item.line, item.title
        return
    for path, entry in brain.entries.items():
        if (entry.layer == "page") != (learning.kind == "narrative"):
            continue
        note = brain.note(path)
        if entry.layer == "pitfall":
            yield from ((path, pitfall.line, pitfall.text) for pitfall in pitfalls_of(note))
        elif entry.layer != "index":
            yield (
                path,
                1,
                f"{note.title}\n{note.field('description')}\n{note.body[: 600 + len(learning.text)]}",
            )
        yield from (
            (path, n, line) for n, line in enumerate(note.lines, 1) if n > note.start and len(line) > 30
        )


def near_duplicate(brain: MemoryFiles, learning: NewMemory, now: float) -> tuple[Path, int] | None:
    said = learning.title if learning.kind == "task" else f"{learning.title}\n{learning.text}"
    older = list(_older(brain, learning, now))
    if learning.kind == "narrative":
        # A new view of a page is meant to resemble the old one; only the very same words repeat it.
        views = ((p, n) for p, n, _ in older if n == 1 and learning.text in brain.note(p).body)
        return next(views, None)
    wanted = markdown.words(learning.title)
    for path, entry in brain.entries.items() if learning.kind != "task" else ():
        if entry.layer in ("fact", "rule") and wanted and markdown.words(brain.note(path).title) == wanted:
            return path, 1
    # One or two words in common are a topic, not a repetition.
    few = len(query_words(said)) < 4
    for match in rank(said, {number: text for number, (_, _, text) in enumerate(older)}):
        path, line, text = older[match.key]
        if markdown.words(text) == markdown.words(said) or (match.coverage >= _SAME and not few):
            return path, line
    return None
