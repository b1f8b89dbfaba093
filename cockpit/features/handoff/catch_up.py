"""What a fresh thread reads to catch up: the session file, what stands, and the work since the last bank."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from cockpit.agents.transcript import Said
from cockpit.base.files import phrases
from cockpit.base.files.errors import FileError
from cockpit.core.sessions import outbox
from cockpit.core.sessions.bindings import bind
from cockpit.core.sessions.entry_parts import read_entry
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.pointer import last_full_entry, pointer_age
from cockpit.core.sessions.records import BankEntry, Session
from cockpit.core.sessions.relevance import closest_entries
from cockpit.core.sessions.standing import StandingLine, what_stands
from cockpit.core.sessions.standing_section import TASK
from cockpit.core.sessions.standing_text import about, choose, standing_text
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import UnbankedCounter
from cockpit.core.triage.backlog import Backlog
from cockpit.core.triage.records import Item
from cockpit.features.handoff.earlier_banks import earlier_banks
from cockpit.features.handoff.heartbeat import Opening, told_at_start
from cockpit.features.handoff.instructions import standing_orders
from cockpit.features.handoff.since_bank import SinceBank, bullets, told_until
from cockpit.features.handoff.unrecorded import prompts_text, unrecorded_prompts

if TYPE_CHECKING:
    from cockpit.features.memory.recall.tiers import RecallResult

BUDGET = 15_900
"""The hook's text and the catch-up together have at most this many characters, or about 5,000 tokens."""
_LEAST_RECAP = 6_000
_LEAST_PART = 2_000
_ACCOUNT, _SHORT_ACCOUNT = 4_000, 1_000
_COUNT = 200
"""The room for a title and a count of what is left out."""
_STANDS, _AFTER = "## What stands", "## After the last bank"
_LAST_TITLES = ("Last bank", "Last full entry")


