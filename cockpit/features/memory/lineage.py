"""A note's lineage says which note has replaced it. Only a header says so: being similar retires nothing."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.header import add_item, find_header, header_lines, quoted, set_field
from cockpit.base.files.text import Document, edit_document
from cockpit.features.memory.files import MemoryFiles, link_key
from cockpit.features.memory.notes import ITSELF


def _key(name: str) -> str:
    return link_key(name.replace("\\", "/").rpartition("/")[2])


class Lineage:
    def __init__(self, paths: Iterable[Path], retires: Mapping[Path, Sequence[str]]) -> None:
        self.successors: dict[Path, Path | None] = {}
        """This holds the successor of each retired note, or None if nothing took its place."""
        wanted, named = {_key(name) for names in retires.values() for name in names}, dict[str, list[Path]]()
        if not wanted:
            return
        for path in paths:
            if (key := link_key(path.name)) in wanted:
                named.setdefault(key, []).append(path)
        for path, names in sorted(retires.items()):
            for name in names:
                others = [other for other in named.get(_key(name), ()) if other != path]
                ending = "/" + name.replace("\\", "/").lstrip("./")
                others.sort(key=lambda one: (not one.as_posix().endswith(ending), one.parent != path.parent))
                if name == ITSELF:
                    self.successors.setdefault(path, None)
                # Of two notes that retire each other, one has to stay.
                elif others and others[0] not in self.chain(path):
                    self.successors[others[0]] = path

    @classmethod
    def of(cls, memory: MemoryFiles) -> "Lineage":
        paths = [*memory.entries, *memory.canonical]
        return cls(paths, {path: memory.note(path).retires for path in paths})

    def chain(self, path: Path) -> list[Path]:
        """Return the note, followed by each note that replaced the one before."""
        found = [path]
        while successor := self.successors.get(found[-1]):
            found.append(successor)
        return found


def find_note(memory: MemoryFiles, name: str) -> Path:
    paths = list(dict.fromkeys([*memory.entries, *memory.canonical]))
    found = [path for path in paths if path in (memory.workspace.path(name), Path(name).absolute())]
    found = found or [path for path in paths if link_key(path.name) == _key(name)]
    if len(found) != 1 or found[0].suffix.lower() != ".md":
        raise CockpitError(
            f"Several notes are called {name}. Give its path." if found[1:] else f"There is no note {name}."
        )
    return found[0]


def retire(memory: MemoryFiles, old: Path, new: Path | None, now: float) -> None:
    """Retire a note with one line in the new note's header or, if there is none, in the old one's."""
    if new and old in Lineage.of(memory).chain(new):
        raise CockpitError(f"{new.name} cannot replace {old.name}, which is itself or has replaced it.")
    key, value = ("supersedes", old.name) if new else ("retired", str(local_day(now)))

    def change(document: Document) -> None:
        header = find_header(document, "description")
        if header is None:
            document.splice(0, 0, header_lines({key: value}))
        elif not (new and header.items(key)):
            set_field(document, header, key, value)
        elif value not in header.items(key):
            add_item(document, header, key, quoted(value))

    edit_document(new or old, change)
