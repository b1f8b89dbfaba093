"""This module notices that the user has pasted a reply which Cockpit could not deliver."""

import contextlib

from cockpit.agents.agent import JustEnded
from cockpit.agents.claude.input_box import legible
from cockpit.agents.transcript import USER
from cockpit.base.files.errors import CockpitError
from cockpit.core.requests import queue
from cockpit.core.requests.queue import KeptReply
from cockpit.core.sessions.survey import Survey

_UNMISTAKABLE = 30
"""A shorter reply, such as "yes", could be part of any prompt, so it must be the whole of one."""


def _has_arrived(survey: Survey, reply: KeptReply) -> bool:
    if not (reply.has_failed and survey.threads.modified(reply.thread) > reply.at):
        return False
    if reply.why == str(JustEnded()):
        # The transcript may have the words, but nothing has answered them.
        return False
    wanted = legible(reply.text)
    forms = (wanted, legible(survey.threads.agent(reply.thread).as_prompt(reply.text)))
    said = survey.threads.said_since(reply.thread, reply.at)
    prompts = [legible(turn.text) for turn in said if turn.who == USER]
    return any(prompt in forms or (len(wanted) >= _UNMISTAKABLE and wanted in prompt) for prompt in prompts)


def waiting_replies(survey: Survey) -> list[KeptReply]:
    """This gives the kept replies, after dropping each failed one that its thread has had since."""
    waiting = []
    for reply in queue.read_queue(survey.workspace):
        if _has_arrived(survey, reply):
            with contextlib.suppress(CockpitError):
                queue.change(survey.workspace, reply.id, drop=True)
        else:
            waiting.append(reply)
    return waiting
