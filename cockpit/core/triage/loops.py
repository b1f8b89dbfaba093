"""The open loops that stand in a session, as pending items.

They raise no flag, since a long bank log may hold many that nobody ever closed.
"""

from collections.abc import Sequence

from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.limits import MAX_LINE
from cockpit.core.sessions.entry_parts import LOOP
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import StandingLine, what_stands
from cockpit.core.triage.items import item_id
from cockpit.core.triage.records import OPEN_LOOP, AgedItem, Item


def open_loops(session: Session, sessions: Sequence[Session]) -> list[StandingLine]:
    """A loop that it inherited counts once the session that it came from has ended."""
    loops = (line for line in what_stands(session, sessions) if line.kind == LOOP)
    return [line for line in loops if line.session is session or line.session.ended]


def as_pending(session: Session, loop: StandingLine, now: float, workspace: str = "") -> AgedItem:
    """An open loop as a pending item, with the id that it keeps once it is moved to the Pending section."""
    title = phrases.shorten(phrases.as_typed(markdown.unformatted(loop.text)), MAX_LINE // 2)
    item = Item(
        id=item_id(session.id, markdown.words(title)),
        title=title,
        path=loop.session.path,
        line=loop.line,
        lines=(loop.text,),
        style=OPEN_LOOP,
        open=True,
        status="",
        session=session.id,
        waits_on="",
        waits_on_user=False,
        acceptance=False,
        added=None,
    )
    if loop.when is None:
        return AgedItem(item, None, "", None, (), asleep=False, workspace=workspace)
    age = max(0, (local_day(now) - local_day(loop.when.ts)).days)
    return AgedItem(item, loop.when.ts, "own date", age, (), asleep=False, workspace=workspace)
