"""“Remember this”: the places where a note can go, each with who will see it there."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.learnings import add_learning
from cockpit.core.triage.adding import add_item, registry_to_write
from cockpit.features.calibration import edits, rows
from cockpit.features.calibration.records import SOURCES, Preference
from cockpit.features.calibration.store import writing
from cockpit.features.memory.destinations import NewMemory, fact_folder
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.notes import slug
from cockpit.features.memory.places import shown
from cockpit.features.memory.remember import remember


@dataclass(frozen=True, slots=True)
class NotePlace:
    id: str
    what: str
    where: str
    write: Callable[[str, float], object]
    in_project: bool = False
    """It is among the project's own files, so a commit would share it."""
    everywhere: bool = False

    @property
    def audience(self) -> str:
        if self.everywhere:
            return "Every project will see it, other clients' too."
        return "Other projects will not see it" + ("; a commit would share it." if self.in_project else ".")

    def keep(self, text: str, now: float) -> str:
        """Returns what to tell the user."""
        if not text.strip():
            raise CockpitError("There is nothing to remember.")
        self.write(text.strip(), now)
        return f"Kept in {self.where}. {self.audience}"


def _note(workspace: Workspace, kind: str, text: str, now: float) -> None:
    title = phrases.shorten(markdown.first_line(text), 80)
    remember(workspace, NewMemory(kind, title, text, str(local_day(now))), now)


def _lesson(folders: TimelineFolders, text: str, now: float) -> None:
    key = "-".join(filter(str.isascii, slug(text).split("-")))[:40].strip("-")
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
    add_learning(folders, f"{key}-{digest}".lstrip("-"), "pitfall", text, 8, "user-stated", (), now)


def _preference(root: str, text: str, _: float) -> None:
    confidence = SOURCES["explicit"].confidence
    with writing() as store:
        edits.add(
            store, Preference(rows.checked(text), "explicit", confidence, layer="general", root=root), ()
        )


def note_places(workspace: Workspace) -> list[NotePlace]:
    folders, root = TimelineFolders(workspace), workspace.root
    files = (
        (
            "fact",
            "A fact about this project",
            fact_folder(MemoryFiles(workspace)),
            partial(_note, workspace, "project"),
        ),
        ("rule", "A rule for work on its files", root / ".claude/rules", partial(_note, workspace, "rule")),
        ("lesson", "A mistake not to repeat", folders.home, partial(_lesson, folders)),
        ("task", "Something to do", registry_to_write(workspace), partial(add_item, workspace)),
    )
    store = "your preferences"
    return [
        *(
            NotePlace(name, what, shown(workspace, path), write, is_inside(path, root))
            for name, what, path, write in files
        ),
        NotePlace("preference", "How I like to work, here", store, partial(_preference, str(root))),
        NotePlace(
            "global", "How I like to work, everywhere", store, partial(_preference, ""), everywhere=True
        ),
    ]
