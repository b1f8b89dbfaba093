"""Comparing paths that may come from another system. Hooks import this, so it needs no pathlib."""

from __future__ import annotations

import os
import posixpath


def slashed(path: str | os.PathLike[str]) -> str:
    return posixpath.normpath(os.fspath(path).replace("\\", "/"))


def comparable(path: str | os.PathLike[str]) -> str:
    """A form that is equal for two spellings of one path. Windows paths ignore case, whichever system reads
    them.
    """
    text = slashed(path)
    return text.lower() if os.name == "nt" or text[1:2] == ":" else text


def is_inside(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    return (comparable(path) + "/").startswith(comparable(folder).rstrip("/") + "/")


def rebased(path: str, old: str, new: str) -> str:
    """This gives the place under `new` that `path` has under `old`."""
    return os.path.normpath(new + slashed(path)[len(slashed(old).rstrip("/")) :])


def anchored(path: str, root: str | os.PathLike[str]) -> str:
    """`path` whole, taking a relative one from `root`."""
    return slashed(path if path.startswith(("/", "\\")) or path[1:2] == ":" else f"{os.fspath(root)}/{path}")
