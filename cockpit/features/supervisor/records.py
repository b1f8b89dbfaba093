"""What the supervisor found. It only recommends."""

import hashlib

from msgspec import Struct

KIND_WORDS = {
    "collision": "collision",
    "fanout": "fan-out",
    "blocked": "overdue",
    "drift": "drift",
    "absorption": "absorption",
    "domain": "domain",
}
"""What each kind of finding is called, most urgent first."""


class Finding(Struct, frozen=True):
    kind: str
    """ "collision", "drift", "absorption", "blocked" or "fanout"; "domain" for a suggested domain."""
    sessions: tuple[str, ...]
    message: str
    evidence: tuple[str, ...]
    advice: str
    subject: str = ""
    """With the kind and the sessions, what makes it the same finding tomorrow."""
    value: str = ""
    """What following the advice would write, or the name of the file in a collision."""

    @property
    def id(self) -> str:
        seed = "\n".join((self.kind, *self.sessions, self.subject))
        return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:8]
