"""Preparing what a thread's status line shows, since the status line itself may not read history."""

from cockpit.core.sessions.records import Session
from cockpit.core.sessions.status_file import ThreadStatus, update_status
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import Unbanked, UnbankedCounter


def prepare_line(survey: Survey, thread: str, session: Session) -> Unbanked:
    unbanked, context = UnbankedCounter(survey).of_session(session), survey.context(thread)
    line: ThreadStatus = {
        "session": session.id,
        "label": session.label,
        "prompts": unbanked.prompts,
        "files": len(unbanked.files),
        "window": context.window if context and not context.guess else None,
    }
    update_status(survey.workspace.state, thread, line)
    return unbanked


def prepare_lines(survey: Survey, number: str) -> None:
    """Prepare the status line of each of the session's running threads, after a bank or a rename."""
    survey.refresh()
    for session in (session for session in survey.sessions if session.id == number):
        for thread in survey.filing.members(session):
            if thread in survey.threads.live:
                prepare_line(survey, thread, session)
