"""A workspace's sessions, read no more often than they change."""

import re
from pathlib import Path

from cockpit.base.files.paths import Memo
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import session_paths
from cockpit.core.sessions.read_cache import ReadCache
from cockpit.core.sessions.records import Session, id_order


class SessionFiles:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cache = ReadCache(workspace.root)
        self._read = Memo(self._cache.read)
        self._archived: dict[str, str] | None = None

    def read(self) -> list[Session]:
        self._archived = None
        sessions = sorted(map(self._read, session_paths(self._workspace)), key=lambda one: id_order(one.id))
        self._cache.save()
        return sessions

    def archived(self) -> list[Session]:
        return self.others(session_paths(self._workspace, archived=True))

    def others(self, paths: list[Path]) -> list[Session]:
        sessions = list(map(self._read, paths))
        self._cache.save()
        return sessions

    def first(self, wanted: int) -> list[Session] | None:
        """The `wanted` active sessions with the lowest numbers, going by file names, or None if that is all
        of them.
        """
        sessions: list[Session] = []
        paths = session_paths(self._workspace)
        for path in sorted(paths, key=lambda path: [*map(int, re.findall(r"\d{1,9}", path.name))]):
            if not wanted:
                return sorted(sessions, key=lambda session: id_order(session.id))
            sessions.append(self._read(path))
            wanted -= not sessions[-1].ended
        return None

    def archived_owner(self, thread: str) -> str | None:
        if self._archived is None:
            self._archived = {listed: session.id for session in self.archived() for listed in session.threads}
        return self._archived.get(thread)
