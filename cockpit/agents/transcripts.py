"""Every agent's transcripts in one list, and the right reader for a file's two ends."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from cockpit.agents.claude import tail as claude
from cockpit.agents.claude.locate import ProjectFolders, files_of
from cockpit.agents.codex.locate import Rollouts, rollout_at
from cockpit.agents.codex.markers import is_rollout
from cockpit.agents.transcript import Head, Tail, TranscriptFile
from cockpit.base.files.paths import stamp

_as_path = functools.lru_cache(maxsize=1 << 13)(Path)


def read_tail(path: Path) -> Tail:
    if not is_rollout(path):
        return claude.read_tail(path)
    from cockpit.agents.codex import tail as codex

    return codex.read_tail(path)


def read_head(path: Path) -> Head:
    if not is_rollout(path):
        return claude.read_head(path)
    from cockpit.agents.codex import tail as codex

    return codex.read_head(path)


def first_folder(path: str) -> str:
    """Where the thread began."""
    return read_head(Path(path)).cwd if is_rollout(path) else claude.first_folder(path)


def files_at(path: Path, *, subagents: bool) -> list[TranscriptFile]:
    """A transcript that may lie anywhere, and then its subagents'."""
    if is_rollout(path) and (file := rollout_at(str(path))):
        return [file._replace(is_main=True)]
    return files_of(path) if subagents else [TranscriptFile(str(path), path.stem, path.parent.name)]


class Transcripts:
    """Every thread's files, by its id."""

    def __init__(self, claude_folders: Sequence[Path]) -> None:
        self._claude, self._codex = ProjectFolders(claude_folders), Rollouts()
        self.by_thread: dict[str, list[TranscriptFile]] = {}
        """A moved project leaves an older copy behind."""
        self.by_folder: dict[str, list[TranscriptFile]] = {}
        """By the project's folder. For Codex, which has none, by one that is named as if it had."""
        self._newest: dict[str, TranscriptFile | None] = {}

    @property
    def roots(self) -> list[Path]:
        """The folders that change when a project has its first thread."""
        return [*self._claude.roots, *map(Path, self._codex.newest_folders)]

    def refresh(self) -> bool:
        """Whether a file came or went."""
        if not self._claude.refresh() | self._codex.refresh():
            return False
        self.by_thread, self.by_folder, self._newest = {}, dict(self._claude.by_folder), {}
        for file in self._codex.files:
            self.by_folder.setdefault(os.path.join(self._codex.home, file.folder), []).append(file)
        for files in self.by_folder.values():
            for file in files:
                self.by_thread.setdefault(file.thread, []).append(file)
        return True

    def files(self, thread: str) -> list[TranscriptFile]:
        """With those of its subagents."""
        return self.by_thread.get(thread, []) + self._claude.subagents(thread)

    def own(self, thread: str) -> TranscriptFile | None:
        if thread not in self._newest:
            copies = [file for file in self.by_thread.get(thread, ()) if file.is_main]
            newest = sorted(copies, key=lambda file: stamp(file.path) or (0,)) if copies[1:] else copies
            self._newest[thread] = newest[-1] if newest else None
        return self._newest[thread]

    def name_of(self, thread: str) -> str:
        """The path of its own transcript; empty if it has none."""
        return file.path if (file := self.own(thread)) else ""

    def find(self, thread: str) -> Path | None:
        return _as_path(name) if (name := self.name_of(thread)) else None
