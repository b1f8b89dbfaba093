"""This module lists a workspace's memory files, each with its layer, its tier and where its links lead."""

import os
import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from cockpit.base.files.paths import Memo, is_inside, listing
from cockpit.base.workspace.versions import Versions
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import session_folders
from cockpit.features.memory import places
from cockpit.features.memory.imports import imports_of
from cockpit.features.memory.links import Link, links_of
from cockpit.features.memory.loading import Loaded, Loading
from cockpit.features.memory.notes import INDEX, Note, read_note

ALWAYS, SCOPED, ON_DEMAND = "always-on", "path-scoped", "on-demand"
_CANONICAL = re.compile(r"canonical[-_].*\.md", re.IGNORECASE)
LAYERS = {
    "instructions": "Instructions",
    "index": "Index",
    "rule": "Rules",
    "pitfall": "Pitfalls",
    "fact": "Facts",
    "page": "Vault",
}


class MemoryFile(Struct, frozen=True):
    path: Path
    layer: str
    loaded: Loaded | None = None
    folder: Path | None = None
    """This is the memory folder or vault that holds it."""

    @property
    def tier(self) -> str:
        if self.loaded is None:
            return ON_DEMAND
        return SCOPED if self.loaded.globs else ALWAYS


def link_key(name: str) -> str:
    return re.sub(r"[-_\s]+", "-", unicodedata.normalize("NFC", name).casefold().removesuffix(".md"))


def _layer(path: Path, otherwise: str) -> str:
    name = path.name.lower()
    if name == INDEX.lower():
        return "index"
    return "pitfall" if name.startswith("pitfall") else otherwise


