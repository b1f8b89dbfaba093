"""Naming paths relative to the root, and noticing that a file changed."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from cockpit.base.files.path_names import is_inside as is_inside
from cockpit.base.files.path_names import slashed

T = TypeVar("T")
Stamp = tuple[int, int, int]


def relative(path: str | os.PathLike[str], root: str | os.PathLike[str]) -> str:
    """The path relative to the root and with `/` if it lies inside, and otherwise the whole path."""
    if is_inside(path, root):
        return slashed(path)[len(slashed(root).rstrip("/")) + 1 :] or "."
    return slashed(path)


def from_home(path: str) -> str:
    """The path, with `~` for the home folder."""
    home = os.path.expanduser("~")
    return f"~/{relative(path, home)}" if os.path.isabs(path) and is_inside(path, home) else path


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def listing(folder: str | os.PathLike[str]) -> list[str]:
    """The names in a folder, sorted; none if it is missing."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


class Memo(Generic[T]):
    """A memo remembers what `read` made of each file until that file changes."""

    def __init__(self, read: Callable[[Path], T]) -> None:
        self._read = read
        self._known: dict[Path, tuple[Stamp | None, T]] = {}

    def __call__(self, path: Path) -> T:
        now = stamp(path)
        known = self._known.get(path)
        if known is None or known[0] != now:
            known = self._known[path] = now, self._read(path)
        return known[1]


class FolderListings:
    """The names in each folder of some roots. A folder is listed again only once it has changed."""

    def __init__(self) -> None:
        self.names: dict[str, list[str]] = {}
        self._stamps: dict[str, Stamp | None] = {}

    def refresh(self, roots: Iterable[str | os.PathLike[str]]) -> bool:
        """Whether anything changed. A link to a folder counts as that folder."""
        folders = [os.path.join(root, name) for root in roots for name in listing(root)]
        before, known = self._stamps, self.names
        self._stamps = {folder: stamp(folder) for folder in folders}
        self.names = {
            folder: known[folder] if now and before.get(folder) == now else listing(folder)
            for folder, now in self._stamps.items()
        }
        return self.names != known
