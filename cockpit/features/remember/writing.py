"""A note is written once, to its own file, and only if the always-on notes stay within their baseline."""

import os
from collections.abc import Callable, Iterator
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
from cockpit.features.memory.files import ALWAYS, ON_DEMAND, SCOPED, MemoryFiles
from cockpit.features.memory.imports import imports_of, index_cut, sent_lines
from cockpit.features.memory.lineage import Lineage, find_note, retire
from cockpit.features.memory.loading import sent_tokens
from cockpit.features.memory.notes import FACT_TYPES, Note
from cockpit.features.memory.pitfalls import pitfalls_of
from cockpit.features.remember.edits import Edit, NewNote

FACT_KINDS = (*FACT_TYPES, "decision")

_NEAR = 0.35
_SAME = 0.7
"""A note repeats an older one if they have this share of its words in common."""


@dataclass(frozen=True, slots=True)
class KeptNote:
    path: Path
    index: Path | None = None
    tier: str = ON_DEMAND
    growth: int = 0
    """The growth is the tokens that the note added to the always-on tier."""
    similar: tuple[Path, ...] = ()
    """These are the live notes that it may be meant to replace."""


def write_note(
    workspace: Workspace, note: NewNote, edits_for: Callable[[MemoryFiles, NewNote], list[Edit]]
) -> KeptNote:
    # Two threads that wrap up at once must not both spend the same room, or miss each other's fact.
    with Lock(workspace.state / "memory-add"):
        memory = MemoryFiles(workspace)
        edits = [edit for edit in edits_for(memory, note) if note.is_listed or not edit.is_pointer]
        replaced = [find_note(memory, name) for name in note.supersedes]
        retired = {*replaced, *Lineage.of(memory).successors}
        if not note.may_repeat:
            _refuse_repetition(memory, note, retired)
        similar = _similar(memory, note, retired)
        # Trying the edits on copies finds what would fail before any file has changed.
        growths = [_growth(memory, note, edit) for edit in edits]
        _refuse_growth(Budget(workspace, memory.loading), edits, growths)
        _apply(edits)
        home = edits[0].path
        for old in replaced:
            retire(memory, old, home, note.ts)
    index = next((edit.path for edit in edits if edit.is_pointer), None)
    return KeptNote(home, index, _tier(memory, note, home), sum(growths), similar)


def _apply(edits: list[Edit]) -> None:
    """A story is written before the pitfall that points to it. A failure removes the files that are new."""
    home, *others = edits
    stories = [edit for edit in others if not edit.is_pointer]
    pointers = [edit for edit in others if edit.is_pointer]
    made: list[Path] = []
    for edit in (*stories, home, *pointers):
        existed = os.path.exists(edit.path)
        try:
            edit_document(edit.path, edit.change, create=True)
        except FileError:
            for path in made:
                remove(path)
            raise
        if not existed:
            made.append(edit.path)


def _tier(memory: MemoryFiles, note: NewNote, home: Path) -> str:
    if entry := memory.entries.get(home):
        return entry.tier
    if note.kind == "rule":
        return ALWAYS if note.always else SCOPED
    return ON_DEMAND


def _refuse_repetition(memory: MemoryFiles, note: NewNote, retired: set[Path]) -> None:
    found = _near_duplicate(memory, note, note.ts)
    if found is None or found[0] in retired:
        return
    path, line = found
    ways = "--duplicate to keep both"
    if note.kind in FACT_KINDS:
        ways = f"--supersedes {path.name} to replace it, or {ways}"
    place = f"{places.shown(memory.workspace, path)}:{line}"
    raise CockpitError(f"{place} says nearly the same. Edit that, or pass {ways}.")


def _similar(memory: MemoryFiles, note: NewNote, gone: set[Path]) -> tuple[Path, ...]:
    if note.kind not in FACT_KINDS or note.into:
        return ()
    facts = (path for path, entry in memory.entries.items() if entry.layer == "fact" and path not in gone)
    texts = {path: (memory.note(path).title, memory.note(path).body[:1500]) for path in facts}
    matches = rank(f"{note.title} {note.headline}", texts)
    return tuple(match.key for match in matches if match.coverage >= _NEAR and match.words[1:])[:3]


