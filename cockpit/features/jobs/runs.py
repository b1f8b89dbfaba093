"""Running jobs: one run at a time for each, once however many were missed, and always into a draft."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cockpit.agents.claude import edit_queue
from cockpit.agents.claude.markers import without_markers
from cockpit.agents.llm.caller import Caller
from cockpit.base.files import jsonl, phrases, state_file
from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.dates import iso, timestamp
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.lock import Lock
from cockpit.base.system.process import Deadline, run
from cockpit.base.workspace.job_settings import JOB_VARIABLE
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.ask.jobs import answer_prompt
from cockpit.features.jobs.jobs import READY_MADE, Job, read_jobs, settle
from cockpit.features.record import JobRun
from cockpit.features.reviews.edit_reviews import review_edits

EDIT_REVIEW = "edit-review"


def _do(job: Job, caller: Caller, save: Callable[[str], None]) -> None:
    job_run = JobRun(job.settings, caller, save)
    if job.kind == "command":
        _run_command(job, caller, save)
    elif job.kind == "prompt":
        answer_prompt(job_run, job.settings.prompt)
    else:
        READY_MADE[job.name].run(job_run)


def _run_command(job: Job, caller: Caller, save: Callable[[str], None]) -> None:
    said: list[str] = []
    root, (program, *arguments) = caller.workspace.root, job.argv
    # A scheduler starts anywhere, so `./report.sh` has to be found from the root.
    program = str(caller.workspace.path(program)) if os.path.dirname(program) else program
    done = run(
        [program, *arguments],
        Deadline(caller.workspace.config.llm_command_timeout, caller.cancel),
        cwd=root,
        env=without_markers(os.environ) | {JOB_VARIABLE: job.name},
        heard=said.append,
    )
    if done.code:
        raise CockpitError(f"it ended with status {done.code}: {phrases.shorten(done.last_words, 300)}")
    save("".join(said))


@dataclass(frozen=True, slots=True)
class Run:
    job: str
    ts: float
    status: str
    """The run's status: "ok", "empty", "failed" or "busy"."""
    draft: str | None = None
    error: str | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "job": self.job,
            "ts": iso(self.ts),
            "status": self.status,
            "draft": self.draft,
            "error": self.error,
        }

    @property
    def outcome(self) -> str:
        return self.error or (f"wrote {self.draft}" if self.draft else "had nothing to report")


@dataclass(frozen=True, slots=True)
class Standing:
    job: Job
    due_at: float | None
    last: Run | None

    def as_json(self) -> dict[str, Any]:
        job = self.job
        fixed = {"name": job.name, "kind": job.kind, "cron": job.cron or None, "enabled": job.enabled}
        last = self.last and self.last.as_json()
        return {**fixed, "next": iso(self.due_at), "last": last, "problem": job.problem or None}


def _parse(line: dict[str, Any]) -> Run:
    if (ts := timestamp(line.get("ts"))) is None:
        raise ValueError("it has no time")
    return Run(str(line.get("job")), ts, str(line.get("status")), line.get("draft"), line.get("error"))


def past_runs(workspace: Workspace) -> list[Run]:
    """The runs so far, newest first."""
    log = jsonl.Log(workspace.state / "job-runs.jsonl", _parse)
    log.refresh()
    return log.records[::-1]


_Clocks = dict[str, Annotated[float, msgspec.Meta(ge=1e8, lt=3.2e10)]]
"""The time at which each job that is on last started, or else was first seen."""


def _clocks(workspace: Workspace) -> Path:
    return workspace.state / "jobs.json"


def _due_at(job: Job, clocks: _Clocks, now: float) -> float | None:
    # A new job owes nothing for the past, but the current minute counts.
    return job.next_after(clocks.get(job.name, now - 60)) if job.enabled else None


def standings(workspace: Workspace, now: float) -> list[Standing]:
    clocks, runs = state_file.load(_clocks(workspace), _Clocks), past_runs(workspace)
    return [
        Standing(job, _due_at(job, clocks, now), next((run for run in runs if run.job == job.name), None))
        for job in read_jobs(workspace)
    ]


