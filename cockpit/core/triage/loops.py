"""The open loops of each session's last bank, offered as items."""

from collections.abc import Sequence
from functools import lru_cache

from cockpit.base.files.markdown import words
from cockpit.core.sessions.entry import listed
from cockpit.core.sessions.records import Session
from cockpit.core.triage.layout import says_nothing
from cockpit.core.triage.records import AgedItem


@lru_cache(maxsize=256)
def _loops_in(entry: str) -> list[str]:
    return [text for text in listed(entry, "open loops") if not says_nothing(text)]


def open_loops(sessions: Sequence[Session], pending: Sequence[AgedItem]) -> list[tuple[Session, str]]:
    """Those that no item of the session repeats, closed ones included."""
    loops = [
        (s, text) for s in sessions if s.last_bank and not s.ended for text in _loops_in(s.last_bank.body)
    ]
    owners = {session.id for session, _ in loops}
    known = {(p.item.session, words(p.item.title)) for p in pending if p.item.session in owners}
    return [(session, text) for session, text in loops if (session.id, words(text)) not in known]
