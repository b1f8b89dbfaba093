"""This module keeps what each session's files were like when the user last reviewed them."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.state_records import Time
from cockpit.base.workspace import diffs
from cockpit.base.workspace.branches import commit_of
from cockpit.base.workspace.workspace import Workspace


class Reviewed(TypedDict):
    at: Time
    base: str
    files: dict[str, str]
    """Each file that had changed has its fingerprint."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "reviewed.json"


def _copies_folder(workspace: Workspace, session: str) -> Path:
    """The folder holds a copy of each reviewed file, under its fingerprint."""
    return workspace.state / "reviewed" / session


def reviewed_copy(workspace: Workspace, session: str, mark: str) -> Path | None:
    copy = _copies_folder(workspace, session) / mark
    return copy if mark.isalnum() and copy.is_file() else None


def read_reviewed(workspace: Workspace) -> dict[str, Reviewed]:
    return state_file.load(_path(workspace), dict[str, Reviewed])


def _content(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        if path.is_file() and not path.is_symlink() and not diffs.is_huge(path):
            return path.read_bytes()
    return None


def fingerprint(path: Path) -> str:
    """The fingerprint changes whenever the file, link or submodule does."""
    try:
        if (data := _content(path)) is not None:
            return hashlib.sha256(data).hexdigest() + ("x" if path.stat().st_mode & 0o100 else "")
        if path.is_symlink():
            return f"link to {os.readlink(path)}"
        if path.is_dir():
            return f"at {commit_of(path, 'HEAD')}" if (path / ".git").exists() else "folder"
        return f"{path.stat().st_size} bytes of {path.stat().st_mtime_ns}"
    except OSError:
        return "gone"


def save_reviewed(
    workspace: Workspace, session: str, base: str, top: Path, files: Mapping[str, str], at: float
) -> None:
    folder, kept = _copies_folder(workspace, session), set(files.values())
    with state_file.edit(_path(workspace), dict[str, Reviewed]) as marks:
        for name, mark in files.items():
            data = _content(top / name)
            if data is not None and mark.startswith(hashlib.sha256(data).hexdigest()):
                write_bytes(folder / mark, data, durable=False, mode=0o600)
        marks[session] = {"at": at, "base": base, "files": dict(files)}
        for copy in folder.glob("*"):
            if copy.name not in kept:
                copy.unlink(missing_ok=True)


def drop_copies(workspace: Workspace, session: str) -> None:
    shutil.rmtree(_copies_folder(workspace, session), ignore_errors=True)
