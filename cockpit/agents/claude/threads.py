"""Claude Code's threads, whatever session they work for. What is read is kept until its file changes."""

import re
from collections.abc import Iterable
from pathlib import Path

from cockpit.agents.claude.context import Context, Gauge
from cockpit.agents.claude.history import History
from cockpit.agents.claude.live import Registry
from cockpit.agents.claude.locate import Transcripts, claude_folder_of
from cockpit.agents.claude.readings import Reading
from cockpit.agents.claude.tail import Head, Tail
from cockpit.agents.claude.user_setup import merged_settings
from cockpit.agents.records import Activity, Process
from cockpit.base.files.dates import DAY
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.workspace import Workspace

# The earliest version that is known to keep a registry.
_REGISTERS_SINCE = (2, 1, 358)


class Threads:
    """Not thread-safe: each worker or command makes its own."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        self.transcripts = Transcripts(workspace.claude_folders, workspace.root)
        self.registry = Registry(workspace.claude_folders)
        settings = merged_settings(workspace)
        self.gauge = Gauge(workspace.config, settings)
        days = settings.get("cleanupPeriodDays")
        self.retention = (days if isinstance(days, int) and days > 0 else 30) * DAY
        """How long a transcript lasts after its thread was last used."""
        self.live: dict[str, Process] = {}
        self._readings: dict[str, Reading] = {}
        self._looked_at: dict[str, Reading | None] = {}

    def refresh(self) -> None:
        self.transcripts.refresh()
        self.registry.refresh()
        self._looked_at = {}
        ranked = sorted(self.registry.running, key=lambda process: process.activity)
        self.live = {process.thread: process for process in ranked}

    def expect(self, starting: Iterable[Process]) -> None:
        """Count these as live until the next refresh, unless the registry knows better."""
        self.live = {process.thread: process for process in starting} | self.live

    def path(self, thread: str) -> Path | None:
        return self.transcripts.find(thread)

    def _reading(self, thread: str) -> Reading | None:
        """A running thread's file is looked at each time, and any other once for each refresh."""
        if thread in self._looked_at and thread not in self.live:
            return self._looked_at[thread]
        path, reading = self.path(thread), self._readings.get(thread)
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

    def context(self, thread: str, reported: int | None, *, paced: bool = False) -> Context | None:
        tail = self.tail(thread)
        context = self.gauge.read(tail, reported)
        if paced and context and context.level != "ok" and (reading := self._reading(thread)):
            return self.gauge.read(tail, reported, reading.pace())
        return context

    def history(self, thread: str) -> History:
        reading = self._reading(thread)
        return reading.history() if reading else History()

    def histories(self, thread: str) -> list[History]:
        """The thread's own history, then those of its subagents."""
        reading, process = self._reading(thread), self.live.get(thread)
        busy = process is not None and process.activity is not Activity.IDLE
        return reading.histories(busy=busy) if reading else []

    def is_ours(self, thread: str) -> bool:
        """Whether a person started the thread inside this workspace."""
        process, head = self.live.get(thread), self.head(thread)
        cwd = head.cwd or (process.cwd if process else "")
        return bool(cwd) and not (process or head).scripted and is_inside(cwd, self._root)

    def may_run_unseen(self, thread: str) -> bool:
        """Whether its Claude Code is so old that it may be running without an entry in the registry."""
        version = tuple(map(int, re.findall(r"\d+", self.tail(thread).version)[:3]))
        return version < _REGISTERS_SINCE and all(entry.thread != thread for entry in self.registry.dead)

    def has_registry(self, transcript: Path) -> bool:
        return (claude_folder_of(transcript) / "sessions").is_dir()
