"""Preparing what a thread's status line shows, since the status line itself may not read history."""

from cockpit.base.files import state_file
from cockpit.base.workspace.root import status_path
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import Unbanked, UnbankedCounter


def prepare_line(survey: Survey, thread: str, session: Session) -> Unbanked:
    unbanked, context = UnbankedCounter(survey).of_session(session), survey.context(thread)
    line = {
        "session": session.id,
        "label": session.label,
        "prompts": unbanked.prompts,
        "files": len(unbanked.files),
        "window": context.window if context and not context.guess else None,
    }
    state_file.update(
        status_path(survey.workspace.state, thread), lambda state: state.update(line), hurried=True
    )
    return unbanked


def prepare_lines(survey: Survey, number: str) -> None:
    """After a bank or a rename, for each of the session's running threads."""
    survey.refresh()
    for session in (session for session in survey.sessions if session.id == number):
        for thread in survey.filing.members(session):
            if thread in survey.threads.live:
                prepare_line(survey, thread, session)
