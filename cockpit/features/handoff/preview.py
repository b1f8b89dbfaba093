"""What a fresh thread would be given if it started now, made by the code that gives it."""

from typing import NamedTuple

from cockpit.base.files.text import read_document
from cockpit.core.actions.cycle import Purpose
from cockpit.core.actions.standing import checked_line
from cockpit.core.launch.plan import plan
from cockpit.core.sessions import outbox
from cockpit.core.sessions.reader import parse_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing_edits import write_change
from cockpit.core.sessions.standing_section import TASK
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.features.handoff.catch_up import catch_up
from cockpit.features.handoff.heartbeat import Opening, capped, opening_text
from cockpit.features.handoff.instructions import standing_orders

_CHARACTERS_IN_A_TOKEN = 3.2


class Handover(NamedTuple):
    at_start: str
    """What the thread is told by the SessionStart hook, or else in its first prompt."""
    catch_up: str
    """The catch-up, which is empty where the user's own resume command runs in its place."""

    @property
    def tokens(self) -> int:
        return round(len(self.at_start + self.catch_up) / _CHARACTERS_IN_A_TOKEN)

    @property
    def text(self) -> str:
        rest, size = self.catch_up or "(Your own resume command then runs.)", f"about {self.tokens:,} tokens"
        return f"A fresh thread is given {size}:\n\n{self.at_start}\n\n{rest}\n\nThat was {size}."


def preview(survey: Survey, session: Session) -> Handover:
    """What a fresh thread would be given. Nothing is registered, and no waiting message is taken."""
    launch, orders = plan(survey, "resume", session), list(standing_orders(survey, session).values())
    waiting = list(outbox.messages(survey.workspace.state, session.id).values())
    if launch.told:
        view = catch_up(survey, session, None)
        return Handover(launch.told, "\n\n".join([view.markdown(), *orders, *waiting]))
    text, lines = opening_text(survey, session, TimelineFolders(survey.workspace, str(launch.cwd)))
    at_start = capped("\n".join([text, *orders, *waiting]))
    if launch.own_prompt:
        return Handover(at_start, "")
    view = catch_up(survey, session, None, had=Opening(len(at_start), lines))
    return Handover(at_start, "\n\n".join([view.markdown(), *orders]))


def with_task(survey: Survey, session: Session, task: str) -> Session:
    """The session as it would be with that task, which is not written."""
    document = read_document(session.path)
    write_change(document, TASK, checked_line(task), survey.now)
    return parse_session(document)


def purpose(task: str) -> Purpose:
    return Purpose(task, lambda survey, session: preview(survey, session).text)
