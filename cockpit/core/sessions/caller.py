"""Which thread is calling, and which session it means."""

import contextlib
import os

from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.registry import AGENTS
from cockpit.agents.threads import Threads
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.root import is_thread_id, root_around, stands_alone
from cockpit.base.workspace.stays import whereabouts
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.variables import launch_variable, root_for_thread


def _nearest_program(names: list[str]) -> str:
    """This names the nearest of these programs among those that started this process, if there is one."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            for name in names:
                if parent.name().lower().startswith(name):
                    return name
    return ""


def calling_thread() -> str | None:
    named = {name: os.environ.get(agent.thread_variable, "") for name, agent in AGENTS.items()}
    names = [name for name in named if named[name]]
    if not names:
        return None
    # One agent may have started another, or its server. The variable of the nearer one is the true one.
    nearest = _nearest_program(names) if names[1:] else ""
    thread = named[nearest or names[0]]
    return thread.lower() if is_thread_id(thread) else None


def callers_root() -> str:
    """This gives the root of the workspace whose thread started this process, or "" if no agent did.

    It goes by where the thread began, since a thread can change its folder and its variables.
    """
    thread = calling_thread()
    if not (thread or agent_variable()):
        return ""
    root = root_for_thread(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd(), thread or "")
    if not (thread and os.path.isdir(root)):
        return root
    threads = Threads(open_workspace(root), lambda _: None)
    threads.transcripts.refresh()
    if home := whereabouts(threads.workspace_of(thread)):
        return root_for_thread(home, thread)
    began = threads.beginning(thread).cwd
    return root_for_thread(began, thread) if os.path.isdir(began) else root


def clients_root() -> str:
    """This gives the root to which an MCP server is kept when no variable names its thread, or "".

    An agent starts a server in its thread's folder, while a desktop app starts it in a folder of no project.
    """
    here = root_around(os.getcwd())
    silent = [name for name, agent in AGENTS.items() if not agent.marks_its_servers]
    return here if stands_alone(here) or _nearest_program(silent) else ""


def launched_for(survey: Survey) -> str | None:
    """This gives the number of the session for which the calling thread was started."""
    return launch_variable("COCKPIT_SESSION", survey.workspace.root) or None


def sessions_of(survey: Survey, thread: str | None) -> list[Session]:
    """The sessions that have a claim on the calling thread; usually one."""
    binding = survey.filing.binding(thread or "")
    owners = survey.filing.owners(thread or "")
    if owners:
        return owners
    number = binding.session or launched_for(survey)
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
    """The session that is named, or else the thread's if it has exactly one, for a command that can do
    without.
    """
    owners = [survey.session(number)] if number else sessions_of(survey, thread)
    return owners[0] if len(owners) == 1 else None
