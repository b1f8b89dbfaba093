"""Staying beside a launch in an agent that chooses its own ids, to file the thread that comes of it."""

import contextlib
import subprocess
import time

from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process import Deadline, run
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.bindings import bind, set_binding
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.survey import Survey


def _file(survey: Survey, launch: str, thread: str) -> None:
    workspace, binding = survey.workspace, survey.filing.binding(launch)
    session = survey.session(binding.session or "")
    if binding.role:
        set_binding(workspace, thread, role=binding.role, parent=binding.parent)
    bind(workspace, thread, session.id, "launch", binding.at)
    if not binding.role:
        set_binding(workspace, launch, became=thread, launched=None)
        register_thread(session, thread, "resume", survey.now)


def file_when_named(child: "subprocess.Popen[bytes]", root: str, launch: str) -> None:
    """File the thread of a launch once it shows, or give up when the child exits."""
    survey, exited = Survey(open_workspace(root)), False
    threads, began = survey.threads, survey.filing.binding(launch).at
    while not exited:
        time.sleep(0.3)
        exited = child.poll() is not None
        survey.refresh()
        recent = (thread for thread in threads.nearby if threads.modified(thread) > began - 5)
        if thread := next((thread for thread in recent if threads.head(thread).launch == launch), None):
            with contextlib.suppress(CockpitError):
                _file(survey, launch, thread)
            return


def store_answer(argv: list[str], env: dict[str, str], agent: str, launch: str) -> str:
    """Run the command that stores a fork's answer, as that fork. Returns what went wrong, if anything."""
    try:
        done = run(argv, Deadline(600), env=env | {AGENTS[agent].thread_variable: launch})
    except CockpitError as error:
        return str(error)
    print(done.text)
    return done.errors.strip() if done.code else ""
