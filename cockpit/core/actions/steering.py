"""This module interrupts a running thread, closes it, shows its screen, or finds the way into it."""

import time

from cockpit.agents.agent import Attachment
from cockpit.agents.claude.markers import agent_variable
from cockpit.agents.records import Activity, Process
from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import without_colours
from cockpit.base.system.waiting import soon
from cockpit.base.workspace.root import is_thread_id
from cockpit.core.actions.launch import Launcher
from cockpit.core.launch.reaching import abilities, reach
from cockpit.core.launch.tmux import pane_of
from cockpit.core.requests import queue
from cockpit.core.requests.listing import session_of
from cockpit.core.requests.sending import sending_lock, why_no_reply
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.survey import Survey

__all__ = ["abilities", "attachment", "close_thread", "interrupt", "screen_of", "stop", "why_no_reply"]

_BETWEEN_TRIES = 2
"""A second Escape that comes sooner could open a menu in a thread that has just become idle."""


def attachment(survey: Survey, process: Process) -> Attachment:
    background, running = reach(survey, process)
    return background.attachment(running)


def screen_of(survey: Survey, process: Process) -> list[str]:
    """This gives the lines on the thread's screen, or none if they cannot be had."""
    if abilities(process).show:
        background, running = reach(survey, process)
        return background.screen(running)
    pane = pane_of(process)
    return [line.rstrip() for line in without_colours(pane.screen()).rstrip().split("\n")] if pane else []


def _activity(survey: Survey, thread: str) -> Activity | None:
    return max((one.activity for one in survey.threads.running() if one.thread == thread), default=None)


def _ask_to_stop(survey: Survey, process: Process) -> None:
    if abilities(process).interrupt:
        background, running = reach(survey, process)
        background.interrupt(running)
        return
    pane = pane_of(process) if AGENTS[process.agent].input_box else None
    if pane is None:
        raise CockpitError(f"Cockpit has no safe way to press a key in {process.place}. Press Escape there.")
    if not pane.takes_keys():
        raise CockpitError("Its pane is being scrolled, or shares its keys with others. Nothing was pressed.")
    if _activity(survey, process.thread) is Activity.WORKING:
        pane.tmux("send-keys", "-t", pane.id, "Escape")


def interrupt(survey: Survey, process: Process, label: str) -> str:
    """This ends the thread's turn, and returns what to tell the user. A dialog is left as it is."""
    thread, began = process.thread, time.time()
    with sending_lock(survey, thread):
        was_working = _activity(survey, thread) is Activity.WORKING
        for _ in range(2):
            if _activity(survey, thread) is Activity.WORKING:
                _ask_to_stop(survey, process)
                soon(lambda: _activity(survey, thread) is not Activity.WORKING, _BETWEEN_TRIES)
        activity = _activity(survey, thread)
    if activity is Activity.NEEDS_USER:
        raise CockpitError(
            f"{label} is waiting for an answer, so nothing was pressed. Answer it, or close it."
        )
    if activity in (Activity.WORKING, Activity.STARTING, Activity.UNKNOWN):
        raise CockpitError(f"{label} was not seen to stop. Look at it in {process.place}, or close it.")
    rest = " A command of its still runs in the background." if activity is Activity.BACKGROUND else ""
    tail = survey.threads.tail(thread)
    if not was_working or (tail.turn == "answered" and tail.turn_at > began):
        return f"{label} has no turn to interrupt.{rest}"
    return f"Interrupted {label}.{rest}"


def close_thread(survey: Survey, process: Process) -> None:
    """This ends a thread on purpose, and sees it go. Its transcript and its worktree stay."""
    workspace, threads, thread = survey.workspace, survey.threads, process.thread
    if not process.job and (process.is_shared or not process.pid):
        raise CockpitError(f"Cockpit cannot end a thread in {process.place}. Close it there.")
    AGENTS[process.agent].close(workspace, process, threads.path(threads.speaking(thread)))
    set_binding(workspace, thread, dismissed=True, launched=None, in_background=bool(process.job))
    queue.give_up(workspace, thread, queue.THREAD_ENDED)
    if not soon(lambda: _activity(survey, thread) is None, 10):
        raise CockpitError(f"The thread was told to end, but still runs in {process.place}.")


def _running(survey: Survey, target: str) -> tuple[str, list[Process]]:
    """This gives the target's name and its running threads, the current one first and any fork last."""
    live = survey.threads.live
    if is_thread_id(target):
        thread = target.lower()
        is_ours = thread in live and (session_of(survey, thread) or survey.threads.is_ours(thread))
        return f"Thread {thread[:8]}", [live[thread]] if is_ours else []
    session = survey.session(target)
    threads = (survey.current(session), survey.fork_of(session), survey.failed_bank_of(session))
    return f"Session {session.label}", [live[thread] for thread in threads if thread in live]


def _stop(survey: Survey, target: str, close: bool) -> str:
    label, processes = _running(survey, target)
    if not processes:
        return f"{label} is not running."
    if close:
        for process in processes:
            close_thread(survey, process)
        return f"{label} is closed. A reply reopens it."
    working = [process for process in processes if process.activity is Activity.WORKING]
    return interrupt(survey, (working or processes)[0], label)


async def stop(launcher: Launcher, target: str, *, close: bool = False) -> str:
    """`target` is a session's number, or the id of a thread. Closing a session also ends its fork."""
    if variable := agent_variable():
        raise CockpitError(f"Only a person may stop a thread, and {variable} says that an agent is calling.")
    if launcher.pretend:
        raise CockpitError("In the demo nothing runs. In your own workspace this would stop the thread.")
    survey = await launcher.survey()
    message = await launcher.prompter.work(lambda: _stop(survey, target, close))
    launcher.prompter.report(message)
    return message
