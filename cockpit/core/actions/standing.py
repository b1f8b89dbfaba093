"""The user's own changes to what stands in a session. None of them touches the bank log."""

from collections.abc import Sequence

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.limits import MAX_LINE
from cockpit.base.files.phrases import as_typed
from cockpit.base.files.text import Document, edit_document, split_lines
from cockpit.core.sessions.entry_parts import SETTLED
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import StandingLine, line_id
from cockpit.core.sessions.standing_edits import settling, write_change


def checked_line(text: str) -> str:
    line = "\n".join(filter(None, map(as_typed, split_lines(text))))
    if not line:
        raise CockpitError("The line is empty.")
    if len(line) > MAX_LINE // 2:
        raise CockpitError(f"A line holds at most {MAX_LINE // 2:,} characters. Name a file for the rest.")
    return line


def find_line(lines: Sequence[StandingLine], key: str) -> StandingLine:
    for line in lines:
        if line.id == key.strip("[] ").lower():
            return line
    raise CockpitError(f"No line with the id {key} stands. It may be settled; list them again.")


def _write(session: Session, changes: Sequence[tuple[str, str]], now: float) -> None:
    def change(document: Document) -> None:
        for kind, text in changes:
            write_change(document, kind, text, now)

    edit_document(session.path, change)


def add_line(session: Session, kind: str, text: str, now: float) -> str:
    """The new line's id is returned. A goal or a task takes the place of the one before."""
    line = checked_line(text)
    _write(session, [(kind, line)], now)
    return line_id(line)


def correct_line(session: Session, old: StandingLine, text: str, now: float) -> str:
    """The id of the line that replaces `old` is returned."""
    line = checked_line(text)
    _write(session, [(SETTLED, settling(old.id, old.text)), (old.kind, line)], now)
    return line_id(line)


def retire_lines(session: Session, lines: Sequence[StandingLine], now: float) -> None:
    _write(session, [(SETTLED, settling(line.id, line.text)) for line in lines], now)
