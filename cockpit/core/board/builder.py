"""Building the board from the survey."""

import time
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cockpit.agents.questions import closing_question
from cockpit.agents.transcript import Tail
from cockpit.base.files.damage import noted_damage
from cockpit.base.files.dates import DAY, day_start, local_day
from cockpit.base.files.markdown import first_line
from cockpit.base.files.problems import Problem
from cockpit.base.files.recent_records import RecentLog
from cockpit.base.files.secrets import mask
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.banks import BANKS, LatestBanks
from cockpit.core.board.marks import read_marks
from cockpit.core.board.records import Board, BoardRow, ThreadLine
from cockpit.core.requests.listing import waiting_requests
from cockpit.core.requests.pasted import waiting_replies
from cockpit.core.review.landings import pull_request_words, read_landings
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.filing import Period
from cockpit.core.sessions.folder import clashes
from cockpit.core.sessions.interrupted import interrupted_threads
from cockpit.core.sessions.leftovers import leftover_problems
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.status_log import status_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.thread_state import ThreadState, thread_state
from cockpit.core.sessions.unbanked import UnbankedCounter

if TYPE_CHECKING:
    from cockpit.core.review.waiting import WaitingReviews
    from cockpit.core.triage.backlog import Backlog
    from cockpit.core.triage.inbox import Inbox

_UNFILED = 30


def _latest(state: ThreadState, tail: Tail) -> str:
    if state.live == "needs-you":
        return state.reason
    words = first_line(tail.words)[:300]
    return tail.error or (tail.doing or words if state.live == "working" or tail.may_wait else words)


