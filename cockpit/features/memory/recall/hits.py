"""A hit is a result of recall, and a filter narrows a search."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.transcript import Said
from cockpit.base.files.dates import day_start, find_date, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.search.index import Passage
from cockpit.base.search.ranking import rank

SPEAKERS = {"you": True, "me": True, "user": True, "agent": False, "claude": False, "codex": False}
_WITHOUT_WORDS = 0.2
_TYPED = re.compile(r"(?<!\S)(session|speaker|since|until):(\S*)")


def day_named(name: str, value: str, now: float) -> tuple[float, float]:
    """Return the times at which the named day begins and ends."""
    when = find_date(value, now) if re.fullmatch(r"\d{4}-\d\d-\d\d", value) else None
    if when is None:
        raise CockpitError(f"Give {name} as a day such as 2026-03-01, not as “{value}”.")
    return when.ts, day_start(local_day(when.ts) + timedelta(1))


class Hit(Struct, frozen=True):
    path: Path
    passage: Passage
    """This is the best passage of the note or entry."""
    score: float
    session: str | None = None
    thread: str | None = None
    exchange: tuple[Said, ...] = ()
    """For something that was said, this holds it with the question before it and the answer after it."""
    is_retired: bool = False
    replaced_by: Path | None = None
    workspace: str = ""

    @property
    def standing(self) -> str:
        """Describe the hit's date, and whether it still holds."""
        retired = "retired" if self.is_retired else ""
        if self.replaced_by:
            retired = f"replaced by {self.replaced_by.name}"
        return ", ".join(filter(None, (str(local_day(self.passage.ts)) if self.passage.ts else "", retired)))


def best_of_all(query: str, found: Mapping[str, Sequence[Hit]], limit: int) -> list[Hit]:
    """This makes one list of several workspaces' hits, which are given by name.

    Each workspace scores its own best hit as 1, so what counts first is how much of the query a hit holds.
    """
    hits = [replace(hit, workspace=name) for name, own in found.items() for hit in own]
    if len(found) > 1:
        texts = {index: (hit.passage.title, hit.passage.text) for index, hit in enumerate(hits)}
        held = {match.key: match.coverage for match in rank(query, texts)}
        order = sorted(texts, key=lambda index: -hits[index].score * (_WITHOUT_WORDS + held.get(index, 0)))
        hits = [hits[index] for index in order]
    return hits[:limit]


class Only(Struct, frozen=True):
    """With a speaker or a date, only conversations are searched. A session adds its bank entries."""

    session: str | None = None
    by_user: bool | None = None
    since: float = 0
    until: float = 4e9

    def with_value(self, name: str, value: str, now: float) -> "Only":
        if name == "session":
            return replace(self, session=value)
        if name == "speaker":
            if value.lower() not in SPEAKERS:
                raise CockpitError(f"The speaker is “you” or “agent”, not “{value}”.")
            return replace(self, by_user=SPEAKERS[value.lower()])
        since, until = day_named(name, value, now)
        return replace(self, since=since) if name == "since" else replace(self, until=until)


def typed_filters(text: str, now: float) -> tuple[str, Only]:
    """Split a search box's text into its words and its filters, such as `session:32 speaker:you
    since:2026-03-01`.
    """
    only = Only()
    for name, value in _TYPED.findall(text):
        only = only.with_value(name, value, now) if value else only
    return _TYPED.sub("", text).strip(), only
