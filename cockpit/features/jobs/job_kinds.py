"""What each kind of job does: it runs a command, answers a prompt, or is one of a feature's own."""

import os
from collections.abc import Callable

from cockpit.agents.claude.markers import without_markers
from cockpit.agents.llm.caller import Caller
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process import Deadline, run
from cockpit.features.ask.jobs import answer_prompt
from cockpit.features.jobs.jobs import READY_MADE, Job
from cockpit.features.record import JobRun


def do(job: Job, caller: Caller, save: Callable[[str], None]) -> None:
    job_run = JobRun(job.settings, caller, save)
    if job.kind == "command":
        _command(job, caller, save)
    elif job.kind == "prompt":
        answer_prompt(job_run, job.settings.prompt)
    else:
        READY_MADE[job.name].run(job_run)


def _command(job: Job, caller: Caller, save: Callable[[str], None]) -> None:
    said: list[str] = []
    root, (program, *arguments) = caller.workspace.root, job.argv
    # A scheduler starts anywhere, so `./report.sh` has to be found from the root.
    program = str(caller.workspace.path(program)) if os.path.dirname(program) else program
    done = run(
        [program, *arguments],
        Deadline(caller.workspace.config.llm_command_timeout, caller.cancel),
        cwd=root,
        env=without_markers(os.environ),
        heard=said.append,
    )
    if done.code:
        raise CockpitError(f"it ended with status {done.code}: {phrases.shorten(done.last_words, 300)}")
    save("".join(said))
