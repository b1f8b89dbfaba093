"""Changes that the supervisor can make to session files when the user asks."""

from cockpit.base.files import header
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import Document, edit_document, read_document
from cockpit.core.sessions.header_edits import header_of, set_fields, set_status
from cockpit.core.sessions.records import Session, session_id


def set_domain(session: Session, domain: str) -> None:
    edit_document(session.path, lambda document: set_fields(document, session, domain=domain))


def set_limits(session: Session, **limits: str) -> None:
    """`budget_hours`, `budget_usd` or `parked_until`."""
    edit_document(session.path, lambda document: set_fields(document, session, **limits))


def absorb(gone: Session, heir: Session) -> None:
    """Write both sides. Running it again finishes a run that failed half-way."""
    if gone.id == heir.id:
        raise CockpitError("A session cannot absorb itself.")
    if gone.absorbed_into not in (None, heir.id) or heir.absorbed_into:
        taken = heir if heir.absorbed_into else gone
        raise CockpitError(f"Session {taken.label} was already absorbed into {taken.absorbed_into}.")
    for session in (gone, heir):
        session.refuse_if_unreadable()
        read_document(session.path).refuse_conflict()

    def list_it(document: Document) -> None:
        found = header_of(document, heir)
        if gone.id not in map(session_id, found.items("absorbed_sessions")):
            header.add_item(document, found, "absorbed_sessions", gone.id)

    def end_it(document: Document) -> None:
        set_fields(document, gone, absorbed_into=heir.id)
        if not gone.ended:
            set_status(document, gone, "ENDED")

    edit_document(heir.path, list_it)
    edit_document(gone.path, end_it)
