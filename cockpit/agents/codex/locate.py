"""Finding rollouts. They are filed by day, so each one's first line has to say where its thread ran."""

import os
from pathlib import Path

from cockpit.agents.claude.locate import encode_folder
from cockpit.agents.codex.markers import codex_home, is_rollout
from cockpit.agents.transcript import CODEX, TranscriptFile
from cockpit.base.files.cache import CacheFile
from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import FolderListings, listing
from cockpit.base.workspace.root import is_thread_id

_WORTH_SAVING = 20


def rollout_at(path: str) -> TranscriptFile | None:
    from cockpit.agents.codex.rows import first_line

    line = first_line(path)
    thread = line and (line.payload.parent or line.payload.id)
    if not (line and thread and is_thread_id(thread)):
        return None
    return TranscriptFile(
        path, thread.lower(), encode_folder(line.payload.cwd), not line.payload.parent, CODEX
    )


class Rollouts:
    def __init__(self) -> None:
        self.home = codex_home()
        self.files: list[TranscriptFile] = []
        self.by_folder: dict[str, list[TranscriptFile]] = {}
        """Codex has no folder for each project, so the keys are named as if it had."""
        self._days, self._archived = FolderListings(), list[str]()
        self._cache = CacheFile(f"rollouts/{key_for(self.home)}", list[TranscriptFile], "with guardians")
        self._is_whole = True

    @property
    def roots(self) -> list[Path]:
        """The folders that change when a thread begins, today or on a new day."""
        day = max(self._days.names, default="")
        return [Path(day), Path(day).parent] if day else [Path(self.home, "sessions")]

    def subagents(self, thread: str) -> list[TranscriptFile]:
        return []

    def refresh(self) -> bool:
        """Whether a file came or went."""
        top, archive = os.path.join(self.home, "sessions"), os.path.join(self.home, "archived_sessions")
        months = [
            os.path.join(top, y, month) for y in listing(top) for month in listing(os.path.join(top, y))
        ]
        before, self._archived = self._archived, listing(archive)
        if not self._days.refresh(months) and before == self._archived and self._is_whole:
            return False
        folders = {**self._days.names, archive: self._archived}
        found = {
            os.path.join(folder, name) for folder in folders for name in folders[folder] if is_rollout(name)
        }
        # A plain file is newer than its compressed twin.
        paths = [
            p for p in found if p.endswith(".jsonl") or (p.endswith(".jsonl.zst") and p[:-4] not in found)
        ]
        known = {file.path: file for file in self.files or self._cache.load() or []}
        files = [file for path in sorted(paths) if (file := known.get(path) or rollout_at(path))]
        if sum(file.path not in known and file.path.isprintable() for file in files) > _WORTH_SAVING:
            self._cache.save([file for file in files if file.path.isprintable()])
        # A file's first line may be still to come.
        self._is_whole, changed, self.files = len(files) == len(paths), files != self.files, files
        self.by_folder = {}
        for file in files:
            self.by_folder.setdefault(os.path.join(self.home, file.folder), []).append(file)
        return changed
