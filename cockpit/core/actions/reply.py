"""Sending the user's own words to a thread as a prompt, now or at the end of its turn."""

import contextlib
import time
from dataclasses import dataclass

from msgspec.structs import replace

from cockpit.agents.agent import JustEnded
from cockpit.agents.records import Process
from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.clipboard import copy_text
from cockpit.base.system.programs import cockpit_argv
from cockpit.base.workspace.root import is_thread_id
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.answer import insist_on_a_person
from cockpit.core.actions.launch import Launcher, planned
from cockpit.core.actions.start_work import Work, start_work
from cockpit.core.launch.background import detach
from cockpit.core.launch.plan import plan_unfiled, with_prompt
from cockpit.core.requests import queue, sending
from cockpit.core.requests.listing import session_of
from cockpit.core.requests.queue import KeptReply, checked_words
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.thread_state import thread_state


@dataclass(frozen=True, slots=True)
class Replied:
    reply: KeptReply
    state: str
    """The reply's state: "sent", "queued" or "undelivered"."""
    message: str


def reword(workspace: Workspace, key: str, text: str) -> KeptReply:
    insist_on_a_person(workspace)
    return queue.change(workspace, key, text=checked_words(text), at_rest=True)


def cancel(workspace: Workspace, key: str) -> KeptReply:
    insist_on_a_person(workspace)
    return queue.change(workspace, key, drop=True, at_rest=True)


def _undelivered(workspace: Workspace, kept: KeptReply, why: str, process: Process | None = None) -> Replied:
    kept = queue.change(workspace, kept.id, why=why.rstrip("."))
    steps = [f"Not delivered: {kept.why}. It is kept as {kept.id}."]
    if process and copy_text(kept.text):
        steps.append("It is on the clipboard, to paste there.")
    return Replied(kept, "undelivered", " ".join(steps))


def _to_live(survey: Survey, kept: KeptReply, process: Process, origin: str) -> Replied:
    workspace = survey.workspace
    if not sending.can_take_reply(process):
        return _undelivered(workspace, kept, f"Cockpit has no safe way to type into {process.place}", process)
    with sending.sending_lock(survey, kept.thread):
        ahead = [r for r in queue.read_queue(workspace) if r.thread == kept.thread and r.is_queued]
        idle, tail = sending.idle_process(survey, kept.thread), survey.threads.tail(kept.thread)
        # After Escape or an error no turn is going to end, so the queue would hold it for ever.
        if idle and (not ahead or tail.turn == "stopped" or tail.error):
            try:
                sending.send(survey, kept, idle, origin)
            except sending.NotDelivered as error:
                return _undelivered(workspace, kept, str(error), process)
            return Replied(kept, "sent", "Sent.")
        kept = queue.change(workspace, kept.id, why="")
    # The turn may have ended just now, with nothing yet in the queue for its hook to send.
    sending.send_next(survey, kept.thread)
    now = next((r for r in queue.read_queue(workspace) if r.id == kept.id), None)
    if now is None:
        return Replied(kept, "sent", "Sent.")
    if not now.is_queued:
        return _undelivered(workspace, now, now.why)
    if not AGENTS[process.agent].has_hooks:
        detach([*cockpit_argv("cockpit.core.requests.waiter"), str(workspace.root), kept.thread])
    return Replied(now, "queued", f"Queued as {kept.id}. One reply is sent at each end of a turn.")


async def _to_closed(launcher: Launcher, survey: Survey, kept: KeptReply, origin: str) -> Replied:
    workspace, work, began = survey.workspace, launcher.prompter.work, time.time()
    queue.give_up(workspace, kept.thread, queue.THREAD_ENDED)
    try:
        if thread_state(survey, kept.thread or None).live != "closed":
            raise CockpitError("its thread may be open somewhere, and Cockpit cannot tell where")
        launch = (
            planned(survey, "original", kept.session)
            if kept.session
            else plan_unfiled(survey, kept.thread, "Reply")
        )
        prompt = launch.agent.as_prompt(kept.text)
        await launcher.carry_out(survey, with_prompt(survey, launch, prompt))
        if not await work(lambda: sending.has_arrived(survey, launch.thread, prompt, began, 30)):
            raise CockpitError("the thread was reopened with it, but it was not seen to arrive")
    except CockpitError as error:
        return _undelivered(workspace, kept, str(error))
    sending.note_delivery(survey, kept, origin)
    return Replied(kept, "sent", "Sent, to the reopened thread.")


async def _to_new(launcher: Launcher, survey: Survey, kept: KeptReply, origin: str) -> Replied:
    try:
        launch = await start_work(launcher, Work(kept.text, session=kept.session), keep_task=False)
    except CockpitError as error:
        return _undelivered(survey.workspace, kept, str(error))
    sending.note_delivery(survey, replace(kept, thread=launch.thread), origin)
    return Replied(kept, "sent", "A fresh thread has it as its task.")


async def reply(launcher: Launcher, to: str, text: str, origin: str, instead_of: str = "") -> Replied:
    """`to` is a session's number, or the id of a thread. It replaces the kept reply `instead_of`."""
    insist_on_a_person(launcher.workspace)
    text, survey = checked_words(text), await launcher.survey()
    if is_thread_id(to):
        thread = to.lower()
        number = session_of(survey, thread)
        if number and thread not in survey.threads.live and survey.current(survey.session(number)) != thread:
            raise CockpitError(f"That is an earlier thread of session {number}. Reply to the session.")
    else:
        session = survey.session(to)
        thread, number = survey.current(session) or "", session.id
    kept = queue.keep(survey.workspace, number, thread, text, survey.now, queue.UNDER_WAY)
    for earlier in queue.read_queue(survey.workspace):
        is_same = (earlier.session or earlier.thread, earlier.text) == (number or thread, text)
        if earlier.id == instead_of or (earlier.has_failed and is_same):
            queue.change(survey.workspace, earlier.id, drop=True)
    if not thread:
        return await _to_new(launcher, survey, kept, origin)
    if process := survey.threads.live.get(thread):
        try:
            return await launcher.prompter.work(lambda: _to_live(survey, kept, process, origin))
        except JustEnded:
            survey = await launcher.survey()
    return await _to_closed(launcher, survey, kept, origin)


async def send_again(launcher: Launcher, key: str, origin: str) -> Replied:
    """Send a kept reply again, to whichever thread its session has now."""
    insist_on_a_person(launcher.workspace)
    old = queue.change(launcher.workspace, key, why=queue.UNDER_WAY, at_rest=True)
    try:
        return await reply(launcher, old.session or old.thread, old.text, origin, instead_of=key)
    except CockpitError as error:
        with contextlib.suppress(CockpitError):
            queue.change(launcher.workspace, key, why=str(error).rstrip("."))
        raise
