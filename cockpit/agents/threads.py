"""The agents' threads, whatever session they work for. What is read is kept until its file changes."""

import os
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from cockpit.agents.agent import Agent
from cockpit.agents.belonging import Beginning, Homes
from cockpit.agents.claude.context import Context, Gauge
from cockpit.agents.claude.tail import token_rate
from cockpit.agents.claude.user_setup import merged_settings
from cockpit.agents.index.forgotten import Forgotten
from cockpit.agents.index.place import KeptFiles
from cockpit.agents.records import Activity, Process
from cockpit.agents.registry import AGENTS, USUAL_AGENT
from cockpit.agents.transcript import Head, History, Said, Tail, ThreadSummary, Use
from cockpit.agents.transcripts import Transcripts, first_folder, read_head, read_tail
from cockpit.base.files.dates import DAY
from cockpit.base.files.paths import Stamp, stamp
from cockpit.base.workspace.root import is_thread_id
from cockpit.base.workspace.stays import path_today
from cockpit.base.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cockpit.agents.index.catalog import Catalog, Sources
    from cockpit.agents.index.database import Database
    from cockpit.agents.index.sources import IndexedFile
    from cockpit.agents.index.update import Progress

T = TypeVar("T")


class Threads:
    """The threads of a workspace's agents. It is not thread-safe, so each worker or command makes its own.

    How a thread stands now comes from the end of its transcript, so that it never waits for the index.
    """

    def __init__(self, workspace: Workspace, session_of: Callable[[str], str | None]) -> None:
        self._workspace, self._session_of = workspace, session_of
        self.transcripts = Transcripts(workspace)
        self._finders = {name: agent.process_finder(workspace) for name, agent in AGENTS.items()}
        settings = merged_settings(workspace)
        self.gauge = Gauge(workspace.config, settings)
        days = settings.get("cleanupPeriodDays")
        self.retention = (days if isinstance(days, int) and days > 0 else 30) * DAY
        """How long a transcript lasts after its thread was last used."""
        self.live: dict[str, Process] = {}
        self.moves: dict[str, str] = {}
        """Each thread that was moved to the background has the id that it had before."""
        self._homes, self._sampled = Homes(workspace), set[str]()
        self._stamps: dict[str, Stamp | None] = {}
        self._ends: dict[tuple[str, object], tuple[Stamp, Any]] = {}
        self._indexed: dict[str, tuple[Stamp | None, Sources]] = {}
        self._commands: dict[str, tuple[object, list[Use]]] = {}
        self._nearby: list[str] | None = None
        self._kept, self._has_listed_kept = KeptFiles(), False
        self._forgotten = Forgotten()
        self._may_have_expired = True
        self._beginnings: dict[str, Beginning] = {}

    def refresh(self) -> None:
        self._may_have_expired |= self.transcripts.refresh()
        self._homes.refresh()
        self._forgotten = self._forgotten if self._forgotten.is_current else Forgotten()
        self._stamps, self._nearby, self._has_listed_kept = {}, None, False
        ranked = sorted(self.running(), key=lambda process: process.activity)
        self.live = {process.thread: process for process in ranked}
        self.moves = {}
        for name, finder in self._finders.items():
            self.moves |= AGENTS[name].moves(finder)

    def running(self) -> list[Process]:
        """The threads that run at this moment, which may be later than the last refresh."""
        return [process for finder in self._finders.values() for process in finder.running(self.tail)]

    @property
    def dead(self) -> list[Process]:
        """The threads whose process was killed or lost power."""
        return [process for finder in self._finders.values() for process in finder.dead]

    @property
    def registry_folders(self) -> list[Path]:
        """The folders that change when a thread opens or closes."""
        return [folder for finder in self._finders.values() for folder in finder.folders]

    def agent(self, thread: str) -> Agent:
        found = self.transcripts.own(thread) or self.live.get(thread)
        return AGENTS[found.agent] if found else USUAL_AGENT

    def expect(self, starting: Iterable[Process]) -> None:
        """Count these as live until the next refresh, unless the registry knows better."""
        self.live = {process.thread: process for process in starting} | self.live

    # The ends of a transcript.

    def path(self, thread: str) -> Path | None:
        return self.transcripts.find(thread)

    def has_records(self, thread: str) -> bool:
        return bool(self.transcripts.name_of(thread)) or thread in self.kept.by_thread

    def _stamp(self, thread: str) -> Stamp | None:
        """A running thread's file is looked at each time, and any other once for each refresh."""
        if thread not in self._stamps or thread in self.live:
            path = self.transcripts.name_of(thread)
            self._stamps[thread] = stamp(path) if path else None
        return self._stamps[thread]

    def _end(self, thread: str, read: Callable[[Path], T]) -> T | None:
        now, known = self._stamp(thread), self._ends.get((thread, read))
        if now and (known is None or known[0] != now) and (path := self.path(thread)):
            known = self._ends[thread, read] = now, read(path)
        return known[1] if known and now else None

    def modified(self, thread: str) -> float:
        """The transcript's file time, which is never earlier than its last row; 0 if there is none."""
        now = self._stamps.get(thread) or self._stamp(thread)
        return now[0] / 1e9 if now else 0

    def speaking(self, thread: str) -> str:
        """A moved thread writes nothing until its next turn, so its old transcript speaks for it."""
        former = self.moves.get(thread)
        return former if former and not (self._end(thread, read_tail) or Tail()).turn else thread

    def tail(self, thread: str) -> Tail:
        thread = self.speaking(thread)
        tail = self._end(thread, read_tail) or Tail()
        return replace(tail, words="", doing="") if self._forgotten.holds(thread, tail.turn_at) else tail

    def head(self, thread: str) -> Head:
        thread = self.speaking(thread)
        head = self._end(thread, read_head) or Head()
        return replace(head, title="") if self._forgotten.holds(thread, 0) else head

    def last_active(self, thread: str) -> float:
        """When the thread was last active, or 0 once its transcript is gone."""
        now, known = self._stamp(thread), self._indexed.get(thread)
        source = known[1].get(self.transcripts.name_of(thread)) if known else None
        return source.summary.last_active if source and source.stamp == now else self.tail(thread).last_active

    def active_since(self, thread: str, ts: float) -> bool:
        # The hour allows for clocks that differ, as on a shared folder.
        earliest = max(0, ts - 3600)
        if modified := self.modified(thread):
            return modified > earliest and (thread in self.live or self.last_active(thread) >= ts)
        times = (stamp(file.path) or (0,) for file in self.kept.by_thread.get(thread, ()))
        return any(time[0] / 1e9 > earliest for time in times) and any(
            source.summary.last_active >= ts for source in self.sources(thread).values()
        )

    def context(self, thread: str, reported: int | None, *, paced: bool = False) -> Context | None:
        tail = self.tail(thread)
        context = self.gauge.read(tail, reported)
        if paced and context and context.level != "ok" and not tail.window:
            return self.gauge.read(tail, reported, self._end(thread, token_rate))
        return context

    def may_run_unseen(self, thread: str) -> bool:
        """Whether its agent is so old that it may be running without an entry in the registry."""
        return self._finders[self.agent(thread).name].may_miss(thread, self.tail(thread))

    def has_registry(self, thread: str, transcript: Path) -> bool:
        """Whether the thread's agent has ever reported running threads in that account."""
        return self._finders[self.agent(thread).name].is_reported(transcript)

    # Which threads are the workspace's.

    @property
    def homes(self) -> Homes:
        for folder, files in self.transcripts.by_folder.items():
            if folder not in self._sampled and files and not self._homes.is_near(files[0].folder):
                self._sampled.add(folder)
                cwd = next(filter(None, (first_folder(file.path) for file in files[:5])), "")
                self._homes.learn(cwd, lambda: any(self._session_of(file.thread) for file in files))  # noqa: B023
        return self._homes

    @property
    def near_folders(self) -> list[str]:
        """The project folders that may belong to the workspace."""
        homes = self.homes
        return [folder for folder in self.transcripts.by_folder if homes.is_near(os.path.basename(folder))]

    @property
    def nearby(self) -> list[str]:
        """The threads in those folders."""
        if self._nearby is None:
            files = (file for folder in self.near_folders for file in self.transcripts.by_folder[folder])
            self._nearby = sorted(filter(is_thread_id, {file.thread for file in files if file.is_main}))
        return self._nearby

    def today(self, path: str) -> str:
        """This gives where a path of the workspace's is now, if the workspace has moved since."""
        return path_today(self._workspace.key, path)

    def _filed_in(self, thread: str) -> str:
        files = self.transcripts.by_thread.get(thread) or self.kept.by_thread.get(thread)
        own = self.transcripts.own(thread) or (files[0] if files else None)
        return own.folder if own else ""

    def beginning(self, thread: str) -> Beginning:
        """A thread that has written nothing yet began where its process did."""
        thread = self.transcripts.leads.get(thread, thread)
        if thread in self._beginnings:
            return self._beginnings[thread]
        head = Head() if thread in self._indexed else self.head(thread)
        if not head.cwd and self.has_records(thread):
            sources = [source for source in self.sources(thread).values() if source.summary.head.cwd]
            first = min(sources, key=lambda one: (not one.is_main, one.summary.head.started), default=None)
            head = first.summary.head if first else head
        if head.cwd:
            self._beginnings[thread] = Beginning(head.cwd, head.started, self._filed_in(thread))
            return self._beginnings[thread]
        process = self.live.get(thread)
        return Beginning(process.cwd, process.started or time.time()) if process else Beginning("", 0)

    def workspace_of(self, thread: str) -> str:
        """This gives the key of the one workspace that has the thread, or "" if none has."""
        return self._homes.owner(thread, self.beginning(thread))

    def belongs_here(self, thread: str) -> bool:
        """A script's thread belongs to a workspace too."""
        return self.workspace_of(thread) == self._workspace.key

    def may_file(self, thread: str, *, adopted: bool = False) -> bool:
        """This tells whether a thread that one of the sessions lists is really this workspace's."""
        return self._homes.may_file(
            thread, self._filed_in(thread), lambda: self.beginning(thread), adopted=adopted
        )

    def save_claims(self) -> None:
        self._homes.save_claims()

    def _indexed_summary(self, thread: str) -> ThreadSummary | None:
        """The summary of the thread's transcript, if the index has been read for it. It opens no file."""
        known = self._indexed.get(thread)
        source = known[1].get(self.transcripts.name_of(thread)) if known else None
        return source.summary if source and source.summary.head.cwd else None

    def has_begun(self, thread: str) -> bool:
        """Whether anything has been said in the thread."""
        indexed = self._indexed_summary(thread)
        return bool((indexed and indexed.turns) or self.tail(thread).turn)

    def is_ours(self, thread: str) -> bool:
        """This tells whether the thread is this workspace's, and a person is or was at it."""
        indexed, process = self._indexed_summary(thread), self.live.get(thread)
        head = indexed.head if indexed else self.head(thread)
        is_scripted = process.scripted if process and not head.cwd else head.scripted
        return not is_scripted and thread not in self.transcripts.leads and self.belongs_here(thread)

    def known(self, *, near: Homes | None = None) -> list[str]:
        """Every thread that has a transcript or a kept file, or only those that may have begun `near`."""
        lists = (*self.transcripts.by_folder.values(), *self.kept.by_folder.values())
        is_near = near.is_near if near else lambda _: True
        return sorted(
            {file.thread for files in lists if files and is_near(files[0].folder) for file in files}
        )

    # The index. It is imported only when asked, since the first screen does without it.

    @property
    def kept(self) -> KeptFiles:
        if not self._has_listed_kept:
            self._kept.refresh()
            self._has_listed_kept = True
        return self._kept

    @cached_property
    def index(self) -> "Catalog":
        from cockpit.agents.index.catalog import Catalog
        from cockpit.agents.index.update import Updater

        return Catalog(
            self.transcripts.files, self._kept, Updater(self._workspace.config.keep, self._session_of)
        )

    def _is_read(self, thread: str) -> bool:
        """Whether the thread's reading is current. Only a busy thread's subagents write while it does not."""
        known, process = self._indexed.get(thread), self.live.get(thread)
        if known is None or known[0] != self._stamp(thread):
            return False
        files = self.transcripts.files(thread) if process and process.activity is not Activity.IDLE else []
        return all(f.path in known[1] and known[1][f.path].stamp == stamp(f.path) for f in files)

    def read(
        self, threads: Iterable[str], progress: "Progress | None" = None, *, whole: bool = False
    ) -> None:
        """Have these at hand, which is quicker than one by one. `whole` also keeps them, and tidies up."""

        def is_due(thread: str) -> bool:
            return any(self.index.updater.is_due(*pair) for pair in self._indexed[thread][1].items())

        behind = [t for t in threads if not self._is_read(t) or (whole and is_due(t))]
        tidy = whole and self._may_have_expired
        if behind or tidy:
            self.ask(behind, lambda _, __: None, progress, tidy=tidy)

    def ask(
        self,
        threads: Iterable[str],
        question: "Callable[[Database, Sources], T]",
        progress: "Progress | None" = None,
        *,
        tidy: bool = False,
    ) -> T:
        """Put a question to the index, and have these threads at hand afterwards, as `read` does."""
        stamps = {thread: self._stamp(thread) for thread in threads}
        found, answer = self.index.ask(
            stamps, lambda database, sources: (sources, question(database, sources)), progress, tidy=tidy
        )
        self._may_have_expired &= not tidy
        self._indexed |= {thread: (now, {}) for thread, now in stamps.items()}
        for path, source in found.items():
            self._indexed[source.thread][1][path] = source
        return answer

    def reading_job(self, threads: Iterable[str]) -> Callable[[], None]:
        """A job for a helper process, which brings the threads into the index and holds on to
        nothing else.
        """
        return self.index.updater.job([file for thread in threads for file in self.transcripts.files(thread)])

    def let_go(self) -> None:
        """Free what was read from the index, which is most of what this holds."""
        self._indexed, self._commands = {}, {}

    def sources(self, thread: str) -> "Sources":
        if not self._is_read(thread):
            self.read([thread])
        return self._indexed[thread][1]

    def own_source(self, thread: str) -> "IndexedFile | None":
        """The latest copy of the thread's own transcript."""
        own = (source for source in self.sources(thread).values() if source.is_main)
        return max(own, key=lambda source: (source.summary.last_active, not source.is_kept), default=None)

    def times(self, thread: str) -> tuple[set[float], dict[int, float]]:
        """When the user spoke, and the agent's seconds in each quarter of an hour.

        A thread that began again, or came back shorter, has several files, and all of them count.
        """
        typed, busy, reached = set[float](), dict[int, float](), 0.0
        summaries = [source.whole_summary for source in self.sources(thread).values() if source.is_main]
        for summary in sorted(summaries, key=lambda summary: summary.head.started):
            if not summary.head.scripted:
                typed.update(summary.typed)
            is_sequel = summary.head.started > reached
            for quarter, seconds in summary.busy.items():
                earlier = busy.get(quarter, 0)
                busy[quarter] = earlier + seconds if is_sequel else max(earlier, seconds)
            reached = max(reached, summary.last_active)
        return typed, busy

    def expiry(self, thread: str) -> float | None:
        """When the agent may delete the thread's transcript, or None if it has none to delete."""
        modified = self.modified(thread)
        return modified + self.retention if modified and self.agent(thread).deletes_transcripts else None

    def is_kept(self, thread: str) -> bool:
        """This tells, by the files' times alone, whether the thread was kept since it last changed."""
        times = (stamp(file.path) or (0,) for file in self.kept.by_thread.get(thread, ()))
        return any(time[0] / 1e9 >= self.modified(thread) for time in times)

    def history(self, thread: str) -> History:
        return own.history if (own := self.own_source(thread)) else History()

    def histories(self, thread: str) -> list[History]:
        """The histories of the thread and its subagents. An event may be in two of them, under one id."""
        return [source.history for source in self.sources(thread).values()]

    def conversation(self, thread: str, *, since: float = 0, prompts: int = 1) -> list[Said]:
        """The last `prompts` prompts after `since`, each with the final words of its answer; oldest first."""
        from cockpit.agents.index.conversation import exchanges, said_backward

        return self.index.ask(
            [thread],
            lambda database, sources: exchanges(said_backward(database, [*sources.values()]), since, prompts),
            tidy=not self.path(thread),
        )

    def said_since(self, thread: str, since: float) -> list[Said]:
        """Return all that was said after `since`, oldest first."""
        from cockpit.agents.index.conversation import said_since

        return self.index.ask(
            [thread],
            lambda database, sources: said_since(database, [*sources.values()], since),
            tidy=not self.path(thread),
        )

    def contexts(self, threads: Iterable[str]) -> list[tuple[float, int]]:
        """The time and the size of each of their replies, oldest first."""
        from cockpit.agents.index.sources import replies_of

        def sizes(database: "Database", sources: "Sources") -> set[tuple[float, int]]:
            replies = (r for s in sources.values() if s.is_main for r in replies_of(database, s).values())
            return {(reply.ts, reply.context) for reply in replies if reply.context and reply.ts}

        return sorted(self.index.ask(threads, sizes))

    def commands(self, threads: Iterable[str], since: float) -> dict[str, list[Use]]:
        """Return what each thread and its subagents ran in a shell after `since`, oldest first."""
        from cockpit.agents.index.conversation import commands_since

        bases = {t: (since, [source.stamp for source in self.sources(t).values()]) for t in threads}
        behind = [thread for thread in bases if self._commands.get(thread, (None,))[0] != bases[thread]]

        def read(database: "Database", sources: "Sources") -> None:
            by_thread: dict[str, list[IndexedFile]] = {thread: [] for thread in behind}
            for source in sources.values():
                by_thread[source.thread].append(source)
            for thread, own in by_thread.items():
                self._commands[thread] = bases[thread], commands_since(database, own, since)

        if behind:
            self.index.ask(behind, read)
        return {thread: self._commands[thread][1] for thread in bases}