class MemoryFiles:
    """This is a snapshot of which files there are. Their text is read only when it is asked for."""

    def __init__(self, workspace: Workspace, read: Callable[[Path], Note] | None = None) -> None:
        self.workspace = workspace
        self.note = read or Memo(read_note)
        self._real_folder = cache(os.path.realpath)
        self.loading = Loading(workspace, self.note)
        self.folders = places.memory_folders(workspace)
        self.vaults = places.vaults(workspace)
        self._logs = [*session_folders(workspace), workspace.path(workspace.config.daily_folder)]
        loaded = {os.path.realpath(one.path): one for one in (*self.loading.always, *self.loading.scoped)}
        self.entries: dict[Path, MemoryFile] = {}
        for folder in dict.fromkeys((*self.folders, *self.vaults)):
            real, layer = os.path.realpath(folder), "fact" if folder in self.folders else "page"
            here = {folder / os.path.relpath(name, real): name for name in loaded if is_inside(name, real)}
            for path in places.walk(folder, self._is_apart):
                one = loaded.pop(here.get(path, ""), None)
                kind = "instructions" if one and one.kind == "instructions" else _layer(path, layer)
                self.entries[path] = MemoryFile(path, kind, one, folder)
        for one in loaded.values():
            layer = _layer(one.path, "rule" if one.kind == "rule" else "instructions")
            self.entries[one.path] = MemoryFile(one.path, layer, one)

    def _is_apart(self, folder: Path) -> bool:
        """Return whether a folder's notes are listed on their own, or are another workspace's."""
        is_listed = folder in (*self._logs, *self.folders, *self.vaults)
        return is_listed or places.is_another_workspace(self.workspace, folder)

    @cached_property
    def canonical(self) -> list[Path]:
        """Return the files that outrank a note: each `CANONICAL_*.md`, and those that `paths.facts` names."""
        folders = [self.workspace.root / name for name in ("", "reference", "context", "docs")]
        near = (folder / name for folder in folders for name in listing(folder))
        found = [path for path in (*self.entries, *near) if _CANONICAL.fullmatch(path.name)]
        for path in map(self.workspace.path, self.workspace.config.fact_files):
            found += [*places.walk(path), *places.walk(path, suffix=".json")] if path.is_dir() else [path]
        return list(dict.fromkeys(found))

    @cached_property
    def versions(self) -> Versions:
        return Versions(self.workspace.root)

    def date_of(self, path: Path) -> float:
        return self.note(path).written or self.versions.changed_at(path)

    def tokens(self, entry: MemoryFile) -> int:
        return entry.loaded.tokens if entry.loaded else self.note(entry.path).tokens

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in (*self.entries, *(path for folder in self._logs for path in places.walk(folder))):
            found.setdefault(link_key(path.name), []).append(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """This finds notes by their header's `name` and aliases, and attachments by file name.

        It reads every note.
        """
        found: dict[str, list[Path]] = {}
        for path in self.entries:
            note = self.note(path)
            names = [note.field("name")]
            if note.header:
                names += note.header.items("aliases")
            for name in names:
                found.setdefault(link_key(name), []).append(path)
        for path in (path for vault in self.vaults for path in places.walk(vault, suffix="")):
            found.setdefault(link_key(path.name), []).append(path)
        return found

    def resolve(self, source: Path, link: Link) -> Path | None:
        """Return the file that a link in `source` leads to."""
        target = link.target.replace("\\", "/")
        entry = self.entries.get(source)
        in_vault = entry is not None and entry.layer == "page"
        if link.style != "wiki" or "/" in target:
            folder = os.path.dirname(source)
            bases: list[str | Path] = [folder, self._real_folder(folder)]
            if os.path.islink(source):
                bases[1] = os.path.dirname(os.path.realpath(source))
            if link.style != "markdown" or in_vault or target[0] == "/":
                bases.append(self.workspace.root)
                if entry and entry.folder:
                    bases.append(entry.folder)
            names = [os.path.expanduser(target), target.lstrip("/")]
            if in_vault:
                names.append(f"{target}.md")
            for path in (os.path.normpath(os.path.join(base, name)) for base in bases for name in names):
                if os.path.exists(path):
                    return Path(path)
            if link.style != "wiki" and ("/" in target or (link.style == "markdown" and not in_vault)):
                return None
        key = link_key(target.rpartition("/")[2])
        named = self._by_stem.get(key) or self._by_name.get(key, [])
        # Claude Code's memory links to `project_brand.md` as [[brand]] too.
        if not named and link.style == "wiki" and "/" not in target and (similar := self.similar(key)):
            named = [similar] if link_key(similar.stem).endswith(f"-{key}") else []
        if "/" in target:
            named = [
                path for path in named if link_key(path.as_posix()).endswith(link_key(target.lstrip("./")))
            ]
        if len(named) == 1:
            return named[0]
        return min(named, key=lambda path: path.parent != source.parent, default=None)

    def similar(self, name: str) -> Path | None:
        """Return the one note whose name differs from `name` only by a prefix such as `project_`."""
        key = link_key(name.rpartition("/")[2])
        bare = re.sub("^(?:user|feedback|project|reference)-", "", key)
        keys = [f"{prefix}{bare}" for prefix in ("", "user-", "feedback-", "project-", "reference-")]
        found = {path for key in keys for path in self._by_stem.get(key, [])}
        return found.pop() if len(found) == 1 else None

    def outgoing(self, path: Path) -> list[tuple[Link, Path | None]]:
        """Return a note's links and imports, each with its file, or None if it is dead."""
        note, entry = self.note(path), self.entries.get(path)
        resolved = ((link, self.resolve(path, link)) for link in links_of(note))
        found = [(link, target) for link, target in resolved if target or not link.may_be_prose]
        # Only a file that Claude Code loads has its imports followed.
        imports = imports_of(note) if entry and entry.loaded else []
        for wanted in imports:
            if os.path.isfile(wanted.target):
                written = f"@{wanted.written}"
                start = note.lines[wanted.line - 1].find(written)
                span = (start, start + len(written)) if start >= 0 else (0, 0)
                found.append((Link(wanted.line, *span, "import", wanted.written, written), wanted.target))
        return sorted(found, key=lambda pair: (pair[0].line, pair[0].start))

    @cached_property
    def graph(self) -> dict[Path, list[tuple[Link, Path | None]]]:
        return {path: self.outgoing(path) for path in self.entries if path.suffix.lower() == ".md"}

    @cached_property
    def backlinks(self) -> dict[Path, dict[Path, int]]:
        """For each file, this holds the notes that link to it, with the line of the first such link."""
        found: dict[Path, dict[Path, int]] = {}
        for source, links in self.graph.items():
            for link, target in links:
                if target and target != source:
                    found.setdefault(target, {}).setdefault(source, link.line)
        return found
