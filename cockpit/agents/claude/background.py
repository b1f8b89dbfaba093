"""This module starts and reaches Claude Code's background sessions, which it calls jobs."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from cockpit.agents.agent import Abilities, Attachment, Background, Job, JustEnded, NoBackground, Running
from cockpit.agents.claude import command, jobs
from cockpit.agents.claude.live import Registry, is_alive
from cockpit.agents.claude.markers import FOLDER_VARIABLE, without_markers
from cockpit.agents.records import Activity, Process
from cockpit.agents.transcript import Tail
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.lock import Lock
from cockpit.base.files.phrases import without_colours
from cockpit.base.system.process import Deadline, Finished, run
from cockpit.base.system.waiting import soon
from cockpit.base.workspace.workspace import Workspace

OLDEST_VERSION = (2, 1, 285)
"""Earlier versions cannot give a running job a prompt."""
_PATIENCE = 20
_WAKING_TRIES = 5
_PROMPT_ROW = re.compile(rb'"type":"(?:user|queue-operation)"')


def _folder(account: Mapping[str, str]) -> Path:
    return Path(account.get(FOLDER_VARIABLE) or Path.home() / ".claude")


def _environment(account: Mapping[str, str]) -> dict[str, str]:
    env = without_markers(os.environ)
    env.pop(FOLDER_VARIABLE, None)
    return env | dict(account)


def _job_of(account: Mapping[str, str], thread: str) -> Process | None:
    """A client that hands over a prompt may also be in the registry for a moment, as the same thread."""
    found = Registry([_folder(account)]).running(lambda _: Tail())
    return next((process for process in found if process.thread == thread and process.job), None)


def _ask(workspace: Workspace, account: Mapping[str, str], verb: str, job: str) -> str:
    done = run([*workspace.config.claude, verb, job], Deadline(30), env=_environment(account))
    if done.code:
        raise CockpitError(f"`claude {verb} {job}` failed: {done.last_words or done.text.strip()}")
    return done.text


def _options(workspace: Workspace, job: Job) -> tuple[list[str], str]:
    """This gives a terminal's options less those that a job cannot take, and the user's own settings."""
    words = list(job.argv[len(workspace.config.claude) :])
    if job.prompt:
        del words[0]
    options, settings, rest = list[str](), "", iter(words)
    for word in rest:
        flag, _, value = word.partition("=")
        if flag == "--settings":
            settings = value or next(rest, "")
        elif flag == "--session-id":
            next(rest, "")
        else:
            options.append(word)
    return options, settings


def _dispatch(workspace: Workspace, job: Job, account: Mapping[str, str]) -> Finished:
    from cockpit.agents.claude.job_settings import missing_variables, settings_path, write_settings

    folder, env, path = _folder(account), _environment(account), settings_path(workspace, job)
    options, users_settings = _options(workspace, job)
    options += ["--settings", str(path)]
    # A thread that is to be reopened may have been woken meanwhile, and then a copy would get the prompt.
    prompt = "" if job.kind == "reopen" else job.prompt
    # Of two launches that found no supervisor, one would get the variables of the other.
    with Lock(folder / "daemon.lock"):
        missing = missing_variables(workspace, job, folder, env)
        saved = jobs.saved_options(folder / "jobs" / job.thread[:8]) if job.kind == "reopen" else None
        if saved is not None:
            if missing and str(path) not in saved:
                raise NoBackground("it was not started by Cockpit, and would wake with other variables")
            # A stopped job keeps its options, and any further one would start a copy of it.
            options = ["--resume", job.thread]
        write_settings(path, job, missing | job.env, users_settings)
        argv = [*workspace.config.claude, "--bg", *options]
        return run(argv, Deadline(60), cwd=job.cwd, env=env, stdin=prompt.encode())


def _start_job(workspace: Workspace, job: Job, account: Mapping[str, str]) -> tuple[str, str]:
    """This gives the ids of the job that Claude Code started, and of its thread."""
    done = _dispatch(workspace, job, account)
    if done.code:
        raise NoBackground(f"Claude Code said “{done.last_words or done.text.strip()}”")
    printed = re.search(r"backgrounded\W+([0-9a-f]{8})", without_colours(done.text))
    thread = jobs.move_of(_folder(account) / "jobs" / printed[1])[0] if printed else ""
    if not (printed and thread):
        raise CockpitError("Claude Code did not say which job it started. `claude agents` lists them.")
    return printed[1], thread


def _wake(workspace: Workspace, job: Job, account: Mapping[str, str]) -> None:
    """Claude Code starts a copy of a thread whose process exists, and that copy is removed here.

    Either another program has just woken the thread, or it was just stopped: a process leaves the
    registry a moment before it ends.
    """
    for _ in range(_WAKING_TRIES):
        started, thread = _start_job(workspace, job, account)
        if thread == job.thread:
            return
        _ask(workspace, account, "rm", started)
        if soon(lambda: _job_of(account, job.thread), 1):
            return
    raise CockpitError("the thread did not wake in the background, since an earlier process still has it")


def _arrival(account: Mapping[str, str], thread: str, prompt: str) -> Callable[[], bool]:
    """This gives a test of whether the thread's transcript has gained the prompt since now."""
    pattern = f"projects/*/{thread}.jsonl"
    sizes = {path: path.stat().st_size for path in _folder(account).glob(pattern)}
    wanted = json.dumps(prompt.strip(), ensure_ascii=False)[1:-1].encode()

    def has_arrived() -> bool:
        for path in sizes or _folder(account).glob(pattern):
            with path.open("rb") as file:
                file.seek(sizes.get(path, 0))
                if any(wanted in line and _PROMPT_ROW.search(line) for line in file):
                    return True
        return False

    return has_arrived


