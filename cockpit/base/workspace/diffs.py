"""What differs in a checkout. Git's plumbing runs no diff program, and leaves the index alone."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files.decoding import decode
from cockpit.base.workspace import filtered, git
from cockpit.base.workspace.branches import was_squashed

LARGEST = 8 << 20
"""A larger file is named, but not shown."""
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?")
_DIFF = ("diff-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
_AT_ONCE = 100


class FileCounts(NamedTuple):
    path: str
    """The file's path from the top of the checkout."""
    added: int | None
    removed: int | None
    """The count of removed lines. Both counts are None for a file that is binary or huge."""
    is_untracked: bool = False
    is_unknown: bool = False
    """Only the repository's filter could tell whether the file has changed, and reading does not run it."""
    copy: Path | None = None
    """The file is compared with this earlier copy of it, and not with what git holds."""


class DiffLine(NamedTuple):
    path: str
    mark: str
    """The line's mark is "+", "-" or " ". It is "@" between two stretches, and "" for the file's name."""
    number: int
    """The line's number in the new file, or for a removed line in the old one."""
    text: str


class Commit(NamedTuple):
    id: str
    ts: float
    files: list[str]


def branch_point(top: Path) -> str:
    """Where a worktree's branch left the main checkout's, or the remote's default branch if that is later."""
    names = ("main-worktree/HEAD", "origin/HEAD")
    refs = list(filter(None, (git.ask(top, "rev-parse", "-q", "--verify", name).strip() for name in names)))
    point = git.ask(top, "merge-base", "HEAD", *refs).strip()
    if refs and not point:
        # The two share no history.
        return refs[0]
    if not point or any(ref != point and was_squashed(top, ref) for ref in refs):
        return "HEAD"
    return point


def commits_since(top: Path, since: float) -> list[Commit]:
    """The newest first, merges aside."""
    options = ("--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01%H %ct", "--max-count=200")
    log = git.ask(top, "log", *options, f"--since=@{max(since, 1e8):.0f}")
    entries = (entry.split("\0") for entry in log.split("\1")[1:])
    return [
        Commit(title.split()[0], float(title.split()[1]), [name.removeprefix("\n") for name in names if name])
        for title, *names in entries
    ]


def existing(top: Path, base: str) -> str:
    """The empty tree stands for the parent of a first commit, and for HEAD before there is one."""
    found = git.ask(top, "rev-parse", "-q", "--verify", f"{base}^{{tree}}")
    return (found or git.ask(top, "hash-object", "-t", "tree", "--no-filters", os.devnull)).strip()


def is_huge(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink() and path.stat().st_size > LARGEST


def _new_lines(path: Path) -> list[str] | None:
    try:
        if path.is_symlink():
            return [os.readlink(path)]
        data = b"\0" if is_huge(path) or not path.is_file() else path.read_bytes()
    except OSError:
        return None
    if b"\0" in data[:8000]:
        return None
    if data:
        return decode(data)[0].removesuffix("\n").split("\n")
    return []


def _is_stored_readably(top: Path, base: str, file: FileCounts) -> bool:
    """A filter that only tidies a file leaves lines to compare. One that encodes it leaves none alike."""
    lines = diff_lines(top, base, file)
    return file.removed == 0 or any(line.mark == " " and line.text.strip() for line in lines)


def count_changes(top: Path, base: str, only: Iterable[str] | None = None) -> list[FileCounts]:
    """Count the lines by which the files differ from `base` now, untracked files included."""
    wanted, found = None if only is None else sorted(only), dict[str, FileCounts]()
    groups = (
        [[]] if wanted is None else [wanted[at : at + _AT_ONCE] for at in range(0, len(wanted), _AT_ONCE)]
    )
    for names in groups:
        rows = git.read(
            top, "-c", f"core.bigFileThreshold={LARGEST}", *_DIFF, "--numstat", "-z", base, "--", *names
        )
        for added, removed, name in (row.split("\t", 2) for row in rows.split("\0") if row):
            found[name] = FileCounts(name, *((None, None) if added == "-" else (int(added), int(removed))))
        untracked = git.read(top, "ls-files", "-z", "--others", "--exclude-standard", "--", *names)
        # A repository inside this one is listed as a folder.
        for name in (row.rstrip("/") for row in untracked.split("\0") if row):
            lines = _new_lines(top / name)
            new, lost = (None, None) if lines is None else (len(lines), 0)
            found.setdefault(name, FileCounts(name, new, lost, is_untracked=True))
    verdicts = filtered.verdicts(top, (name for name in found if not found[name].is_untracked))
    staged = filtered.staged_since(top, base) if verdicts else set()
    for name, verdict in verdicts.items():
        file, is_changed = found.pop(name), name in staged or verdict == filtered.CHANGED
        if is_changed or verdict == filtered.UNKNOWN:
            if not _is_stored_readably(top, base, file):
                file = FileCounts(name, None, None)
            found[name] = file._replace(is_unknown=not is_changed)
    return [found[name] for name in sorted(found)]


def _lines_since_copy(top: Path, name: str, copy: Path) -> list[DiffLine]:
    now = name if os.path.lexists(top / name) else "/dev/null"
    options = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color")
    patch = git.attempt(top, "diff", *options, "--", str(copy), now, reads=True).output
    return list(patch_lines(decode(patch)[0], name))


def count_since_copy(top: Path, name: str, copy: Path) -> FileCounts:
    if _new_lines(copy) is None or (os.path.lexists(top / name) and _new_lines(top / name) is None):
        return FileCounts(name, None, None)
    marks = [line.mark for line in _lines_since_copy(top, name, copy)]
    return FileCounts(name, marks.count("+"), marks.count("-"), copy=copy)


def diff_lines(top: Path, base: str, file: FileCounts) -> Iterator[DiffLine]:
    name = file.path
    yield DiffLine(name, "", 0, name)
    if file.added is None:
        yield DiffLine(
            name, "@", 0, "too large to show" if is_huge(top / name) else "not plain text, or too large"
        )
    elif file.copy:
        yield from _lines_since_copy(top, name, file.copy)
    elif file.is_untracked:
        yield from (DiffLine(name, "+", n, text) for n, text in enumerate(_new_lines(top / name) or (), 1))
    else:
        patch = git.read(top, *_DIFF, "-p", base, "--", name).encode("utf-8", "surrogateescape")
        yield from patch_lines(decode(patch)[0], name)


def patch_lines(patch: str, only: str = "") -> Iterator[DiffLine]:
    """The stretches of a unified diff. `only` names the file, if it is known that there is just one."""
    name, old, new, old_end, new_end = only, 0, 0, 0, 0
    for line in patch.split("\n"):
        mark = line[:1] or " "
        if (old < old_end or new < new_end) and mark in "+- ":
            yield DiffLine(name, mark, old if mark == "-" else new, line[1:])
            old, new = old + (mark != "+"), new + (mark != "-")
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[3])
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
            yield DiffLine(name, "@", new, line)
        elif line.startswith(("--- ", "+++ ")) and not only and "/dev/null" not in line:
            name = line[4:].partition("\t")[0].strip()
            if name.startswith('"'):  # Git spells unusual bytes as C does.
                escaped = name[1:-1].encode(errors="replace").decode("unicode_escape", "replace")
                name = escaped.encode("latin-1", "replace").decode(errors="replace")
            name = re.sub(r"^[abciow]/", "", name)
