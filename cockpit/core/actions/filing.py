"""Putting a thread under a session."""

from cockpit.base.files.errors import CockpitError
from cockpit.core.board.marks import mark_read, read_marks
from cockpit.core.sessions.bindings import bind
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.lifecycle import create_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.status_line import prepare_lines
from cockpit.core.sessions.survey import Survey


def find_thread(survey: Survey, text: str) -> str:
    """A thread by its UUID, or by the start of one in this workspace."""
    text = text.lower()
    if survey.threads.has_records(text):
        return text
    matches = {
        t
        for t in (
            *survey.threads.known(near=survey.threads.homes),
            *filter(survey.owner_of, survey.threads.known()),
            *survey.threads.live,
        )
        if len(text) >= 4 and t.startswith(text)
    }
    if len(matches) != 1:
        raise CockpitError(
            f"{text} matches {len(matches)} threads." if matches else f"There is no thread {text}."
        )
    return matches.pop()


def file_under(survey: Survey, thread: str, target: Session | str) -> Session:
    """A `target` that is text names a new session."""
    workspace = survey.workspace
    if role := survey.filing.binding(thread).role:
        raise CockpitError(f"{thread} is a {role} fork, not a thread of its own.")
    session = create_session(workspace, target, survey.now) if isinstance(target, str) else target
    if thread in survey.threads.live and (read := read_marks(workspace).get(thread)):
        # An answer that was read as the thread's must not come back unread as the session's.
        mark_read(workspace, session.id, read)
    register_thread(session, thread, "adopt", survey.now)
    bind(workspace, thread, session.id, "adopt", survey.now)
    prepare_lines(survey, session.id)
    survey.threads.read([thread], whole=True)
    return session