class ClaudeBackground(Background):
    sees_arrival = True

    def start(self, workspace: Workspace, job: Job, named: Callable[[str], None]) -> None:
        version = command.installed_version(workspace)
        if version is None or version < OLDEST_VERSION:
            raise NoBackground(f"that needs Claude Code {'.'.join(map(str, OLDEST_VERSION))} or later")
        account = {name: value for name, value in job.env.items() if name == FOLDER_VARIABLE}
        if job.kind != "reopen":
            named(_start_job(workspace, job, account)[1])
            return
        _wake(workspace, job, account)
        named(job.thread)
        if job.prompt:
            self._send_once_awake(workspace, account, job)

    def _send_once_awake(self, workspace: Workspace, account: dict[str, str], job: Job) -> None:
        def is_awake() -> bool:
            process = _job_of(account, job.thread)
            return process is not None and Activity.IDLE <= process.activity <= Activity.WORKING

        soon(is_awake, _PATIENCE)
        process = _job_of(account, job.thread)
        if process is None:
            raise CockpitError("the thread did not wake in the background")
        self.send(Running(workspace, process, account), job.prompt)

    def abilities(self, process: Process) -> Abilities:
        is_job = bool(process.job)
        return Abilities(send=is_job, interrupt=is_job, attach=is_job, show=is_job)

    def send(self, running: Running, prompt: str) -> None:
        """The client hands over the prompt and then attaches. If the job is gone, it takes its place."""
        from cockpit.base.system.pseudo_terminal import HiddenTerminal, drawn

        workspace, process, account = running
        has_arrived = _arrival(account, process.thread, prompt)

        def is_gone() -> bool:
            return not is_alive(process.pid, process.started, process.ticks)

        argv = [*workspace.config.claude, "--resume", process.thread, "--", prompt]
        with HiddenTerminal(argv, _environment(account), process.cwd or None) as client:
            soon(lambda: client.has_ended or is_gone() or has_arrived(), _PATIENCE)
            if is_gone():
                raise JustEnded
            if has_arrived():
                return
            if not client.has_ended:
                raise CockpitError("it was handed over, but was not seen to arrive")
            # A job that is being stopped refuses a prompt.
            if soon(is_gone, 2):
                raise JustEnded
            raise CockpitError(f"Claude Code said “{' '.join(' '.join(drawn(client.output)).split())}”")

    def interrupt(self, running: Running) -> None:
        """Escape would reject a dialog, so the registry is read in the instant before it is pressed."""
        from cockpit.base.system.pseudo_terminal import HiddenTerminal, drawn

        def is_working() -> bool:
            now = _job_of(running.account, running.process.thread)
            return now is not None and now.activity is Activity.WORKING

        def has_box() -> bool:
            return "❯" in client.output

        # Attaching would wake a job that has stopped.
        if not is_working():
            return
        way_in = self.attachment(running)
        with HiddenTerminal(way_in.argv, way_in.env) as client:
            soon(lambda: client.has_ended or has_box() or not is_working(), _PATIENCE)
            if client.has_ended:
                raise CockpitError(f"`claude attach` failed: {' '.join(drawn(client.output))}")
            time.sleep(0.1)  # The registry learns of a dialog a moment after the screen does.
            if is_working():
                client.press("\x1b")
                soon(lambda: not is_working(), 2)

    def attachment(self, running: Running) -> Attachment:
        argv = [*running.workspace.config.claude, "attach", running.process.job]
        return Attachment(argv, _environment(running.account), "Ctrl+Z")

    def screen(self, running: Running) -> list[str]:
        from cockpit.base.system.pseudo_terminal import drawn

        return drawn(_ask(running.workspace, running.account, "logs", running.process.job))

    def discard(self, running: Running) -> None:
        """Only forks are removed, since that would also delete a worktree that the job had made."""
        _ask(running.workspace, running.account, "rm", running.process.job)

    def close(self, running: Running) -> None:
        """The supervisor would restart a job that a signal ended. Stopping it leaves its shells running."""
        from cockpit.base.system.process_tree import descendants, end_all

        shells = descendants(running.process.pid)
        _ask(running.workspace, running.account, "stop", running.process.job)
        end_all(shells)
