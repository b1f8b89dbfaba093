"""This module judges files under a git filter, such as LFS or git-crypt, without running the filter.

With its filters off, git compares the plain file with its stored form, and so takes it for changed.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from cockpit.base.workspace import git

CHANGED, UNCHANGED, UNKNOWN = "changed", "unchanged", "unknown"
_LFS_POINTER = re.compile(r"version https://git-lfs\S+\noid sha256:(\w+)\n")
_INDEXED = re.compile(r"\d+ (\w+) 0\t.*mtime: (\d+):(\d+).*size: (\d+)", re.DOTALL)


def _verdict(top: Path, name: str) -> str:
    import hashlib

    entry = _INDEXED.match(git.ask(top, "ls-files", "--stage", "--debug", "--", name))
    if entry is None:
        return CHANGED
    blob, (seconds, nanoseconds, size) = entry[1], map(int, entry.groups()[1:])
    try:
        status = (top / name).lstat()
        # The index keeps the low 32 bits of a size, and 0 where git itself was in doubt.
        if size and size != status.st_size % (1 << 32):
            return CHANGED
        if size and nanoseconds and status.st_mtime_ns == seconds * 10**9 + nanoseconds:
            return UNCHANGED
        is_small = int(git.ask(top, "cat-file", "-s", blob) or 0) < 1024
        pointer = _LFS_POINTER.match(git.ask(top, "cat-file", "blob", blob)) if is_small else None
        if pointer is None:
            return UNKNOWN
        with open(top / name, "rb") as file:
            return UNCHANGED if hashlib.file_digest(file, "sha256").hexdigest() == pointer[1] else CHANGED
    except OSError:
        return CHANGED


def verdicts(top: Path, names: Iterable[str]) -> dict[str, str]:
    """For those of the files that have a filter, this says whether each differs from git's index."""
    names = list(names)
    filters = git.drivers(top, "filter") if names else set()
    return {name: _verdict(top, name) for name in git.with_attribute(top, names, "filter", filters)}


def staged_since(top: Path, base: str) -> set[str]:
    """This lists the files whose stored form in the index differs from that in `base`."""
    return set(git.ask(top, "diff-index", "--cached", "--name-only", "-z", base).split("\0"))


def uncommitted_files(top: Path) -> list[str]:
    """This lists the staged, changed and untracked files, less those that only look changed."""
    names = git.changed_files(top)
    alike = {name for name, verdict in verdicts(top, names).items() if verdict == UNCHANGED}
    if alike:
        alike -= staged_since(top, "HEAD")
    return [name for name in names if name not in alike]
