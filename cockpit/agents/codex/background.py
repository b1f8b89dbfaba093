"""Codex's threads with no terminal, which run in its shared server, and the ways to reach any open thread."""

import contextlib
import json
import os
import time
from collections.abc import Callable

from cockpit.agents.agent import Abilities, Attachment, Background, Job, NoBackground, Running
from cockpit.agents.claude.markers import without_markers
from cockpit.agents.codex import command
from cockpit.agents.codex.activity import HOLDS_REPLIES
from cockpit.agents.codex.archive import is_archived
from cockpit.agents.codex.jobs import StoredJob, edit_jobs, read_jobs, running_server
from cockpit.agents.codex.server import (
    IS_REACHABLE,
    Server,
    ServerError,
    connect,
    is_waiting,
    is_working,
    owner_of,
    socket_path,
    text_input,
)
from cockpit.agents.codex.variables import foreign_variables, thread_config
from cockpit.agents.records import Process
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace

_UNLOADED_WITHIN = 3600


def _codex(workspace: Workspace, *arguments: str) -> str:
    """Run Codex outside every workspace, since a server that it starts goes on to serve them all."""
    from cockpit.base.system.process import Deadline, run

    env = without_markers(os.environ)
    env.pop("COCKPIT_ROOT", None)
    program = [word for word in workspace.config.codex if word != command.ALONE]
    done = run([*program, *arguments], Deadline(60), cwd=os.path.expanduser("~"), env=env)
    if done.code:
        cause = done.last_words.rpartition("\n")[2]
        raise CockpitError(f"`codex {arguments[0]}` ended with status {done.code} ({cause})")
    return done.text


def _start_server(workspace: Workspace, job: Job) -> None:
    if not IS_REACHABLE:
        raise NoBackground("Cockpit cannot reach Codex's server on Windows")
    if options := [word for word in workspace.config.codex if word.startswith("-")]:
        raise NoBackground(f"Codex's server would ignore {options[0]} in launch.codex")
    if names := foreign_variables(str(job.cwd)):
        raise NoBackground(f"Codex's server was started with another {', '.join(names)}")
    try:
        started = json.loads(_codex(workspace, "app-server", "daemon", "start"))["socketPath"]
    except (CockpitError, ValueError, LookupError, TypeError) as error:
        raise NoBackground(f"Codex's server did not start: {error}") from error
    if os.path.realpath(started) != socket_path() or not running_server().pid:
        raise NoBackground("Codex's server is not where Cockpit looks for it")


def _open(server: Server, job: Job) -> str:
    """Have the server make or load the job's thread, and return its id."""
    settings = {"cwd": str(job.cwd), "config": thread_config(server, str(job.cwd), job.env)}
    if job.kind == "fresh":
        return str(server.call("thread/start", model=job.model or None, **settings)["thread"]["id"])
    if is_archived(job.thread):
        server.call("thread/unarchive", threadId=job.thread)
    server.call("thread/resume", threadId=job.thread, excludeTurns=True, **settings)
    return job.thread


def _wake(server: Server, thread: str) -> None:
    """Load a job with its own variables, before Codex's own commands can load it with the server's."""
    if job := read_jobs().get(thread):
        config = thread_config(server, job["cwd"], job["env"])
        server.call("thread/resume", threadId=thread, excludeTurns=True, config=config)


def _end_turn(server: Server, thread: str) -> None:
    """Codex leaves an interrupted turn's commands running, so this ends them too."""
    turn = server.join(thread)
    server.call("turn/interrupt", threadId=thread, turnId=turn["id"])
    calls = {item["id"] for item in turn["items"]}
    for shell in server.call("thread/backgroundTerminals/list", threadId=thread)["data"]:
        if shell["itemId"] in calls:
            server.call("thread/backgroundTerminals/terminate", threadId=thread, processId=shell["processId"])


def close_job(thread: str) -> None:
    """End the turns and commands of a job and its subagents. The server then unloads them by itself."""
    with connect() as server:
        for found in map(server.thread, server.call("thread/loaded/list")["data"]):
            if owner_of(found) != thread:
                continue
            if is_working(found):
                _end_turn(server, found["id"])
            server.call("thread/backgroundTerminals/clean", threadId=found["id"])
    with edit_jobs() as jobs:
        now = time.time()
        for old in [key for key in jobs if now - jobs[key].get("closed", now) > _UNLOADED_WITHIN]:
            del jobs[old]
        if thread in jobs:
            jobs[thread]["closed"] = now


class SharedServer(Background):
    def start(self, workspace: Workspace, job: Job, named: Callable[[str], None]) -> None:
        _start_server(workspace, job)
        with contextlib.ExitStack() as stack:
            try:
                server = stack.enter_context(connect())
                thread = _open(server, job)
            except ServerError as error:
                raise NoBackground(str(error)) from error
            named(thread)
            with edit_jobs() as jobs:
                jobs[thread] = StoredJob(server=running_server().name, cwd=str(job.cwd), env=job.env)
            if job.prompt:
                server.call("turn/start", threadId=thread, input=text_input(job.prompt))

    def abilities(self, process: Process) -> Abilities:
        can_send = not process.scripted and process.reason != HOLDS_REPLIES
        return Abilities(send=can_send, interrupt=process.is_served, attach=bool(process.job))

    def send(self, running: Running, prompt: str) -> None:
        thread = running.process.thread
        arguments = ("queue", "--thread", thread, f"--message={prompt}")
        if not running.process.is_served:
            _codex(running.workspace, *arguments)
            return
        with connect() as server:
            _wake(server, thread)
            said = _codex(running.workspace, *arguments)
            # After an interrupt, Codex holds its queue until another turn has run.
            for queued in server.call("thread/queue/list", threadId=thread)["data"]:
                if queued["id"] in said:
                    with contextlib.suppress(ServerError):
                        server.call("thread/queue/start", threadId=thread, queuedSubmissionId=queued["id"])

    def interrupt(self, running: Running) -> None:
        with connect() as server:
            found = server.thread(running.process.thread)
            if is_working(found) and not is_waiting(found):
                _end_turn(server, found["id"])

    def attachment(self, running: Running) -> Attachment:
        thread = running.process.thread
        with connect() as server:
            _wake(server, thread)
        argv = [*running.workspace.config.codex, "resume", thread]
        return Attachment(argv, without_markers(os.environ) | running.account, "Ctrl+D")
