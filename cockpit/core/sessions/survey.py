"""A workspace at one moment: its sessions, its threads, and which thread is filed under which session."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator

from cockpit.agents.claude.context import Context
from cockpit.agents.claude.live import is_alive
from cockpit.agents.records import Activity, Process
from cockpit.agents.registry import AGENTS
from cockpit.agents.threads import Threads
from cockpit.base.files.dates import month_start
from cockpit.base.files.errors import FileError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bindings import Billed, Binding, Bindings, follow_move
from cockpit.core.sessions.filing import Filing
from cockpit.core.sessions.folder import pick
from cockpit.core.sessions.records import Session, id_order
from cockpit.core.sessions.session_files import SessionFiles

_LAUNCH_GRACE = 20


class Survey:
    """A survey answers the questions that need both sessions and threads. Like `Threads`, it is not thread-
    safe.
    """

    def __init__(self, workspace: Workspace, now: float | None = None, *, first: int | None = None) -> None:
        """With `first`, it knows only that many active sessions until the next refresh, and is `partial`."""
        self.workspace = workspace
        self.files = SessionFiles(workspace)
        self.threads = Threads(workspace, self.owner_of)
        self._bindings = Bindings(workspace)
        self.refresh(now, first=first)

    def refresh(self, now: float | None = None, *, first: int | None = None) -> None:
        self.now = time.time() if now is None else now
        some = self.files.first(first) if first else None
        self.partial = some is not None
        self.sessions = some or self.files.read()
        self._own: list[str] | None = None
        self.threads.refresh()
        self._file()
        if self._follow_moves():
            self._file()

    def _file(self) -> None:
        bindings, threads = self._bindings.read(), self.threads
        threads.expect(self._starting(bindings))

        def may_file(thread: str) -> bool:
            binding = bindings.get(thread)
            return threads.may_file(
                thread, adopted=bool(binding and (binding.how == "adopt" or binding.role))
            )

        self.filing = Filing(
            self.sessions, bindings, lambda t: t in threads.live or threads.has_records(t), may_file
        )
        threads.save_claims()

    def _follow_moves(self) -> bool:
        """A thread that moves to the background gets a new id, which is filed where the old one was."""
        has_filed = False
        for new, old in self.threads.moves.items():
            was = self.filing.binding(old)
            if self.filing.binding(new).session or self.filing.owners(new):
                continue
            if session := self.payer_of(old):
                with contextlib.suppress(FileError):
                    follow_move(self.workspace, old, new, was, session, self.now)
                    has_filed = True
        return has_filed

    def _starting(self, bindings: dict[str, Binding]) -> Iterator[Process]:
        """Launches that the agent has not reported yet, as while it asks whether to trust the folder."""
        registered = {
            process.pid for process in self.threads.live.values() if not AGENTS[process.agent].chooses_ids
        }
        for thread, binding in bindings.items():
            if binding.launched is None or binding.pid in registered:
                continue
            if not binding.role and self.threads.modified(thread) > binding.launched:
                continue
            waiting = binding.pid is None and self.now - binding.launched < _LAUNCH_GRACE
            if waiting or (binding.pid and is_alive(binding.pid, binding.pid_at)):
                evidence = "Cockpit launched it, and its agent has not registered it yet."
                pid = binding.pid or 0
                yield Process(pid, thread, Activity.STARTING, binding.launched, "starting", evidence)

    def session(self, number: str) -> Session:
        return pick(self.sessions, number)

    def owner_of(self, thread: str) -> str | None:
        """The number of the session that it is filed under, be that an archived one."""
        owners = self.filing.owners(thread)
        if owners:
            return owners[0].id
        archived = self.files.archived_owner(thread)
        return archived if archived and self.threads.may_file(thread) else None

    def payer_of(self, thread: str, at: float = math.inf) -> str | None:
        """This gives the session for which the thread worked at that time. A fork works for one too.

        Ending or archiving a session changes nothing here, since the past must not move.
        """
        thread = self.threads.transcripts.leads.get(thread, thread)
        binding = self.filing.binding(thread)
        for session, until in binding.earlier:
            if at < until:
                return session
        if binding.session:
            return binding.session
        listing = [session.id for session in self.filing.owners(thread)]
        if (archived := self.files.archived_owner(thread)) and self.threads.may_file(thread):
            listing.append(archived)
        return min(listing, key=id_order) if listing else None

    def _binding_of_lead(self, thread: str) -> Binding:
        return self.filing.binding(self.threads.transcripts.leads.get(thread, thread))

    def billed_to(self, thread: str, at: float) -> str | None:
        """This gives the session that is billed for that time, "" for none, or None if it is not ours."""
        billed = self._binding_of_lead(thread).billed
        return billed[0] if billed and at < billed[1] else self.payer_of(thread, at) or ""

    def changes_of_bill(self, thread: str) -> list[float]:
        binding = self._binding_of_lead(thread)
        return [until for _, until in filter(None, (binding.billed, *binding.earlier))]

    def already_billed(self, thread: str) -> Billed | None:
        """This says who paid for a thread in the closed months, which filing it must leave as they are."""
        month = month_start(self.now)
        if self.filing.binding(thread).session or not 0 < self.threads.beginning(thread).at < month:
            return None
        payer = self.payer_of(thread)
        if payer or self.threads.belongs_here(thread):
            return payer or "", month
        return None, month

    def own_threads(self, progress: Callable[[int, int], None] | None = None) -> list[str]:
        """Every thread that works for one of the sessions or began in the workspace, read up to date."""
        if self._own is None:
            candidates = self.read_candidates(progress)
            self._own = [one for one in candidates if self.payer_of(one) or self.threads.belongs_here(one)]
            self.threads.save_claims()
        else:
            self.threads.read(self._own, progress)
        return self._own

    def read_candidates(self, progress: Callable[[int, int], None] | None) -> list[str]:
        candidates = self.candidates()
        self.threads.read(candidates, progress, whole=True)
        return candidates

    def candidates(self) -> list[str]:
        """The threads that may be its own, as far as can be told without reading them."""
        threads = self.threads
        return sorted({*filter(self.payer_of, threads.known()), *threads.known(near=threads.homes)})

    def turn_is_over(self, fork: str) -> bool:
        """Whether a fork has answered its own prompt. Its transcript opens with its parent's turns."""
        process, tail = self.threads.live.get(fork), self.threads.tail(fork)
        answered = tail.turn in ("answered", "stopped") and tail.turn_at > self.filing.binding(fork).at
        return answered and (process is None or process.activity < Activity.WORKING)

    def _forks_of(self, session: Session) -> list[str]:
        bindings = ((thread, self.filing.binding(thread)) for thread in self.threads.live)
        return [thread for thread, binding in bindings if binding.role and binding.session == session.id]

    def _has_given_up(self, fork: str) -> bool:
        binding = self.filing.binding(fork)
        return binding.role == "bank" and not binding.banked and self.turn_is_over(fork)

    def fork_of(self, session: Session) -> str | None:
        """A bank or wrap-up fork of the session that is running now, and has not given up."""
        return next((fork for fork in self._forks_of(session) if not self._has_given_up(fork)), None)

    def failed_bank_of(self, session: Session) -> str | None:
        """A bank's fork that is still open, but ended its turn with no entry, if none has come since."""
        for fork in self._forks_of(session):
            if self._has_given_up(fork) and len(session.banks) <= self.filing.binding(fork).banks_before:
                return fork
        return None

    def current(self, session: Session) -> str | None:
        """The session's live thread, else the one that was active last."""
        members, threads = self.filing.members(session), self.threads
        if live := [thread for thread in members if thread in threads.live]:
            return max(live, key=lambda t: (threads.live[t].needs_user, self._last_heard(t)))
        best, latest = (members[-1] if members else None), 0.0
        for thread in sorted(members, key=threads.modified, reverse=True):
            if threads.modified(thread) > max(0, latest - 3600) and threads.last_active(thread) > latest:
                best, latest = thread, threads.last_active(thread)
        return best

    def _last_heard(self, thread: str) -> float:
        return max(self.threads.tail(thread).last_active, self.filing.binding(thread).at)

    def context(self, thread: str, *, paced: bool = False) -> Context | None:
        return self.threads.context(thread, self.filing.binding(thread).window_size, paced=paced)

    def unfiled(self, since: float) -> list[str]:
        """This workspace's threads that belong to no session and are live or were active after `since`."""
        threads = self.threads
        return [
            thread
            for thread in dict.fromkeys([*threads.nearby, *threads.live])
            if self.filing.is_unclaimed(thread)
            and (thread in threads.live or threads.active_since(thread, since))
            and self.is_unfiled(thread)
        ]

    def is_unfiled(self, thread: str) -> bool:
        """This tells whether a person uses or used the thread in this workspace, outside any session."""
        threads = self.threads
        if not self.filing.is_unclaimed(thread) or thread in threads.moves.values():
            return False
        if thread not in threads.live and (
            not threads.has_begun(thread) or self.files.archived_owner(thread)
        ):
            return False
        return threads.is_ours(thread)