class BoardBuilder:
    """A builder keeps its readers between builds, so that a build reads only what changed."""

    def __init__(
        self, workspace: Workspace, clock: Callable[[], float] = time.time, *, first: int | None = None
    ) -> None:
        """With `first`, a quick first board stops after that many active sessions."""
        self.workspace = workspace
        self.clock = clock
        self.survey = Survey(workspace, clock(), first=first)
        now = self.survey.now
        self.fanout_log = RecentLog(fanout_log(workspace), now - 2 * DAY, now, last=0)
        self.status_log = RecentLog(status_log(workspace), now, now, last=BANKS)
        self._banks = LatestBanks(self.survey, self.status_log)
        self._fresh = True

    @cached_property
    def backlog(self) -> "Backlog":
        # Compiling the task patterns would hold up the first screen, which does not show tasks yet.
        from cockpit.core.triage.backlog import Backlog

        return Backlog(self.workspace)

    @cached_property
    def inbox(self) -> "Inbox":
        from cockpit.core.triage.inbox import Inbox

        return Inbox(self.workspace)

    @cached_property
    def _reviews(self) -> "WaitingReviews":
        from cockpit.core.review.waiting import WaitingReviews

        return WaitingReviews(self.survey)

    def build(self, *, complete: bool = True, progress: Callable[[int, int], None] | None = None) -> Board:
        """`progress` hears of a long reading, and may raise to stop it."""
        survey, config = self.survey, self.workspace.config
        if not self._fresh or (complete and survey.partial):
            survey.refresh(self.clock())
        self._fresh = False
        if complete:
            self.status_log.refresh()
        banks = () if survey.partial else self._banks.read()
        pending = self.backlog.pending(survey.sessions, survey.now) if complete else ()
        if complete:
            self.fanout_log.refresh()
            # Last, since at a first start a helper is reading the transcripts meanwhile.
            survey.read_candidates(progress)
        unfiled = [] if survey.partial else self._unfiled()
        today = day_start(local_day(survey.now))
        calls = calls_since(survey, self.fanout_log.records, today, unfiled) if complete else []
        self._ledger = UnbankedCounter(survey) if complete else None
        self._places = self._ledger.shell.places if self._ledger else Places(survey)
        self._fanout = Counter(call.owner for call in calls if call.is_dispatch)
        self._marks = read_marks(self.workspace)
        self._interrupted = interrupted_threads(survey)
        self._requests, self._replies = waiting_requests(survey), waiting_replies(survey)
        clashing = clashes(survey.sessions)
        rows = [
            self._row(session, survey.current(session), [p for p in clashing if p.path == session.path])
            for session in survey.sessions
        ]
        rows = self._with_reviews(rows) if complete else rows
        rows += [self._row(None, thread, []) for thread in unfiled]
        problems = [*self.workspace.problems, *(problem for row in rows for problem in row.problems)]
        problems += leftover_problems(survey) if complete else []
        proposals = self.inbox.proposals() if complete else []
        if complete:
            for reader in (self.backlog, self.inbox, self.fanout_log, self.status_log):
                problems += reader.problems
        if complete:
            errors = [*survey.threads.index.updater.problems.values(), *noted_damage(self.workspace.state)]
            problems += [Problem(Path(error.path), None, error.cause) for error in errors]
        return Board(
            root=self.workspace.root,
            now=survey.now,
            rows=tuple(rows),
            pending=pending,
            proposals=tuple(proposals),
            calls=tuple(calls),
            banks=banks,
            problems=tuple(problems),
            budget=config.fanout_budget,
            retention=survey.threads.retention,
            complete=complete,
            partial=survey.partial,
        )

    def _with_reviews(self, rows: list[BoardRow]) -> list[BoardRow]:
        finished = [
            (row.session, row.place, row.last_active)
            for row in rows
            if row.session
            and row.place
            and row.thread
            and not row.ended
            and row.state.live in ("idle", "closed")
        ]
        sizes, landings = self._reviews.sizes(finished), read_landings(self.workspace)
        return [
            replace(
                row, to_review=sizes.get(row.id, ""), pull_request=pull_request_words(landings.get(row.id))
            )
            for row in rows
        ]

    def _unfiled(self) -> list[str]:
        survey = self.survey
        threads = survey.unfiled(survey.now - self.workspace.config.unfiled_days * DAY)
        closed = sorted(
            (t for t in threads if t not in survey.threads.live),
            key=survey.threads.last_active,
        )
        shown = [thread for thread in threads if thread in survey.threads.live] + closed[-_UNFILED:]
        return sorted(shown, key=lambda thread: (survey.threads.head(thread).started or float("inf"), thread))

    def _line(self, thread: str, current: bool, session: Session | None) -> ThreadLine:
        survey = self.survey
        exact = current or self._ledger is not None
        active = survey.threads.last_active(thread) if exact else survey.threads.modified(thread)
        is_own = session is None or session in survey.filing.owners(thread)
        return ThreadLine(thread, survey.threads.path(thread), active, thread in survey.threads.live, is_own)

    def _row(self, session: Session | None, thread: str | None, clashing: list[Problem]) -> BoardRow:
        survey, ledger = self.survey, self._ledger
        key = thread or ""
        state, tail, process = (
            thread_state(survey, thread),
            survey.threads.tail(key),
            survey.threads.live.get(key),
        )
        if session:
            listed = [t for t in session.threads if not survey.filing.binding(t).role]
            threads = list(dict.fromkeys(listed + survey.filing.members(session)))
            name, owner = session.name, session.id
            unbanked = ledger.of_session(session) if ledger else None
            fork, failed_bank = survey.fork_of(session) or "", survey.failed_bank_of(session) or ""
        else:
            threads, owner, fork, failed_bank = [key], key, "", ""
            name = mask(survey.threads.head(key).title) or (process.name if process else "") or "New thread"
            unbanked = ledger.of_periods([Period(key)]) if ledger else None
        requests = tuple(r for r in self._requests if (r.session or r.thread) == owner)
        if state.live != "needs-you" and (own := next((r for r in requests if r.thread == key), None)):
            state = ThreadState("needs-you", "Cockpit's hook holds its request.", own.asked.verb, own.since)
        is_over = tail.turn == "answered" and not tail.error and state.live in ("idle", "closed")
        question = closing_question(tail.words) if is_over else ""
        lines = {t: self._line(t, t == thread, session) for t in threads}
        answered = state.live == "idle" and tail.turn == "answered"
        in_play = ledger is not None and process is not None
        return BoardRow(
            key=str(session.path) if session else key,
            name=name,
            session=session,
            thread=lines.get(key),
            threads=tuple(lines.values()),
            state=state,
            process=process,
            context=survey.context(key, paced=in_play),
            unread=answered and tail.turn_at > self._marks.get(owner, 0),
            answered_at=tail.turn_at,
            unbanked=unbanked,
            fanout=self._fanout[owner] if ledger else None,
            agents=len(survey.threads.history(key).running) if in_play and state.live == "working" else 0,
            fork=survey.filing.binding(fork).role,
            fork_process=survey.threads.live.get(fork),
            failed_bank=survey.threads.live.get(failed_bank),
            interrupted=key in self._interrupted and not (session and session.ended),
            error=tail.error,
            problems=(*session.problems, *clashing) if session else (),
            requests=requests,
            question=question,
            asking_words=tail.words if question else "",
            line=requests[0].asked.line if requests else question or _latest(state, tail),
            replies=tuple(r for r in self._replies if (r.session or r.thread) == owner),
            place=self._places.of(session, thread) if session else self._places.of_thread(key),
            agent=survey.threads.agent(key).name if thread else None,
            workspace=self.workspace.name,
            banked_at=tuple(line.ts for line in self.status_log.records if line.owner == owner),
        )