class CatchUp(Struct, frozen=True):
    session: Session
    path: str
    pending: list[Item]
    standing: list[StandingLine]
    had: Opening
    """What the thread was told when it started, which is not said again."""
    since_bank: SinceBank
    unrecorded: list[Said]
    """What the user said in banked threads, which fills room that is left over."""
    earlier: list[str]
    """These are the earlier threads whose words can still be read, newest first."""
    expired: int
    briefing_model: str
    always_briefs: bool
    related: "list[RecallResult]"

    def _head(self) -> list[str]:
        session, age = self.session, pointer_age(self.session)
        return [
            f"# Session {phrases.clean(phrases.shorten(session.label, 200))}",
            f"{session.status}, in `{self.path}`.",
            "## The file says",
            f"### Resume pointer ({age})" if age else "### Resume pointer",
            phrases.quotation(session.pointer, 2000) if session.pointer else "None.",
            "### Pending",
            bullets([_item(item) for item in self.pending], 2000) if self.pending else "None.",
        ]

    def _entry(self, entry: BankEntry, room: int) -> str:
        """Its lasting lines are left to "What stands", so a cut can lose none of them."""
        read = read_entry(entry.body)
        text = f"{entry.heading}\n{read.account}"
        if read.next_action and read.next_action != self.session.pointer.strip():
            text += f"\nNext action: {read.next_action}"
        rest = f"\nAll of it is at `{self.path}:{entry.line}`." if len(text) > room else ""
        return phrases.quotation(text, room) + rest

    @property
    def _latest(self) -> list[BankEntry]:
        """The last entry and, if that is only a note, the last full one."""
        banks, full = self.session.banks, last_full_entry(self.session)
        return [*banks[-1:], full] if full and full is not banks[-1] else list(banks[-1:])

    def _last_bank(self, room: int) -> list[str]:
        texts = [self._entry(entry, room) for entry in self._latest] or ["None."]
        return [f"### {title}\n\n{text}" for title, text in zip(_LAST_TITLES, texts, strict=False)]

    def _earlier_banks(self, closest: list[BankEntry], room: int) -> list[str]:
        shown = {entry.line for entry in self._latest}
        entries = [entry for entry in self.session.banks if entry.line not in shown]
        text, left = earlier_banks(entries, closest, room - _COUNT)
        parts = ["## What earlier banks did", text] if text else []
        if left:
            parts.append(
                f"Not shown here: all or part of {phrases.count(left, 'earlier bank')}, in `{self.path}`."
            )
        return parts

    def _standing(self, room: int) -> list[str]:
        had = set(self.had.lines)
        lines = [line for line in self.standing if line.id not in had]
        given = len(self.standing) - len(lines)
        before = ""
        if given:
            before = f"You were given {phrases.count(given, 'line')} of it when this thread started.\n"
        room -= _size([_STANDS, before])
        chosen = choose(self.session, lines, max(room, _LEAST_PART), about(self.session, self.standing))
        return [_STANDS, (before + standing_text(self.session, lines, chosen)).strip() or "Nothing yet."]

    def _memory(self, room: int) -> list[str]:
        parts = ["## From memory"] if self.related else []
        for rank, result in enumerate(self.related, 1):
            if _size([*parts, result.markdown(rank)]) > room:
                more = phrases.count(len(self.related) - rank + 1, "related note")
                return [*parts, f"Not shown here: {more}. `cockpit recall WORDS` searches the memory."]
            parts.append(result.markdown(rank))
        return parts

    def _briefing(self, is_needed: bool) -> list[str]:
        if not is_needed:
            return ["## Briefing", "None is needed."]
        return [
            "## Briefing",
            f"Have a subagent on the model `{self.briefing_model}` read the earlier threads:",
            "\n".join(f"- `cockpit thread {thread} --recap`" for thread in self.earlier[:3]),
        ]

    def written(self) -> tuple[str, bool]:
        """The text, and whether it asks for a briefing."""
        head = self._head()
        gone = phrases.count(self.expired, "earlier transcript")
        expired = [f"{gone} expired; only the file remains."] if self.expired else []
        may_brief = bool(self.earlier) and (bool(self.since_bank.said) or self.always_briefs)
        ending = [*self._memory(0), *self._briefing(may_brief)]
        room = BUDGET - self.had.size - _size([*head, *ending])
        for_work = min(_LEAST_RECAP, self.since_bank.full_size)
        closest = closest_entries(self.session.banks, about(self.session, self.standing))
        has_task = any(line.kind == TASK for line in self.standing)
        for_banks = _COUNT + (_LEAST_PART if closest and has_task else 0)
        spare = room - for_work - for_banks - _size([_AFTER, *expired])
        banks = self._last_bank(_ACCOUNT)
        if _size([*banks, *self._standing(BUDGET)]) > spare:
            banks = self._last_bank(_SHORT_ACCOUNT)
        parts = [*banks, *self._standing(spare - _size(banks)), _AFTER]
        work, is_thin = self.since_bank.written(
            max(room - for_banks - _size([*parts, *expired]), _LEAST_PART)
        )
        parts += [work, *expired]
        if prompts := prompts_text(self.unrecorded, (room - for_banks - _size(parts)) // 2):
            parts += ["## Earlier prompts, whose work is banked", prompts]
        memory = self._memory((room - for_banks - _size(parts)) // 3)
        parts += [*self._earlier_banks(closest, room - _size([*parts, *memory])), *memory]
        briefs = may_brief and (is_thin or self.always_briefs)
        return "\n\n".join([*head, *parts, *self._briefing(briefs)]), briefs

    def markdown(self) -> str:
        return self.written()[0]

    def as_json(self) -> dict[str, Any]:
        session, last, (text, briefs) = self.session, self.session.last_bank, self.written()
        return {
            "session": session.id,
            "name": session.name,
            "path": self.path,
            "pointer": session.pointer or None,
            "pointer_age": pointer_age(session) or None,
            "objective": session.objective or None,
            "pending": [item.title for item in self.pending],
            "standing": [line.as_json() for line in self.standing],
            "last_bank": last and {"heading": last.heading, "text": last.body},
            "earlier_threads": self.earlier,
            "briefing": briefs,
            "recall": [result.as_json() for result in self.related],
            "text": text,
            **self.since_bank.as_json(),
        }


def _size(parts: list[str]) -> int:
    return sum(len(part) + 2 for part in parts)


def _item(item: Item) -> str:
    return item.title + (
        f" (waits on {'the user' if item.waits_on_user else item.waits_on})" if item.waits_on else ""
    )


def join_session(survey: Survey, session: Session, thread: str) -> None:
    """The thread works for this session from now on. What it did for another stays with that one."""
    if not survey.filing.binding(thread).role:
        before = next((owner.id for owner in survey.filing.owners(thread)), None)
        stays = session in survey.filing.owners(thread)
        billed = survey.already_billed(thread)
        bind(
            survey.workspace,
            thread,
            session.id,
            "resume",
            survey.now,
            None if stays else before,
            billed=billed,
        )


def register(survey: Survey, session: Session, thread: str) -> None:
    join_session(survey, session, thread)
    if not survey.filing.binding(thread).role:
        register_thread(session, thread, "resume", survey.now)


def catch_up(
    survey: Survey,
    session: Session,
    caller: str | None,
    backlog: Backlog | None = None,
    had: Opening | None = None,
) -> CatchUp:
    """`had` stands in for what the hook told a thread that has not started yet."""
    from cockpit.features.memory.recall.related import related_to

    config = survey.workspace.config
    others = [thread for thread in survey.filing.members(session) if thread != caller]
    survey.threads.read(others, whole=True)
    heard = {
        source.thread: source.summary.last_active
        for thread in others
        for source in survey.threads.sources(thread).values()
        if source.is_main and (source.session or not source.is_kept)
    }
    earlier = sorted(heard, key=lambda thread: -heard[thread])
    since_bank = SinceBank.read(survey, session, UnbankedCounter(survey).of_session(session), caller)
    items = (backlog or Backlog(survey.workspace)).items(survey.sessions, survey.now)
    return CatchUp(
        session,
        survey.workspace.relative(session.path),
        [item for item in items if item.open and item.session == session.id],
        what_stands(session, survey.sessions),
        had or told_at_start(survey.workspace.state, caller, session),
        since_bank,
        unrecorded_prompts(survey, session, told_until(session, since_bank.unbanked)),
        earlier,
        sum(thread not in heard and thread not in survey.threads.live for thread in others),
        config.briefing_model,
        config.briefing == "always",
        related_to(survey.workspace, session),
    )


def arrive(survey: Survey, session: Session, thread: str | None, warn: Callable[[str], object]) -> list[str]:
    """Register a thread that catches up, and return the notices for it."""
    try:
        if thread:
            register(survey, session, thread)
    except FileError as error:
        warn(f"The thread was not registered: {error}")
    notices = list(standing_orders(survey, session).values())
    if thread:
        # A thread in a sandbox can write nothing of Cockpit's. Its messages then wait.
        with contextlib.suppress(FileError):
            notices += outbox.take(survey.workspace.state, session.id, 20_000)
    return notices
