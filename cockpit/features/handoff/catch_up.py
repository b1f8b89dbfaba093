"""The two views a thread needs: what the session file says, and what happened after its last bank."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from cockpit.agents.transcript import Said
from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, minute
from cockpit.core.sessions.bindings import bind
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import Unbanked, UnbankedCounter
from cockpit.core.triage.backlog import Backlog
from cockpit.core.triage.records import Item

if TYPE_CHECKING:
    from cockpit.features.memory.recall.tiers import RecallResult

_PROMPTS = 8
_LISTED = 30


def _bullets(lines: list[str]) -> str:
    return phrases.quotation(
        "\n".join(f"- {phrases.shorten(line, 200)}" for line in phrases.at_most(lines, _LISTED)), 8000
    )


def said_markdown(said: list[Said], limit: int = 700) -> str:
    return "\n>\n".join(
        phrases.quotation(f"{turn.who} ({minute(turn.ts)}): {turn.text}", limit) for turn in said
    )


class SinceBank(Struct, frozen=True):
    """What the session's threads did after its last bank entry."""

    unbanked: Unbanked
    said: list[Said]

    @classmethod
    def read(
        cls, survey: Survey, session: Session, unbanked: Unbanked, skip: str | None = None
    ) -> "SinceBank":
        said: list[Said] = []
        for thread, start, end in survey.filing.periods(session):
            since = max(start, unbanked.since)
            if thread != skip and survey.threads.active_since(thread, since):
                turns = survey.threads.conversation(thread, since=since, prompts=_PROMPTS)
                said += [turn for turn in turns if turn.ts <= end]
        return cls(unbanked, sorted(said, key=lambda turn: turn.ts)[-2 * _PROMPTS :] if unbanked else [])

    def markdown(self) -> str:
        unbanked = self.unbanked
        parts = [f"Unbanked: {phrases.work(unbanked.prompts, len(unbanked.files))}."]
        parts += ["Files changed:", _bullets(list(unbanked.files))] if unbanked.files else []
        parts += ["The last exchanges:", said_markdown(self.said)] if self.said else []
        return "\n\n".join(parts)

    def as_json(self) -> dict[str, Any]:
        return {
            "since": iso(self.unbanked.since or None),
            "unbanked": {"prompts": self.unbanked.prompts, "files": len(self.unbanked.files)},
            "files": list(self.unbanked.files),
            "said": [{"who": turn.who, "ts": iso(turn.ts), "text": turn.text} for turn in self.said],
        }


class CatchUp(Struct, frozen=True):
    session: Session
    path: str
    pending: list[Item]
    since_bank: SinceBank
    earlier: list[str]
    """Earlier threads whose words can still be read, newest first."""
    expired: int
    briefing_model: str | None
    related: "list[RecallResult]"

    def markdown(self) -> str:
        session, last = self.session, self.session.last_bank
        parts = [
            f"# Session {phrases.clean(session.label)}",
            f"{session.status}, in `{self.path}`.",
            "## The file says",
        ]
        for title, text in (
            ("Resume pointer", phrases.quotation(session.pointer) if session.pointer else ""),
            ("Objective", phrases.quotation(session.objective, 2000) if session.objective else ""),
            ("Pending", _bullets([_item(item) for item in self.pending]) if self.pending else ""),
            ("Last bank", phrases.quotation(f"{last.heading}\n{last.body}", 6000) if last else ""),
        ):
            parts += [f"### {title}", text or "None."]
        parts += ["## After that bank", self.since_bank.markdown()]
        if self.expired:
            parts.append(
                f"{phrases.count(self.expired, 'earlier transcript')} expired; only the file remains."
            )
        parts += ["## From memory"] if self.related else []
        parts += [result.markdown(rank) for rank, result in enumerate(self.related, 1)]
        parts.append("## Briefing")
        if self.briefing_model:
            parts.append(f"Have a subagent on the model `{self.briefing_model}` read the earlier threads:")
            parts.append(
                "\n".join(f"- `cockpit thread {thread} --conversation`" for thread in self.earlier[:3])
            )
        else:
            parts.append("None is needed.")
        return "\n\n".join(parts)

    def as_json(self) -> dict[str, Any]:
        session, last = self.session, self.session.last_bank
        return {
            "session": session.id,
            "name": session.name,
            "path": self.path,
            "pointer": session.pointer or None,
            "objective": session.objective or None,
            "pending": [item.title for item in self.pending],
            "last_bank": last and {"heading": last.heading, "text": last.body},
            "earlier_threads": self.earlier,
            "briefing": self.briefing_model is not None,
            "recall": [result.as_json() for result in self.related],
            **self.since_bank.as_json(),
        }


def _item(item: Item) -> str:
    return item.title + (
        f" (waits on {'the user' if item.waits_on_user else item.waits_on})" if item.waits_on else ""
    )


def join_session(survey: Survey, session: Session, thread: str) -> None:
    """The thread works for this session from now on. What it did for another stays with that one."""
    if not survey.filing.binding(thread).role:
        before = next((owner.id for owner in survey.filing.owners(thread)), None)
        stays = session in survey.filing.owners(thread)
        bind(survey.workspace, thread, session.id, "resume", survey.now, None if stays else before)


def register(survey: Survey, session: Session, thread: str) -> None:
    join_session(survey, session, thread)
    if not survey.filing.binding(thread).role:
        register_thread(session, thread, "resume", survey.now)


def catch_up(survey: Survey, session: Session, caller: str | None, backlog: Backlog | None = None) -> CatchUp:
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
    needed = config.briefing == "always" or bool(since_bank.unbanked) or not session.banks
    items = (backlog or Backlog(survey.workspace)).items(survey.sessions, survey.now)
    return CatchUp(
        session,
        survey.workspace.relative(session.path),
        [item for item in items if item.open and item.session == session.id],
        since_bank,
        earlier,
        sum(thread not in heard and thread not in survey.threads.live for thread in others),
        config.briefing_model if needed and earlier else None,
        related_to(survey.workspace, session),
    )
