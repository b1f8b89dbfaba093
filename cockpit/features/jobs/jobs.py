"""The jobs of the config, checked, and when each is due."""

import os
import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from cronsim import CronSim, CronSimError

from cockpit.base.files import state_file
from cockpit.base.files.folders import state_folder
from cockpit.base.workspace.config_file import read_config, split_command
from cockpit.base.workspace.job_settings import JobSettings
from cockpit.base.workspace.root import CONFIG_FILE
from cockpit.base.workspace.stays import root_today, whereabouts
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.registry import FEATURES

READY_MADE = {job.name: job for feature in FEATURES for job in feature.jobs}


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    settings: JobSettings
    problem: str = ""

    @property
    def kind(self) -> str:
        if self.settings.prompt:
            return "prompt"
        return "command" if self.settings.command else "ready-made"

    @property
    def cron(self) -> str:
        ready = READY_MADE.get(self.name)
        return self.settings.cron or (ready.cron if ready else "")

    @property
    def enabled(self) -> bool:
        return self.settings.enabled and not self.problem

    @property
    def argv(self) -> list[str]:
        command = self.settings.command
        return list(split_command(command)) if isinstance(command, str) else command

    @property
    def about(self) -> str:
        command = self.settings.command
        line = command if isinstance(command, str) else " ".join(command)
        ready = READY_MADE.get(self.name)
        return self.settings.prompt or line or (ready.about if ready else "")

    def next_after(self, ts: float) -> float | None:
        # In the hour that the end of summer time repeats, a later time on the clock can be an earlier one.
        times = (moment.timestamp() for moment in CronSim(self.cron, datetime.fromtimestamp(ts)))
        return next((time for time in times if time > ts), None)


def _fault(job: Job) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", job.name):
        return "a name takes only letters, digits, - and _"
    if job.settings.prompt and job.settings.command:
        return "it has both a prompt and a command"
    if job.kind == "ready-made" and job.name not in READY_MADE:
        return "it needs a prompt or a command"
    if len(job.cron.split()) != 5:
        return 'cron needs five fields, such as "0 7 * * 1-5"'
    try:
        job.next_after(1e9)
        return "" if job.kind != "command" or job.argv else "its command is empty"
    except CronSimError as error:
        return f"cron {job.cron!r}: {str(error).lower()}"
    except ValueError as error:
        return f"its command cannot be read: {error}"


def _read(name: str, table: dict[str, Any]) -> Job:
    try:
        settings = msgspec.convert(table, JobSettings)
    except msgspec.ValidationError as error:
        return Job(name, JobSettings(), f"[jobs.{name}] in the config: {error}")
    fault = _fault(Job(name, settings))
    return Job(name, settings, fault and f"[jobs.{name}] in the config: {fault}")


_Homes = dict[str, str]
"""Each roaming job has the key of its workspace. Earlier releases wrote the root's path."""


def _homes() -> Path:
    return Path(state_folder(), "job-homes.json")


def _is_roaming(workspace: Workspace, job: Job) -> bool:
    """A command of the user's config with no root: in somebody's repository, `make` would run their code."""
    if job.kind != "command" or job.settings.root:
        return False
    return "jobs" in workspace.untrusted or "jobs" not in read_config(workspace.root / CONFIG_FILE)[0]


def settle(workspace: Workspace, job: Job) -> None:
    """Tie a roaming job to this workspace, where alone it runs from now on."""
    if _is_roaming(workspace, job):
        with state_file.edit(_homes(), _Homes) as homes:
            homes.setdefault(job.name, workspace.key)


def _at_home(workspace: Workspace, job: Job) -> Job:
    home = state_file.load(_homes(), _Homes).get(job.name, workspace.key)
    home = (root_today(home, 0) if os.path.isabs(home) else whereabouts(home)) or "a workspace that is gone"
    if job.problem or home == str(workspace.root) or not _is_roaming(workspace, job):
        return job
    return replace(job, problem=f"[jobs.{job.name}] runs only in {home}. Set its `root` to move it.")


def read_jobs(workspace: Workspace) -> list[Job]:
    """This workspace's jobs, then the ready-made ones that the config does not mention."""
    jobs = [_at_home(workspace, _read(name, table)) for name, table in workspace.config.jobs.items()]
    here = [job for job in jobs if workspace.path(job.settings.root).resolve() == workspace.root]
    named = {job.name for job in here}
    return here + [Job(name, JobSettings(enabled=False)) for name in READY_MADE if name not in named]
