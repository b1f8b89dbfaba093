"""Sessions joined to their threads. Everything read is kept until its file changes."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from cockpit.agents.claude.context import Context, Gauge
from cockpit.agents.claude.history import History
from cockpit.agents.claude.live import Process, Registry, is_alive
from cockpit.agents.claude.locate import Transcripts
from cockpit.agents.claude.readings import Reading
from cockpit.agents.claude.tail import Head, Tail
from cockpit.agents.claude.user_setup import merged_settings
from cockpit.base.files.paths import Memo, is_inside
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bindings import Binding, Bindings
from cockpit.core.sessions.folder import pick, read_sessions, session_paths
from cockpit.core.sessions.reader import read_session
from cockpit.core.sessions.records import Session, id_order

STARTING = "starting"
_LAUNCH_GRACE = 20
_UNBOUND = Binding()
_URGENCY = {"waiting": 2, "busy": 1}


class Survey:
    """Not thread-safe: each worker or command makes its own."""

    def __init__(
        self, workspace: Workspace, clock: Callable[[], float] = time.time, *, first: int | None = None
    ) -> None:
        """With `first`, it knows only that many active sessions until the next refresh, and is `partial`."""
        self.workspace = workspace
        self.transcripts = Transcripts(workspace.claude_folders, workspace.root)
        self.registry = Registry(workspace.claude_folders)
        self.binding_files = Bindings(workspace)
        self.clock = clock
        self._session = Memo(read_session)
        self._readings: dict[str, Reading] = {}
        self.settings = merged_settings(workspace)
        self.gauge = Gauge(workspace.config, self.settings)
        self.refresh(first)

    def _first_sessions(self, wanted: int) -> list[Session] | None:
        """The lowest numbers, going by file names; None if that is all of them."""
        sessions: list[Session] = []
        paths = session_paths(self.workspace)
        for path in sorted(paths, key=lambda path: [*map(int, re.findall(r"\d{1,9}", path.name))]):
            if not wanted:
                return sorted(sessions, key=lambda session: id_order(session.id))
            sessions.append(self._session(path))
            wanted -= not sessions[-1].ended
        return None

    def refresh(self, first: int | None = None) -> None:
        self.now = self.clock()
        some = self._first_sessions(first) if first else None
        self.partial = some is not None
        self.sessions = some or read_sessions(self.workspace, self._session)
        self.bindings = self.binding_files.read()
        self.transcripts.refresh()
        self.registry.refresh()
        self._archived: dict[str, str] | None = None
        self._looked_at: dict[str, Reading | None] = {}
        ranked = sorted(self.registry.running, key=lambda process: _URGENCY.get(process.status, 0))
        self.live = dict(self._starting()) | {process.thread: process for process in ranked}

        self._owners: dict[str, list[Session]] = {}
        for session in self.sessions:
            for thread in session.threads:
                self._owners.setdefault(thread, []).append(session)
        by_id = {session.id: session for session in self.sessions}
        self._former: dict[str, list[str]] = {}
        for thread, binding in self.bindings.items():
            exists = thread in self._owners or thread in self.live or self.transcripts.find(thread)
            if binding.role:
                self._owners.pop(thread, None)
            elif binding.session in by_id and exists:
                self._owners[thread] = [by_id[binding.session]]
                if binding.before:
                    self._former.setdefault(binding.before, []).append(thread)
        self._members: dict[Path, list[str]] = {session.path: [] for session in self.sessions}
        for thread, owners in self._owners.items():
            for session in owners:
                self._members[session.path].append(thread)

    def _starting(self) -> Iterator[tuple[str, Process]]:
        """Launches that Claude Code has not registered yet, as while it asks whether to trust the folder."""
        registered = {process.pid for process in self.registry.running}
        for thread, binding in self.bindings.items():
            if binding.launched is None or binding.pid in registered:
                continue
            if not binding.role and self.modified(thread) > binding.launched:
                continue
            waiting = binding.pid is None and self.now - binding.launched < _LAUNCH_GRACE
            if waiting or (binding.pid and is_alive(binding.pid, binding.pid_at)):
                yield thread, Process(binding.pid or 0, thread, status=STARTING, since=binding.launched)

    def session(self, number: str) -> Session:
        return pick(self.sessions, number)

    def binding(self, thread: str) -> Binding:
        return self.bindings.get(thread, _UNBOUND)

    def owners(self, thread: str) -> list[Session]:
        """The session of its latest binding, else those whose headers list it. A fork has none."""
        return sorted(self._owners.get(thread, []), key=lambda session: session.ended)

    def archived_owner(self, thread: str) -> str | None:
        if self._archived is None:
            sessions = list(map(self._session, session_paths(self.workspace, archived=True)))
            self._archived = {listed: session.id for session in sessions for listed in session.threads}
        return self._archived.get(thread)

    def members(self, session: Session) -> list[str]:
        return self._members.get(session.path, [])

    def thread_periods(self, session: Session) -> Iterator[tuple[str, float, float]]:
        """Each thread that worked for the session, with the times between which it did."""
        for thread in self.members(session):
            binding = self.binding(thread)
            yield thread, binding.at if binding.before else 0, float("inf")
        for thread in self._former.get(session.id, []):
            yield thread, 0, self.binding(thread).at

    def touched_since_bank(self) -> Iterator[Path]:
        """The transcripts that may hold unbanked work, judged by their file times alone."""
        for session in self.sessions:
            when = session.last_bank.when if session.last_bank else None
            recent = (t for t in self.members(session) if self.modified(t) > (when.ts if when else 0))
            yield from filter(None, map(self.transcripts.find, recent))

    def fork_of(self, session: Session) -> str | None:
        """A bank or wrap-up fork of the session that is running now."""
        return next(
            (t for t in self.live if self.binding(t).role and self.binding(t).session == session.id), None
        )

    def _reading(self, thread: str) -> Reading | None:
        """A running thread's file is looked at each time, and any other once for each refresh."""
        if thread in self._looked_at and thread not in self.live:
            return self._looked_at[thread]
        path, reading = self.transcripts.find(thread), self._readings.get(thread)
        if path and not (reading and (reading.path is path or reading.path == path)):
            reading = self._readings[thread] = Reading(path)
        self._looked_at[thread] = reading.look() if path and reading else None
        return self._looked_at[thread]

    def modified(self, thread: str) -> float:
        """The transcript's file time, which is never earlier than its last row; 0 if there is none."""
        reading = self._looked_at.get(thread) or self._reading(thread)
        return reading.stamp[0] / 1e9 if reading and reading.stamp else 0

    def tail(self, thread: str) -> Tail:
        reading = self._reading(thread)
        return reading.tail() if reading else Tail()

    def head(self, thread: str) -> Head:
        reading = self._reading(thread)
        return reading.head() if reading else Head()

    def active_since(self, thread: str, ts: float) -> bool:
        # The hour allows for clocks that differ, as on a shared folder.
        return self.modified(thread) > max(0, ts - 3600) and (
            thread in self.live or self.tail(thread).last_active >= ts
        )

    def current(self, session: Session) -> str | None:
        """The session's live thread, else the one that was active last."""
        members = self.members(session)
        if live := [thread for thread in members if thread in self.live]:
            return max(live, key=lambda t: (self.live[t].status == "waiting", self._last_heard(t)))
        best, latest = (members[-1] if members else None), 0.0
        for thread in sorted(members, key=self.modified, reverse=True):
            if self.active_since(thread, latest) and self.tail(thread).last_active > latest:
                best, latest = thread, self.tail(thread).last_active
        return best

    def _last_heard(self, thread: str) -> float:
        return max(self.tail(thread).last_active, self.binding(thread).at)

    def context(self, thread: str, *, paced: bool = False) -> Context | None:
        tail, size = self.tail(thread), self.binding(thread).window_size
        context = self.gauge.read(tail, size)
        if paced and context and context.level != "ok" and (reading := self._reading(thread)):
            return self.gauge.read(tail, size, reading.pace())
        return context

    def history(self, thread: str) -> History:
        reading = self._reading(thread)
        return reading.history() if reading else History()

    def histories(self, thread: str) -> list[History]:
        """The thread's own history, then those of its subagents."""
        reading, process = self._reading(thread), self.live.get(thread)
        return reading.histories(busy=bool(process and process.status != "idle")) if reading else []

    def is_ours(self, thread: str) -> bool:
        """Whether a person started the thread inside this workspace."""
        process, head = self.live.get(thread), self.head(thread)
        cwd = head.cwd or (process.cwd if process else "")
        scripted = process.entrypoint == "sdk-cli" if process else head.scripted
        return bool(cwd) and not scripted and is_inside(cwd, self.workspace.root)

    def unfiled(self, since: float) -> list[str]:
        """This workspace's threads that belong to no session and are live or were active after `since`."""
        threads = dict.fromkeys([*self.transcripts.nearby, *self.live])
        return [
            thread
            for thread in threads
            if thread not in self._owners
            and not self.binding(thread).role
            and (thread in self.live or (self.active_since(thread, since) and self.tail(thread).turn))
            and (thread in self.live or not self.archived_owner(thread))
            and self.is_ours(thread)
        ]
