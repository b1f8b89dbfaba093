"""This is the one list of the kinds of note, and `keep` is the one way to write any of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from cockpit.base.files import markdown, phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.boundary import insist_on_own
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.caller import calling_thread
from cockpit.core.timeline import learnings
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.triage.adding import registry_to_write
from cockpit.features.calibration.places import store_path
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.places import shown
from cockpit.features.remember import edits
from cockpit.features.remember.edits import Edit, NewNote
from cockpit.features.remember.writing import KeptNote, write_note


@dataclass(frozen=True, slots=True)
class NoteKind:
    name: str
    what: str
    home: Callable[[MemoryFiles], Path]
    """This gives the file or folder to which such notes go."""
    edits: Callable[[MemoryFiles, NewNote], list[Edit]] | None = None
    """This gives the edits for a kind that is kept in markdown."""
    store: Callable[[Workspace, NewNote], Path] | None = None
    """This writes a kind that is kept in a store of its own, and returns the store's path."""

    @property
    def is_global(self) -> bool:
        return self.name == "global"

    def where(self, memory: MemoryFiles) -> str:
        home = self.home(memory)
        return "your preferences" if home == _preferences(memory) else shown(memory.workspace, home)

    def audience(self, memory: MemoryFiles) -> str:
        if self.is_global:
            return "Every project will see it, other clients' too."
        if is_inside(self.home(memory), memory.workspace.root):
            return "Other projects will not see it; a commit would share it."
        return "Other projects will not see it."


def _preferences(_: MemoryFiles) -> Path:
    return Path(store_path())


def _store_learning(workspace: Workspace, note: NewNote) -> Path:
    """A learning's title is its key."""
    folders = TimelineFolders(workspace)
    # gstack trusts what the user stated and never lets it decay, so a model's words must not pass for that.
    source = note.source or ("observed" if calling_thread() else "user-stated")
    kind = note.topic or "pattern"
    learnings.add_learning(folders, note.title, kind, note.text, note.confidence, source, note.paths, note.ts)
    return folders.home / learnings.NAME


def _store_preference(workspace: Workspace, note: NewNote) -> Path:
    from cockpit.features.calibration import verbs

    if note.kind == "global" and not note.is_jotted:
        # The skills may run `memory add` unasked, which must not let a thread speak to other clients.
        insist_on_own()
    verbs.add(workspace, note.text, here=note.kind != "global")
    return Path(store_path())


_KINDS = (
    NoteKind("project", "A fact about this project", edits.fact_folder, edits.fact_edits),
    NoteKind("rule", "A rule for work on its files", edits.rule_folder, edits.rule_edits),
    NoteKind("pitfall", "A mistake not to repeat", edits.fact_folder, edits.pitfall_edits),
    NoteKind("task", "Something to do", lambda memory: registry_to_write(memory.workspace), edits.task_edits),
    NoteKind("preference", "How I like to work, here", _preferences, store=_store_preference),
    NoteKind("global", "How I like to work, everywhere", _preferences, store=_store_preference),
    NoteKind("decision", "A decision, with its reason", edits.fact_folder, edits.fact_edits),
    NoteKind("feedback", "A correction that I gave, with its reason", edits.fact_folder, edits.fact_edits),
    NoteKind(
        "reference", "Where something is found outside the project", edits.fact_folder, edits.fact_edits
    ),
    NoteKind("user", "A fact about me", edits.fact_folder, edits.fact_edits),
    NoteKind(
        "narrative", "The story of a subject as it now stands", edits.vault_folder, edits.narrative_edits
    ),
    NoteKind(
        "learning",
        "A short insight for the timeline and gstack",
        lambda memory: TimelineFolders(memory.workspace).home,
        store=_store_learning,
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}
OTHER_NAMES = {"fact": "project", "lesson": "pitfall", "pending": "task"}


def kind_named(name: str) -> NoteKind:
    return KINDS[OTHER_NAMES.get(name, name)]


def new_note(kind: str, title: str, text: str, now: float) -> NewNote:
    """Make a note from a title, a text or both. A missing title is taken from the text's first line."""
    kind, lines = kind_named(kind).name, text.strip().split("\n")
    if not title.strip():
        if heading := markdown.heading_at(lines[0]):
            title, lines = heading.title, lines[1:]
        elif kind == "task":
            title, lines = lines[0], lines[1:]
        else:
            title = phrases.shorten(markdown.first_line(text), 80)
    title, text = " ".join(title.split()), markdown.body_text(lines, 0, len(lines))
    if not title:
        raise CockpitError("There is nothing to keep: the note has no title and no text.")
    if kind == "task":
        return NewNote(kind, title, text, now)
    return NewNote(kind, learnings.key_for(title) if kind == "learning" else title, text or title, now)


def edits_for(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    """Return the edits that would keep the note. There are none if its kind has a store of its own."""
    if note.into:
        return edits.addition_edits(memory, note)
    kind = KINDS[note.kind]
    return kind.edits(memory, note) if kind.edits else []


def keep(workspace: Workspace, note: NewNote) -> KeptNote:
    if store := KINDS[note.kind].store:
        return KeptNote(store(workspace, note))
    return write_note(workspace, note, edits_for)


def jot_down(memory: MemoryFiles, kind: NoteKind, text: str, now: float) -> str:
    """Keep what the user typed in passing, and return what to tell them."""
    keep(memory.workspace, replace(new_note(kind.name, "", text, now), is_jotted=True))
    return f"Kept in {kind.where(memory)}. {kind.audience(memory)}"
