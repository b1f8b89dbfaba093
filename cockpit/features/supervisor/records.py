"""What the supervisor found. It only recommends."""

import hashlib

from msgspec import Struct

KIND_WORDS = {
    "collision": "collision",
    "stop-loss": "stop-loss",
    "fanout": "fan-out",
    "budget": "near its cap",
    "no-cost": "cost unknown",
    "blocked": "overdue",
    "drift": "drift",
    "absorption": "absorption",
    "domain": "domain",
}
"""What each kind of finding is called, most urgent first."""


class Finding(Struct, frozen=True):
    kind: str
    """One of `KIND_WORDS`."""
    sessions: tuple[str, ...]
    message: str
    evidence: tuple[str, ...]
    advice: str
    subject: str = ""
    """With the kind and the sessions, what makes it the same finding tomorrow."""
    value: str = ""
    """What following the advice would write, the file in a collision, or the header key of a cap."""

    @property
    def id(self) -> str:
        seed = "\n".join((self.kind, *self.sessions, self.subject))
        return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:8]