@contextlib.contextmanager
def _alone(workspace: Workspace, name: str) -> Iterator[bool]:
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(Lock(workspace.state / f"job-{name}", 0))
            free = True
        except FileError:
            free = False
        yield free


def _carry_out(
    workspace: Workspace, name: str, now: float, work: Callable[[Callable[[str], None]], None]
) -> Run:
    """`work` gets the means to save its draft, so that it can act once that is on disk."""
    folder, stem = (
        workspace.path(workspace.config.drafts_folder),
        time.strftime("%Y-%m-%d-%H%M%S", time.localtime(now)),
    )
    endings = ["", *(f"-{number}" for number in range(2, 10_000))]
    names = (folder / f"{name}-{stem}{ending}.md" for ending in endings)
    path, failure = next(one for one in names if not one.exists()), None

    def save(text: str) -> None:
        if text.strip():
            write_bytes(path, f"{text.rstrip()}\n".encode(errors="replace"))

    try:
        work(save)
    except (CockpitError, OSError) as error:
        failure = str(error)
    draft = workspace.relative(path) if path.exists() else None
    status = "ok" if draft else "empty"
    run = Run(name, now, "failed" if failure else status, draft, failure)
    jsonl.append(workspace.state / "job-runs.jsonl", run.as_json())
    return run


def _start(workspace: Workspace, job: Job, now: float, cancel: threading.Event) -> Run:
    # Before the work, so that a job that fails or crashes waits for its next turn instead of spending again.
    if job.enabled:
        with state_file.edit(_clocks(workspace), _Clocks) as clocks:
            clocks[job.name] = now
    caller = Caller(workspace, f"job:{job.name}", cancel, unattended=True)
    return _carry_out(workspace, job.name, now, lambda save: _do(job, caller, save))


def run_job(workspace: Workspace, name: str, now: float, cancel: threading.Event) -> Run:
    """Run a job at once, whether or not it is on or due."""
    job = next((job for job in read_jobs(workspace) if job.name == name), None)
    if job is None or job.problem:
        raise CockpitError(job.problem if job else f"There is no job {name}. See `cockpit jobs list`.")
    settle(workspace, job)
    with _alone(workspace, name) as free:
        return (
            _start(workspace, job, now, cancel)
            if free
            else Run(name, now, "busy", None, "it is running already")
        )


def run_due(workspace: Workspace, clock: Callable[[], float], cancel: threading.Event) -> list[Run]:
    jobs, runs = [job for job in read_jobs(workspace) if job.enabled], []
    with state_file.edit(_clocks(workspace), _Clocks) as clocks:
        kept = {job.name: min(clocks.get(job.name, clock() - 60), clock()) for job in jobs}
        clocks.clear()
        clocks.update(kept)
    for job in jobs:
        settle(workspace, job)
        with _alone(workspace, job.name) as free:
            # Read under the lock: another process may have just finished this very run.
            due = _due_at(job, state_file.load(_clocks(workspace), _Clocks), clock())
            if free and due is not None and due <= clock() and not cancel.is_set():
                runs.append(_start(workspace, job, clock(), cancel))
    with _alone(workspace, EDIT_REVIEW) as free:
        if (
            free
            and edit_queue.waiting(workspace.state)
            and not cancel.is_set()
            and not _resting(workspace, clock())
        ):
            caller = Caller(workspace, EDIT_REVIEW, cancel)
            runs.append(_carry_out(workspace, EDIT_REVIEW, clock(), lambda save: review_edits(caller, save)))
    return runs


def _resting(workspace: Workspace, now: float) -> bool:
    """Edits stay queued after a failed review, which must not be tried again at every tick."""
    last = next((run for run in past_runs(workspace) if run.job == EDIT_REVIEW), None)
    return last is not None and last.status == "failed" and now - last.ts < 900
