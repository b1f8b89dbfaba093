"""What the funnel reads: files, folders and diffs, as numbered lines."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cockpit.base.files.decoding import decode
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.text import split_lines
from cockpit.base.workspace import diffs, git
from cockpit.base.workspace.diffs import DiffLine
from cockpit.base.workspace.workspace import Workspace

MOST = 400_000
Listing = dict[str, list[DiffLine]]
"""Each file's lines, by its path."""


def _gathered(lines: Iterator[DiffLine]) -> Listing:
    listing: Listing = {}
    size = 0
    for line in (line for line in lines if line.mark in ("+", "-", " ")):
        listing.setdefault(line.path, []).append(line)
        if (size := size + len(line.text) + 1) > MOST:
            raise CockpitError(f"The funnel reads at most {MOST:,} characters. Name fewer paths.")
    if not listing:
        raise CockpitError("There is nothing to review. Name files, folders or a unified diff.")
    return listing


def _files_in(folder: Path) -> list[Path]:
    """A folder's files, but never what git ignores, a hidden file or a link, any of which may be a secret."""
    if git.in_repository(folder):
        names = git.ask(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        found = [folder / name for name in names]
    else:
        found = list(folder.rglob("*"))
    shown = (path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if path.is_file() and not path.is_symlink())


def _lines_of(workspace: Workspace, path: Path, *, named: bool) -> Iterator[DiffLine]:
    try:
        with path.open("rb") as file:
            text = decode(file.read(4 * MOST + 4))[0].removeprefix("\ufeff")
    except OSError as error:
        raise FileError(path, error) from error
    if "\0" in text:
        if named:
            raise FileError(path, "it is not text")
    elif named and (path.suffix in (".diff", ".patch") or text.startswith(("diff ", "--- "))):
        yield from diffs.patch_lines(text.replace("\r\n", "\n"))
    else:
        name = workspace.relative(path)
        yield from (DiffLine(name, " ", number, line) for number, line in enumerate(split_lines(text), 1))


def read_paths(workspace: Workspace, names: Sequence[str]) -> Listing:
    paths = dict.fromkeys(Path(os.path.abspath(name)) for name in names)
    files = dict.fromkeys(file for path in paths for file in (_files_in(path) if path.is_dir() else [path]))
    return _gathered(line for file in files for line in _lines_of(workspace, file, named=file in paths))


def read_patch(text: str) -> Listing:
    return _gathered(diffs.patch_lines(text))
