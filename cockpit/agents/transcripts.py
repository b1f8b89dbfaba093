"""Every agent's transcripts in one list, and the right reader for a file's two ends."""

import functools
from pathlib import Path

from cockpit.agents.registry import AGENTS, agent_of_file
from cockpit.agents.transcript import Head, Tail, TranscriptFile
from cockpit.base.files.paths import stamp
from cockpit.base.workspace.workspace import Workspace

_as_path = functools.lru_cache(maxsize=1 << 13)(Path)


def read_tail(path: Path) -> Tail:
    return agent_of_file(path).read_tail(path)


def read_head(path: Path) -> Head:
    return agent_of_file(path).read_head(path)


def first_folder(path: str) -> str:
    """The folder in which the transcript's thread began."""
    return agent_of_file(Path(path)).first_folder(Path(path))


def files_at(path: Path, *, subagents: bool) -> list[TranscriptFile]:
    """A transcript that may lie anywhere, and then those of its subagents."""
    return agent_of_file(path).files_at(path, subagents=subagents)


class Transcripts:
    """Every thread's files, by its id."""

    def __init__(self, workspace: Workspace) -> None:
        self._finders = [agent.transcript_finder(workspace) for agent in AGENTS.values()]
        self.by_thread: dict[str, list[TranscriptFile]] = {}
        """A moved project leaves an older copy behind."""
        self.by_folder: dict[str, list[TranscriptFile]] = {}
        """The files of each working folder, for each agent."""
        self.leads: dict[str, str] = {}
        """Each teammate has the thread that it works for, among whose files its own are listed."""
        self._newest: dict[str, TranscriptFile | None] = {}

    @property
    def roots(self) -> list[Path]:
        """The folders that change when a project has its first thread."""
        return [root for finder in self._finders for root in finder.roots]

    def refresh(self) -> bool:
        """Whether a file came or went."""
        changes = [finder.refresh() for finder in self._finders]
        if not any(changes):
            return False
        self.by_thread, self.by_folder, self._newest = {}, {}, {}
        for finder in self._finders:
            self.by_folder |= finder.by_folder
        self.leads = {}
        for agent, finder in zip(AGENTS.values(), self._finders, strict=True):
            self.leads |= agent.leads(finder)
        for files in self.by_folder.values():
            for file in files:
                self.by_thread.setdefault(file.thread, []).append(file)
        return True

    def files(self, thread: str) -> list[TranscriptFile]:
        """The thread's own files, and those of its subagents."""
        subagents = [file for finder in self._finders for file in finder.subagents(thread)]
        return self.by_thread.get(thread, []) + subagents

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
