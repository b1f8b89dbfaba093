"""What a session's latest banks did and did not bring up to date."""

from cockpit.base.files.dates import local_day
from cockpit.base.files.phrases import count
from cockpit.core.sessions.entry_parts import read_entry
from cockpit.core.sessions.records import BankEntry, Session

_LOOKED_AT = 20


def last_full_entry(session: Session) -> BankEntry | None:
    """The last bank entry that is more than a note."""
    return next((entry for entry in reversed(session.banks) if not read_entry(entry.body).is_note), None)


def pointer_age(session: Session) -> str:
    """A remark such as "old: set 2 banks ago, on 2026-04-24"; empty for a pointer that is current."""
    pointer = session.pointer.strip()
    if not (pointer and session.banks):
        return ""
    for ago, entry in enumerate(reversed(session.banks[-_LOOKED_AT:])):
        if read_entry(entry.body).next_action == pointer:
            day = f", on {local_day(entry.when.ts)}" if entry.when else ""
            return f"old: set {count(ago, 'bank')} ago{day}" if ago else ""
    if read_entry(session.banks[-1].body).next_action:
        return ""
    return "may be old: the last bank names no next action"
