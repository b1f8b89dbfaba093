"""Giving a reply to an idle thread, through its agent or else through its input box in tmux.

Enter on a dialog means yes, so every step of typing is checked.
"""

import contextlib
import time

from cockpit.agents.agent import InputBox, JustEnded
from cockpit.agents.claude.input_box import legible
from cockpit.agents.records import Activity, Process
from cockpit.agents.registry import AGENTS
from cockpit.agents.transcript import USER
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.lock import Lock
from cockpit.base.system.waiting import soon
from cockpit.core.launch.reaching import abilities, reach
from cockpit.core.launch.tmux import Pane, pane_of
from cockpit.core.requests import queue
from cockpit.core.requests.arrivals import note_arrival
from cockpit.core.requests.queue import KeptReply
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.record import Recorder


class NotDelivered(CockpitError):
    """The message says why, as the end of a sentence."""


def idle_process(survey: Survey, thread: str) -> Process | None:
    survey.threads.refresh()
    process = survey.threads.live.get(thread)
    return process if process and process.activity in (Activity.IDLE, Activity.BACKGROUND) else None


def can_take_reply(process: Process) -> bool:
    if abilities(process).send:
        return True
    return AGENTS[process.agent].input_box is not None and pane_of(process) is not None


def why_no_reply(process: Process) -> str:
    """This is what to tell the user before they type a reply, or "" if it can be delivered."""
    if process.activity is Activity.STARTING or can_take_reply(process):
        return ""
    advice = AGENTS[process.agent].way_to_background
    return f"Cockpit cannot type into {process.place}, so a reply goes to the clipboard. {advice}".strip()


def has_arrived(survey: Survey, thread: str, prompt: str, since: float, patience: float) -> bool:
    def seen() -> bool:
        survey.threads.refresh()
        wanted = legible(prompt)
        said = survey.threads.conversation(thread, since=since - 0.01, prompts=3)
        return any(turn.who == USER and wanted in legible(turn.text) for turn in said)

    return soon(seen, patience)


def _paste(survey: Survey, pane: Pane, box: InputBox, process: Process, prompt: str) -> None:
    def is_untouched() -> bool:
        """A turn that began and ended meanwhile would have a later time."""
        now = idle_process(survey, process.thread)
        return now is not None and (now.pid, now.since) == (process.pid, process.since)

    if not pane.takes_keys():
        raise NotDelivered("its pane is being scrolled, or shares its keys with others")
    # Just after a turn, the box may take a moment to be drawn.
    if not soon(lambda: box.box_text(pane.screen()) is not None, 1):
        raise NotDelivered("its input box is not on its screen")
    if box.box_text(pane.screen()) != "":
        raise NotDelivered("there is a draft in its input box")
    if not (is_untouched() and pane.paste(prompt)):
        raise NotDelivered("the thread was no longer idle")
    if not soon(lambda: box.shows(box.box_text(pane.screen()) or "", prompt), 2):
        raise NotDelivered("it was pasted, but did not show alone in the input box, so Enter was not pressed")
    if not is_untouched():
        raise NotDelivered("it was pasted, but the thread was no longer idle, so Enter was not pressed")
    began = time.time()
    pane.tmux("send-keys", "-t", pane.id, "Enter")
    if not has_arrived(survey, process.thread, prompt, began, 10):
        raise NotDelivered("it was pasted and Enter was pressed, but it was not seen to arrive")


def _hand_over(survey: Survey, process: Process, prompt: str) -> None:
    (background, running), began = reach(survey, process), time.time()
    try:
        background.send(running, prompt)
    except JustEnded:
        raise
    except CockpitError as error:
        raise NotDelivered(str(error)) from error
    if not (background.sees_arrival or has_arrived(survey, process.thread, prompt, began, 15)):
        raise NotDelivered("it was handed over, but was not seen to arrive")


def note_delivery(survey: Survey, reply: KeptReply, origin: str) -> None:
    with contextlib.suppress(CockpitError):
        queue.change(survey.workspace, reply.id, drop=True)
    with contextlib.suppress(CockpitError):
        note_arrival(reply.thread, time.time(), reply.at)
        recorder = Recorder(TimelineFolders(survey.workspace), reply.session, reply.thread)
        recorder.answer("replied", "A reply", origin, time.time())


def sending_lock(survey: Survey, thread: str) -> Lock:
    return Lock(queue.replies_folder(survey.workspace) / thread)


def send(survey: Survey, reply: KeptReply, process: Process, origin: str) -> None:
    """The caller holds `sending_lock`. If this raises, the reply is still kept, with the reason."""
    reply = queue.change(survey.workspace, reply.id, why=queue.UNDER_WAY, at_rest=reply.is_queued)
    try:
        agent = AGENTS[process.agent]
        prompt = agent.as_prompt(reply.text)
        if abilities(process).send:
            _hand_over(survey, process, prompt)
        elif agent.input_box and (pane := pane_of(process)):
            _paste(survey, pane, agent.input_box, process, prompt)
        else:
            raise NotDelivered(f"Cockpit has no safe way to type into {process.place}")
    except (NotDelivered, JustEnded) as error:
        queue.change(survey.workspace, reply.id, why=str(error))
        raise
    note_delivery(survey, reply, origin)


def send_next(survey: Survey, thread: str) -> bool:
    """Send one queued reply if a turn has really ended: not by Escape, an error or a wait for a subagent.

    Returns False while it is too early to.
    """
    with sending_lock(survey, thread):
        queued = [r for r in queue.read_queue(survey.workspace) if r.thread == thread and r.is_queued]
        if not (queued and survey.workspace.config.answering):
            return True
        process, tail = idle_process(survey, thread), survey.threads.tail(thread)
        if process is None or tail.turn != "answered" or tail.error:
            return False
        try:
            send(survey, queued[0], process, "the queue")
        except (NotDelivered, JustEnded):
            # They may build on the first, so they must not overtake it.
            queue.give_up(survey.workspace, thread, "the reply before it was not delivered")
        return True
