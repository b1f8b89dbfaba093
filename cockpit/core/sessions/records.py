"""What a session file says."""

import re
from dataclasses import dataclass
from pathlib import Path

from cockpit.base.files.dates import When
from cockpit.base.files.errors import FileError
from cockpit.base.files.problems import Problem

_ID = re.compile(r"(?:session[ _-]?|[#s])?0*(\d{1,9})(?:\.0)?([a-z]{0,3})", re.IGNORECASE)


def session_id(value: object) -> str | None:
    """The canonical id: `037` is `37`, and `38b` is `38B`. None if `value` is not an id."""
    match = _ID.fullmatch(str(value).strip())
    return match[1] + match[2].upper() if match else None


def id_order(session: str) -> tuple[int, str]:
    digits = session.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return int(digits), session[len(digits) :]


@dataclass(frozen=True, slots=True)
class BankEntry:
    heading: str
    when: When | None
    summary: str
    body: str
    line: int
    gap: int = 0
    """How many blank lines there are between the heading and the body."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Lines of a file, with the number of the first."""

    line: int
    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Session:
    """A session as its file was read. It is compared by identity, and is the same object until the file
    changes.
    """

    id: str
    name: str
    path: Path
    modified: float = 0
    status: str = "ACTIVE"
    started: When | None = None
    last_updated: When | None = None
    last_touch: str = ""
    threads: tuple[str, ...] = ()
    domain: str = ""
    refuses_outside_domain: bool = False
    rate: float | None = None
    """What an hour of this session is billed at, in place of the workspace's rate."""
    budget_hours: float | None = None
    budget_usd: float | None = None
    parked_until: When | None = None
    absorbed: tuple[str, ...] = ()
    absorbed_into: str | None = None
    inherited_from: str | None = None
    pointer: str = ""
    objective: str = ""
    pending: tuple[Excerpt, ...] = ()
    sections: tuple[tuple[str, Excerpt], ...] = ()
    """The sections other than the resume pointer, Pending and the bank log, each with its title."""
    banks: tuple[BankEntry, ...] = ()
    """The bank entries, oldest first, whichever way round the file has them."""
    problems: tuple[Problem, ...] = ()
    unreadable: bool = False
    conflicted: bool = False
    """Whether the file holds a git conflict, so that it can be read but not written."""

    def refuse_if_unreadable(self) -> None:
        if self.unreadable:
            raise FileError(self.path, self.problems[0].message)

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}"

    @property
    def ended(self) -> bool:
        return self.status in ("ENDED", "ARCHIVED", "ABSORBED", "CLOSED", "DONE", "COMPLETE", "COMPLETED")

    def is_parked(self, now: float) -> bool:
        return self.parked_until is not None and now < self.parked_until.ts

    @property
    def last_bank(self) -> BankEntry | None:
        return self.banks[-1] if self.banks else None
