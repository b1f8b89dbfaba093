"""These are the records that the store holds, and the numbers that govern them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple


class Tier(NamedTuple):
    confidence: float
    half_life: int
    """The half-life is in days."""


SOURCES = {
    "explicit": Tier(0.90, 120),
    "correction": Tier(0.60, 60),
    "meta-assessment": Tier(0.20, 60),
    "observation": Tier(0.15, 30),
}
PINNED_CONFIDENCE = 0.95
OUTCOMES = ("followed", "ignored", "corrected")
EVENTS = (
    *(f"calibration_row_{what}" for what in ("written", "delivered", *OUTCOMES)),
    *(f"calibration_row_{what}" for what in ("archived", "promoted", "superseded")),
    "calibration_review_surfaced",
    "calibration_dedup_filtered",
    "analyser_session_processed",
    "analyser_session_failed",
)
ENVELOPE_EVENT = "analyser_envelope_exceeded"
EVERYWHERE = ""
"""This stands in place of a thread, for a switch that holds in all of them."""

State = Literal["live", "proposed", "muted", "archived", "superseded", "deleted"]


@dataclass(frozen=True, slots=True)
class Preference:
    """A preference is one thing about how to treat the user."""

    content: str
    source: str
    confidence: float
    id: int = 0
    uid: str = ""
    """Unlike `id`, this is the same in every store that the row is imported into."""
    keywords: str = ""
    """The keywords are separated by commas."""
    pinned: bool = False
    layer: Literal["subject", "general"] = "subject"
    root: str = ""
    """This is the one folder in which it applies."""
    thread: str = ""
    """This is the one thread in which it applies."""
    state: State = "live"
    superseded_by: int | None = None
    """On a live row, this names the row that takes its place, but only where that one applies."""
    quote: str = ""
    origin: str = ""
    """This is the thread, or the file, that `quote` is from."""
    dimension: str = ""
    created: float = 0
    delivered: int = 0
    followed: int = 0
    ignored: int = 0
    corrected: int = 0
    # When the user overrules the rules, the row starts afresh: they look only at what happens afterwards.
    fresh_at: float = 0
    fresh_confidence: float = 0
    fresh_judged: int = 0
    fresh_followed: int = 0

    @property
    def judged(self) -> int:
        return self.followed + self.ignored + self.corrected

    @property
    def since_fresh(self) -> tuple[int, int]:
        """Return the verdicts that the rules look at, and how many of them were "followed"."""
        return self.judged - self.fresh_judged, self.followed - self.fresh_followed

    @property
    def follow_rate(self) -> float | None:
        return self.followed / self.judged if self.judged else None

    @property
    def place(self) -> tuple[Path, int] | None:
        """Return the file and line that it was imported from."""
        path, _, line = self.origin.rpartition(":")
        return (Path(path), int(line)) if path and line.isdecimal() else None

    @property
    def is_standing(self) -> bool:
        """Whether it is delivered whatever the prompt says."""
        return self.pinned or self.layer == "general"


@dataclass(frozen=True, slots=True)
class Delivery:
    row: int
    thread: str
    at: float
    uid: str = ""
    turn: int = 0
    """This says which of the thread's prompts it went with, of those that calibration saw."""
    similarity: float | None = None
    prompt: str = ""
    outcome: Literal["followed", "ignored", "corrected"] | None = None
    evidence: str = ""
    id: int = 0


@dataclass(frozen=True, slots=True)
class DoubtfulCase:
    """A doubtful case is one that the rules leave to the user."""

    row: int
    kind: str
    detail: str
    surfaced: float
    judged: int = 0
    """This is how many verdicts the row had when the case came up."""
    other: int | None = None
    resolved: float | None = None
    resolution: str = ""
    id: int = 0


@dataclass(frozen=True, slots=True)
class ProfileChange:
    """A change is one entry of the history."""

    at: float
    actor: str
    action: str
    row: int | None = None
    thread: str = ""
    """The thread is set for a switch, which has no row."""
    before: str = "{}"
    after: str = "{}"
    """These are the changed fields, as JSON."""
    reason: str = ""
    undone: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Metric:
    event: str
    at: float
    thread: str = ""
    detail: str = ""
    id: int = 0


@dataclass(frozen=True, slots=True)
class Progress:
    """This records how far the analyser has come with a thread."""

    thread: str
    turns: int = 0
    at: float = 0
    failures: int = 0
    failed_turns: int = 0
    """This is the thread's length at the last failure."""
