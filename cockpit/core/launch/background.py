"""This module starts a launch with no terminal, as a job of its agent's."""

import subprocess
from collections.abc import Sequence

from cockpit.agents.agent import Job, NoBackground
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.boot import boot_id
from cockpit.base.system.process import NO_WINDOW
from cockpit.base.system.programs import cockpit_argv
from cockpit.core.launch.plan import Launch
from cockpit.core.launch.start import issue_ticket, record_launch, record_thread, runner_command
from cockpit.core.sessions.bindings import FORKS, set_binding
from cockpit.core.sessions.survey import Survey


def detach(argv: Sequence[str]) -> None:
    """The process outlives the face that started it."""
    nowhere = subprocess.DEVNULL
    subprocess.Popen(
        argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=NO_WINDOW
    )


def _job(launch: Launch) -> Job:
    if launch.kind in FORKS:
        kind, thread = "fork", launch.parent or ""
    elif launch.kind == "original":
        kind, thread = "reopen", launch.thread
    else:
        kind, thread = "fresh", ""
    env = launch.agent.terminal_variables(list(launch.argv)) | launch.env
    return Job(kind, thread, launch.title, launch.prompt, launch.argv, env, launch.cwd, launch.model)


def start_in_background(survey: Survey, launch: Launch, *, force: bool, unattended: bool) -> str:
    """This returns the id of the thread, which the agent may have chosen."""
    workspace, background, threads = survey.workspace, launch.agent.background, [launch.thread]
    if not launch.needs_terminal:
        detach(runner_command(issue_ticket(survey, launch, force=force)))
        return launch.thread
    if background is None:
        raise NoBackground(f"{launch.agent.title} has no such way to run")

    def named(thread: str) -> None:
        if thread != launch.thread:
            record_thread(survey, launch, thread)
            set_binding(workspace, launch.thread, became=thread, launched=None)
        set_binding(workspace, thread, in_background=True, boot=boot_id())
        threads.append(thread)

    record_launch(survey, launch, force=force)
    try:
        background.start(workspace, _job(launch), named)
    except CockpitError as error:
        set_binding(workspace, threads[-1], launched=None, failure=str(error))
        raise
    if launch.kind in FORKS:
        flags = {"--own-prompt": launch.own_prompt, "--unattended": unattended}
        follower = [*cockpit_argv("cockpit.core.launch.fork"), str(workspace.root), threads[-1]]
        detach([*follower, *(flag for flag in flags if flags[flag])])
    return threads[-1]
