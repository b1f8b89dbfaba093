"""Finding transcripts. Folder names are a lossy encoding of paths, so they only narrow the search."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cockpit.agents.claude.tail import rows_backward
from cockpit.base.files.paths import listing
from cockpit.base.workspace.root import is_thread_id

_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def encode_folder(path: str | Path) -> str:
    """The name that Claude Code gives a working folder. A long one is cut, and ends in a hash of the path."""
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", str(path))
    if len(name) <= _LONGEST_NAME:
        return name
    units = memoryview(str(path).encode("utf-16-le", "surrogatepass")).cast("H")
    signed = functools.reduce(lambda total, unit: (total * 31 + unit + 2**31) % 2**32 - 2**31, units, 0)
    digits = (_DIGITS[abs(signed) // 36**place % 36] for place in range(6, -1, -1))
    return f"{name[:_LONGEST_NAME]}-{''.join(digits).lstrip('0') or '0'}"


def subagent_files(transcript: Path) -> list[Path]:
    found = os.walk(transcript.with_suffix("") / "subagents")
    return sorted(
        Path(folder, name)
        for folder, _, names in found
        for name in names
        if name.startswith("agent-") and name.endswith(".jsonl")
    )


def claude_folder_of(transcript: Path) -> Path:
    return transcript.parents[2]


class Transcripts:
    """Every thread's transcript, by id."""

    def __init__(self, claude_folders: Sequence[Path], root: Path) -> None:
        self.roots = [folder / "projects" for folder in claude_folders]
        """The folders that hold a folder of transcripts for each project."""
        self._prefix = encode_folder(root)[:_LONGEST_NAME].lower()
        self._listed: dict[str, tuple[int, set[str]]] = {}
        self._paths: dict[str, Path] = {}
        self.folders: list[Path] = []
        """The project folders that may belong to the workspace."""
        self.nearby: list[str] = []
        """The threads in those folders."""

    def refresh(self) -> None:
        listed, nearby, folders = {}, set(), []
        for projects in self.roots:
            for name in listing(projects):
                folder = os.path.join(projects, name)
                near = (name.lower() + "-").startswith(self._prefix.rstrip("-") + "-")
                try:
                    changed = os.stat(folder).st_mtime_ns
                except OSError:
                    continue
                known = self._listed.get(folder)
                if known is None or known[0] != changed:
                    names = (entry[:-6] for entry in listing(folder) if entry.endswith(".jsonl"))
                    known = changed, set(filter(is_thread_id, names))
                listed[folder] = known
                if near:
                    nearby |= known[1]
                    folders.append(Path(folder))
        if listed != self._listed:
            self._paths = {}
        self._listed, self.folders, self.nearby = listed, folders, sorted(nearby)

    def every_file(self) -> Iterator[tuple[str, str]]:
        """Every transcript with the thread it belongs to; a subagent's belongs to its parent."""
        for projects in map(str, self.roots):
            for folder, _, names in os.walk(projects):
                steps = folder[len(projects) + 1 :].split(os.sep)
                for name in (name for name in names if name.endswith(".jsonl")):
                    path, thread = os.path.join(folder, name), steps[1] if steps[1:] else name[:-6]
                    yield path, self.parent_of(Path(path)) if thread.startswith("agent-") else thread

    @staticmethod
    def parent_of(subagent: Path) -> str:
        """The thread of a subagent file that lies beside it, as Claude Code 2.0 wrote them."""
        return next((row.session_id for row in rows_backward(subagent) if row.session_id), "")

    def find(self, thread: str) -> Path | None:
        if thread not in self._paths:
            copies = [
                Path(f, f"{thread}.jsonl") for f, (_, threads) in self._listed.items() if thread in threads
            ]
            if not copies:
                return None
            # A moved project leaves an older copy behind.
            self._paths[thread] = copies[0] if len(copies) == 1 else max(copies, key=_modified)
        return self._paths[thread]


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
