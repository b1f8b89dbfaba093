"""A finding is something that Cockpit has noticed. It has evidence and remedies, and can be dismissed."""

import hashlib
import zlib
from collections.abc import Awaitable, Callable, Iterable, Set
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import state_file
from cockpit.base.files.dates import DAY
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.prompter import Prompter
from cockpit.core.sessions.survey import Survey

WEEK = 7 * DAY
_FOR_GOOD = 36_500 * DAY


class Remedy(Struct, frozen=True):
    """A remedy is one thing that Cockpit can do about a finding."""

    verb: str
    """The label of its button, such as "raise the cap". Its first letter is its key in the app."""
    run: Callable[[Prompter, Survey, str], Awaitable[None]]
    """This does the work. It is given the user's answer to `question`."""
    question: str = ""
    """What the face must ask for first, if anything."""
    default: str = ""
    hint: str = ""
    dismisses: bool = False
    """Whether following it also dismisses the finding, whose evidence lies in the past and so remains."""

    @property
    def name(self) -> str:
        return self.verb.split()[0]


class Finding(Struct, frozen=True):
    kind: str
    message: str
    advice: str = ""
    evidence: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    level: str = "warn"
    """The level is "fail", "warn" or "note". The doctor also lists what is "ok"."""
    headline: str = ""
    """A few words for the app's top strip, which leaves out a finding that has none."""
    sessions: tuple[str, ...] = ()
    path: Path | None = None
    line: int | None = None
    subject: str = ""
    """The subject, with the kind and the sessions, makes it the same finding tomorrow."""
    checksums: frozenset[int] = frozenset()
    """These stand in for a subject whose words change a little over time. See `are_alike`."""
    dismissed_for: float = _FOR_GOOD
    """How long it stays away once dismissed, in seconds."""

    @property
    def id(self) -> str:
        if self.checksums:
            return f"{zlib.crc32(repr(sorted(self.checksums)).encode()):08x}"
        seed = "\n".join((self.kind, *self.sessions, self.subject))
        return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:8]

    @property
    def text(self) -> str:
        """The finding as the command line prints it."""
        lines = [f"{self.id}  {self.kind}: {self.message}", *self.evidence]
        if self.advice:
            lines.append(f"→ {self.advice}")
        return "\n    ".join(lines)

    def remedy(self, name: str = "") -> Remedy:
        """Return the remedy of that name. A finding's only remedy needs no name."""
        if not self.remedies:
            raise CockpitError(f"This one is yours to judge; Cockpit changes nothing for it. {self.advice}")
        fitting = [remedy for remedy in self.remedies if name in ("", remedy.name)]
        if len(fitting) != 1:
            raise CockpitError(f"Name one of its remedies: {', '.join(one.name for one in self.remedies)}.")
        return fitting[0]


def with_id(findings: Iterable[Finding], key: str) -> Finding:
    for finding in findings:
        if finding.id == key:
            return finding
    raise CockpitError(f"No finding has the id {key}. It may have been dealt with.")


def likeness(one: Set[object], other: Set[object]) -> float:
    """Return the share of their members that two sets have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def are_alike(one: Set[int], other: Set[int]) -> bool:
    """Two sets of checksums mean the same finding if they have most of their members in common."""
    return likeness(one, other) >= 0.6


_Dismissed = dict[str, float | list[int]]
"""For each finding's id, the store holds the time until which it stays away, or else its checksums."""


def _path(workspace: Workspace) -> Path:
    return workspace.state / "dismissed.json"


def undismissed(workspace: Workspace, findings: Iterable[Finding], now: float) -> list[Finding]:
    stored = state_file.load(_path(workspace), _Dismissed)
    ids = {key for key, value in stored.items() if not isinstance(value, list) and value >= now}
    checksums = [frozenset(value) for value in stored.values() if isinstance(value, list)]
    return [
        finding
        for finding in findings
        if finding.id not in ids and not any(are_alike(finding.checksums, one) for one in checksums)
    ]


def dismiss(workspace: Workspace, finding: Finding, now: float) -> None:
    with state_file.edit(_path(workspace), _Dismissed) as stored:
        stored[finding.id] = sorted(finding.checksums) or now + finding.dismissed_for


async def follow(
    prompter: Prompter, survey: Survey, finding: Finding, remedy: Remedy, answer: str = ""
) -> None:
    """Carry out a remedy. With no answer to its question, the default is taken."""
    answer = answer.strip() or remedy.default
    if remedy.question and not answer:
        raise CockpitError(f"This needs an answer: {remedy.question}.")
    await remedy.run(prompter, survey, answer)
    if remedy.dismisses:
        await prompter.work(lambda: dismiss(survey.workspace, finding, survey.now))
