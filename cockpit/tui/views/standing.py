"""What stands in a session, each line with its date and source."""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cockpit.base.files.dates import short
from cockpit.core.sessions.entry_parts import DECISION, LOOP
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import BY_USER, StandingLine
from cockpit.core.sessions.standing_section import LABELS, NOTE
from cockpit.widgets.canvas import CURSOR
from cockpit.widgets.spans import Line, Span, prose, spread, width_of

LINK = "standing:"
_TITLES = LABELS | {LOOP: "Open loops", DECISION: "Decisions", NOTE: "Your notes"}
_EMPTY = "Nothing stands yet. Each bank adds your instructions, the decisions and the open loops."


def _origin(session: Session, line: StandingLine) -> str:
    day = short(line.when.ts, timed=False) if line.when else ""
    inherited = "" if line.session is session else f"session {line.session.id}"
    source = "you" if line.source == BY_USER else line.source_words
    return " · ".join(filter(None, (day, inherited, source)))


@lru_cache(maxsize=2048)
def _drawn(key: str, text: str, origin: str, width: int) -> list[Line]:
    """The origin ends the last row, or has one of its own where there is no room."""
    rows, remark = list(prose(f"- {text}", width)), [Span(origin, "dim")]
    if width_of(rows[-1]) + width_of(remark) + 1 < width:
        rows[-1] = spread(rows[-1], remark, width)
    else:
        rows.append(spread([], remark, width) or remark)
    return [[span._replace(link=LINK + key) for span in row] for row in rows]


def standing_lines(
    session: Session, lines: Sequence[StandingLine], selected: str, width: int
) -> Iterator[Line]:
    if not lines:
        yield from prose(_EMPTY, width, "dim")
    for kind, group in itertools.groupby(lines, key=lambda line: line.kind):
        yield [Span(_TITLES[kind], "key")]
        for line in group:
            for row in _drawn(line.id, line.text, _origin(session, line), width):
                yield [CURSOR, *row] if line.id == selected else row
        yield []
