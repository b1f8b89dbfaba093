"""What a session's threads did after its last bank entry, or after the last that was more than a note."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from cockpit.agents.index.conversation import exchanges
from cockpit.agents.transcript import Said
from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, minute
from cockpit.base.files.secrets import mask
from cockpit.core.sessions.places import Places
from cockpit.core.sessions.pointer import last_full_entry
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import Unbanked, housekeeping_commands
from cockpit.features.handoff.recap import recap

_PROMPTS = 8
_ROOM = 14_000
_FORK_LAG = 300
"""A fork's entry is dated up to about this many seconds after the last words that the fork saw."""


def bullets(lines: list[str], room: int) -> str:
    """Return as many of the lines as fit, and a count of the rest."""
    shown: list[str] = []
    for line in lines:
        room -= min(len(line), 200) + len("> - \n")
        if room < 0:
            break
        shown.append(f"- {phrases.shorten(line, 200)}")
    if len(shown) < len(lines):
        shown.append(f"- and {len(lines) - len(shown)} more")
    return phrases.quotation("\n".join(shown), _ROOM)


def said_markdown(said: list[Said], limit: int = 700) -> str:
    return "\n>\n".join(
        phrases.quotation(f"{turn.speaker} ({minute(turn.ts)}): {mask(turn.text[: limit + 4000])}", limit)
        for turn in said
    )


def told_until(session: Session, unbanked: Unbanked) -> float:
    """The time up to which the bank log tells the work. A note tells next to none of it."""
    full = last_full_entry(session)
    if full is session.last_bank:
        return unbanked.since
    return min(unbanked.since, full.when.ts - _FORK_LAG) if full and full.when else 0


def _state(survey: Survey, session: Session, thread: str) -> Iterator[str]:
    """How the work stood when the thread was last heard."""
    tail = survey.threads.tail(thread)
    branch = tail.branch if tail.branch not in ("", "HEAD") else Places(survey).of(session).branch
    if branch:
        yield f"Branch: {branch}"
    if tail.error:
        yield f"It stopped on an error: {mask(tail.error)}"
    elif tail.turn in ("open", "stopped") and thread not in survey.threads.live:
        yield f"It was cut off after starting this: {mask(tail.doing)}" if tail.doing else "It was cut off."
    for todo in survey.threads.history(thread).todos:
        yield f"Still to do: {mask(todo.text)}"


class SinceBank(Struct, frozen=True):
    unbanked: Unbanked
    said: list[Said] = []
    state: list[str] = []
    follows_note: bool = False
    """Some of `said` came before the last entry, which is only a note."""

    @classmethod
    def read(
        cls, survey: Survey, session: Session, unbanked: Unbanked, skip: str | None = None
    ) -> "SinceBank":
        told, own = told_until(session, unbanked), housekeeping_commands(survey.workspace)
        spoken: dict[str, list[Said]] = {}
        for thread, start, end in survey.filing.periods(session):
            since = max(start, told)
            if thread != skip and survey.threads.active_since(thread, since):
                turns = survey.threads.said_since(thread, since)
                if turns := [turn for turn in turns if turn.ts <= end and not _is_chore(turn, own)]:
                    spoken[thread] = turns
        threads = sorted(spoken, key=lambda thread: spoken[thread][-1].ts)
        said = list({turn.id: turn for thread in threads for turn in spoken[thread]}.values())
        follows_note = told < unbanked.since and any(turn.ts <= unbanked.since for turn in said)
        if not (unbanked or follows_note):
            return cls(unbanked)
        return cls(unbanked, said, list(_state(survey, session, threads[-1])) if said else [], follows_note)

    def _facts(self) -> list[str]:
        files = self.unbanked.files
        parts = ["How the work stood:", bullets(self.state, 1200)] if self.state else []
        if files:
            parts += ["Files changed:", bullets(list(files), 1000)]
        return parts

    @property
    def full_size(self) -> int:
        """Return about how many characters the text would take with nothing left out."""
        if not self.said:
            return len(self.written(_ROOM)[0])
        return 400 + sum(map(len, self._facts())) + sum(len(turn.text) + 15 for turn in self.said)

    def written(self, room: int) -> tuple[str, bool]:
        """The text in at most `room` characters, and whether it had to leave much out."""
        head = f"Unbanked: {phrases.work(self.unbanked.prompts, len(self.unbanked.files))}."
        if self.follows_note:
            head += " The last entry is only a note, so this also covers the conversation before it."
        facts = self._facts()
        told = recap(self.said, room - len(head) - sum(map(len, facts)) - 130)
        parts = [head, told.user, *facts, told.agent]
        if told.share < 1:
            parts.append(
                f"That is {told.share:.0%} of what was said. `cockpit recall WORDS` searches all of it."
            )
        return "\n\n".join(filter(None, parts)), told.leaves_much_out

    def markdown(self) -> str:
        return self.written(_ROOM)[0]

    def as_json(self) -> dict[str, Any]:
        last = exchanges(reversed(self.said), self.unbanked.since, _PROMPTS)
        return {
            "since": iso(self.unbanked.since or None),
            "unbanked": {"prompts": self.unbanked.prompts, "files": len(self.unbanked.files)},
            "files": list(self.unbanked.files),
            "said": [{"who": turn.who, "ts": iso(turn.ts), "text": mask(turn.text)} for turn in last],
        }


def _is_chore(turn: Said, housekeeping: set[str]) -> bool:
    """Whether it is a command that says nothing of the work, such as /bank or a bare /compact."""
    name, _, arguments = turn.text.partition(" ")
    return turn.is_command and (not arguments or name[1:] in housekeeping)