def _growth(memory: MemoryFiles, note: NewNote, edit: Edit) -> int:
    document = Document.from_bytes(edit.path, read_bytes(edit.path) or b"")
    document.refuse_conflict()
    before = Note.of(Document.from_bytes(edit.path, document.to_bytes()))
    edit.change(document)
    document.to_bytes()
    after, entry = Note.of(document), memory.entries.get(edit.path)
    is_index = edit.path == memory.loading.index
    if is_index and index_cut(lines := sent_lines(after)) < len(lines):
        place = places.shown(memory.workspace, edit.path)
        raise CockpitError(
            f"{place} is full: Claude Code would not load all of it. Shorten it, or pass --no-index."
        )
    always = is_index or (entry.tier == ALWAYS if entry else note.always)
    growth = sent_tokens(after) - sent_tokens(before) if always else 0
    if note.kind == "rule" or (always and not is_index):
        # An import is loaded at the start even when the rule that holds it is scoped.
        loaded = {one.path for one in memory.loading.always}
        targets = {one.target for one in imports_of(after)} - {one.target for one in imports_of(before)}
        growth += sum(sent_tokens(memory.note(path)) for path in targets - loaded)
    return growth


def _refuse_growth(budget: Budget, edits: list[Edit], growths: list[int]) -> None:
    """Until a baseline is accepted, index lines are free: nobody could start a memory otherwise."""
    content = sum(growth for edit, growth in zip(edits, growths, strict=True) if not edit.is_pointer)
    growth = sum(growths) if budget.baseline else content
    if growth <= max(0, budget.room()):
        return
    budget.note_refusal()
    opening = (
        f"Nothing was written: this would add {phrases.count(growth, 'token')} to what every thread loads. "
        f"Cut {growth - budget.room()} from that first"
    )
    lines = [f"{opening}, for example:" if budget.files else f"{opening}."]
    for move in budget.moves():
        lines.append(f"  {places.shown(budget.workspace, move.path)}:{move.line}: {move.message}")
    if content:
        lines.append("Or keep it on demand: a rule without --always, a pitfall under a --topic.")
    else:
        lines.append("Or keep it on demand: pass --no-index.")
    raise CockpitError("\n".join(lines))


def _older(memory: MemoryFiles, note: NewNote, now: float) -> Iterator[tuple[Path, int, str]]:
    """Yield everything that the note might repeat, in pieces of about its own size."""
    if note.kind == "task":
        for item in Backlog(memory.workspace).items(read_sessions(memory.workspace), now):
            if item.open:
                yield item.path, item.line, item.title
        return
    for path, entry in memory.entries.items():
        if (entry.layer == "page") != (note.kind == "narrative"):
            continue
        old_note = memory.note(path)
        if entry.layer == "pitfall":
            yield from ((path, pitfall.line, pitfall.text) for pitfall in pitfalls_of(old_note))
        elif entry.layer != "index":
            yield (
                path,
                1,
                f"{old_note.title}\n{old_note.field('description')}\n{old_note.body[: 600 + len(note.text)]}",
            )
        yield from (
            (path, n, line)
            for n, line in enumerate(old_note.lines, 1)
            if n > old_note.start and len(line) > 30
        )


def _near_duplicate(memory: MemoryFiles, note: NewNote, now: float) -> tuple[Path, int] | None:
    said = note.title if note.kind == "task" else f"{note.title}\n{note.text}"
    older = list(_older(memory, note, now))
    if note.kind == "narrative":
        # A new view of a page is meant to resemble the old one; only the very same words repeat it.
        views = ((p, n) for p, n, _ in older if n == 1 and note.text in memory.note(p).body)
        return next(views, None)
    wanted = markdown.words(note.title)
    if wanted and note.kind != "task" and not note.into:
        for path, entry in memory.entries.items():
            if entry.layer in ("fact", "rule") and markdown.words(memory.note(path).title) == wanted:
                return path, 1
    # One or two words in common are a topic, not a repetition.
    few = len(query_words(said)) < 4
    for match in rank(said, {number: text for number, (_, _, text) in enumerate(older)}):
        path, line, text = older[match.key]
        if markdown.words(text) == markdown.words(said) or (match.coverage >= _SAME and not few):
            return path, line
    return None
