"""Finding transcripts. Folder names are a lossy encoding of paths, so they only narrow the search."""

import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from cockpit.agents.claude.tail import rows_backward
from cockpit.agents.claude.teams import Teams
from cockpit.agents.transcript import TranscriptFile
from cockpit.base.files.paths import FolderListings
from cockpit.base.workspace.root import is_thread_id

LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def encode_folder(path: str | Path) -> str:
    """The name that Claude Code gives a working folder. A long one is cut, and ends in a hash of the path."""
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", str(path))
    if len(name) <= LONGEST_NAME:
        return name
    units = memoryview(str(path).encode("utf-16-le", "surrogatepass")).cast("H")
    signed = functools.reduce(lambda total, unit: (total * 31 + unit + 2**31) % 2**32 - 2**31, units, 0)
    digits = (_DIGITS[abs(signed) // 36**place % 36] for place in range(6, -1, -1))
    return f"{name[:LONGEST_NAME]}-{''.join(digits).lstrip('0') or '0'}"


def subagent_files(transcript: str | Path) -> list[str]:
    found = os.walk(os.path.join(os.path.splitext(transcript)[0], "subagents"))
    return sorted(
        f"{folder}{os.sep}{name}"
        for folder, _, names in found
        for name in names
        if name.startswith("agent-") and name.endswith(".jsonl")
    )


def claude_folder_of(transcript: Path) -> Path:
    return transcript.parents[2]


@functools.lru_cache(maxsize=1 << 14)
def _parent_of(subagent: str) -> str:
    """The thread of a subagent file that lies beside it, as Claude Code 2.0 wrote them."""
    parent = next((row.session_id for row in rows_backward(Path(subagent)) if row.session_id), "")
    return parent if is_thread_id(parent) else Path(subagent).stem


def files_of(transcript: Path) -> list[TranscriptFile]:
    """A transcript that may lie anywhere, then its subagents'."""
    thread, folder = transcript.stem, transcript.parent
    beside = [str(file) for file in folder.glob("agent-*.jsonl") if file != transcript]
    others = subagent_files(transcript) + [file for file in beside if _parent_of(file) == thread]
    return [
        TranscriptFile(path, thread, folder.name, path not in others) for path in (str(transcript), *others)
    ]


class ProjectFolders:
    """The files in Claude Code's folder for each project."""

    def __init__(self, claude_folders: Sequence[Path]) -> None:
        self.roots = [folder / "projects" for folder in claude_folders]
        self.by_folder: dict[str, list[TranscriptFile]] = {}
        self.leads: dict[str, str] = {}
        self._listings, self._teams = FolderListings(), Teams()
        self._with_subagents: dict[str, list[str]] = {}

    def refresh(self) -> bool:
        """Whether a file came or went."""
        if not self._listings.refresh(self.roots) and self._teams.is_whole:
            return False
        before = self.by_folder
        self.by_folder, self._with_subagents = {}, {}
        for folder, names in self._listings.names.items():
            place, files = os.path.basename(folder), self.by_folder.setdefault(folder, [])
            for name in names:
                if name.endswith(".jsonl"):
                    path, is_main = f"{folder}{os.sep}{name}", not name.startswith("agent-")
                    thread = name.partition(".")[0] if is_main else _parent_of(path)
                    files.append(TranscriptFile(path, thread, place, is_main))
                elif len(name) == 36:
                    self._with_subagents.setdefault(name, []).append(f"{folder}{os.sep}{name}.jsonl")
        self._join_teams()
        return self.by_folder != before

    def _join_teams(self) -> None:
        """A teammate's transcript counts as that of one of its lead's subagents."""
        own = {file.thread: file.path for files in self.by_folder.values() for file in files if file.is_main}
        self.leads = self._teams.leads(own)
        for teammate, lead in self.leads.items():
            files = self.by_folder[os.path.dirname(own[teammate])]
            files[:] = [f._replace(thread=lead, is_main=False) if f.thread == teammate else f for f in files]
            self._with_subagents.setdefault(lead, []).extend(self._with_subagents.pop(teammate, ()))

    def subagents(self, thread: str) -> list[TranscriptFile]:
        """The subagents' files that lie in the thread's own folder."""
        return [
            TranscriptFile(path, thread, os.path.basename(os.path.dirname(main)), False)
            for main in self._with_subagents.get(thread, ())
            for path in subagent_files(main)
        ]
