"""Changes to a session file's header."""

import re

from cockpit.base.files import header
from cockpit.base.files.dates import local_day
from cockpit.base.files.header import Header, find_header
from cockpit.base.files.text import Document, edit_document
from cockpit.core.sessions.reader import listed_threads
from cockpit.core.sessions.records import Session


def header_of(document: Document, session: Session) -> Header:
    found = find_header(document, "session")
    if found is None:
        document.splice(0, 0, header.header_lines({"session": session.id, "name": session.name}))
        return header_of(document, session)
    return found


def set_fields(document: Document, session: Session, **values: str) -> None:
    for key, value in values.items():
        header.set_field(
            document, header_of(document, session), key, value, prose=key in ("name", "last_touch")
        )


def add_thread(document: Document, session: Session, thread: str, why: str, now: float) -> None:
    """List the thread, once: as the origin if there is none yet, else with a dated comment."""
    found = header_of(document, session)
    listed = listed_threads(found)
    if thread in listed:
        return
    if not listed and not found.text("originSessionId"):
        header.set_field(document, found, "originSessionId", thread)
    else:
        header.add_item(document, found, "continuationSessionIds", thread, f"{local_day(now)} {why}")


def register_thread(session: Session, thread: str, why: str, now: float) -> bool:
    return edit_document(session.path, lambda document: add_thread(document, session, thread, why, now))


def set_status(document: Document, session: Session, status: str) -> None:
    """Swap the status word. Whatever else the user wrote on that line stays."""
    field = header_of(document, session).field("status")
    if field is None or field.continuation() or not field.inline.strip() or field.inline.startswith("#"):
        set_fields(document, session, status=status)
        return
    opening = re.match(
        r"""(\W*+)[^\W\d]++(?: [^\W\d]++)?(?=["']?\s*$|["']?\s+#|\s[—–(-]|[,;])""", field.inline
    )
    quote = field.inline[0] if field.inline[0] in "\"'" else ""
    if opening:
        value = opening[1] + status + field.inline[opening.end() :]
    else:
        value = f"{quote}{status} - {field.inline[len(quote) :]}"
    document.lines[field.line] = field.prefix + value
