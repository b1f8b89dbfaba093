"""Which thread is calling, and which session it means."""

import os

from cockpit.agents.claude.markers import started_by_script
from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def calling_thread() -> str | None:
    named = (os.environ.get(agent.thread_variable) for agent in AGENTS.values())
    thread = next(filter(None, named), "")
    return thread.lower() if is_thread_id(thread) else None


def launched_for() -> str | None:
    """COCKPIT_SESSION, except in a scripted `claude -p`, which merely inherits it."""
    return None if started_by_script() else os.environ.get("COCKPIT_SESSION") or None


def sessions_of(survey: Survey, thread: str | None) -> list[Session]:
    """The sessions that have a claim on the calling thread; usually one."""
    binding = survey.filing.binding(thread or "")
    owners = survey.filing.owners(thread or "")
    if owners:
        return owners
    number = binding.session or launched_for()
    try:
        return [survey.session(number)] if number else []
    except CockpitError:
        return []


def meant_session(survey: Survey, number: str | None, thread: str | None) -> Session:
    if number:
        return survey.session(number)
    found = sessions_of(survey, thread)
    if len(found) > 1:
        labels = "; ".join(session.label for session in found)
        raise CockpitError(f"Several sessions list this thread: {labels}. Which one? Give its number.")
    if not found:
        active = "; ".join(session.label for session in survey.sessions if not session.ended)
        subject = "This thread belongs to no session" if thread else "No session was named"
        hint = f"Give a number ({active})" if active else "Make one with `cockpit new NAME`"
        raise CockpitError(f"{subject}. {hint}.")
    return found[0]


def sole_session(survey: Survey, number: str | None, thread: str | None) -> Session | None:
    """For what can do without a session: the one named, else the thread's if it has exactly one."""
    owners = [survey.session(number)] if number else sessions_of(survey, thread)
    return owners[0] if len(owners) == 1 else None
