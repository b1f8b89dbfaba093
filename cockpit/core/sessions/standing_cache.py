"""What the SessionStart hook tells of what stands, made ahead of time because the thread waits for it."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from cockpit.base.files.cache import CacheFile
from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import stamp
from cockpit.core.sessions.records import Session

_IN_ALL = 12_000
"""The room for what stands in the hook's text and the catch-up together."""
_ROOMS = (7_500, 6_000, 4_000, 2_000, 0)


class PreparedStanding(msgspec.Struct):
    pointer_age: str
    texts: list[tuple[str, list[str]]]
    """The text for each of several rooms, the longest first, with the ids of its lines."""

    def within(self, room: int) -> tuple[str, list[str]]:
        return next((pair for pair in self.texts if len(pair[0]) <= room), self.texts[-1])


def _basis(session: Session, sessions: Sequence[Session]) -> int:
    """A checksum of all that the text depends on. The file's time would change with each new thread."""
    forebears = [session.inherited_from, *session.absorbed]
    others = [one.modified for one in sessions if any(forebears) and one.path != session.path]
    banks = [(entry.heading, entry.body) for entry in session.banks]
    sections = [(title, excerpt.lines) for title, excerpt in session.sections]
    pending = [excerpt.lines for excerpt in session.pending]
    release = stamp(Path(__file__).with_name("standing_text.py"))
    own = session.id, session.pointer, banks, sections, pending
    return zlib.crc32(msgspec.msgpack.encode((own, forebears, others, release)))


def prepared_standing(session: Session, sessions: Sequence[Session]) -> PreparedStanding:
    cache = CacheFile(f"standing/{key_for(session.path)}", PreparedStanding, str(_basis(session, sessions)))
    if known := cache.load():
        return known
    from cockpit.core.sessions.pointer import pointer_age
    from cockpit.core.sessions.standing import what_stands
    from cockpit.core.sessions.standing_text import about, choose, first_of, standing_text

    lines = what_stands(session, sessions)
    chosen = choose(session, lines, _IN_ALL, about(session, lines))
    parts = (first_of(session, lines, chosen, room) for room in _ROOMS)
    texts = [(standing_text(session, lines, part), [line.id for line, _ in part]) for part in parts]
    made = PreparedStanding(pointer_age(session), texts)
    cache.save(made)
    return made
