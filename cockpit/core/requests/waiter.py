"""This program sends a thread's queued replies as its turns end, where no hook does. It leaves with the last.

Its arguments are the workspace's root and the thread.
"""

import sys
import time

from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.requests import queue
from cockpit.core.requests.sending import idle_process, send_next
from cockpit.core.sessions.survey import Survey

_LOOK_EVERY = 1.0


def send_when_idle(survey: Survey, thread: str) -> None:
    workspace, threads = survey.workspace, survey.threads
    while workspace.config.answering and any(
        reply.thread == thread and reply.is_queued for reply in queue.read_queue(workspace)
    ):
        time.sleep(_LOOK_EVERY)
        if idle_process(survey, thread):
            send_next(survey, thread)
        elif thread not in threads.live:
            queue.give_up(workspace, thread, queue.THREAD_ENDED)


if __name__ == "__main__":
    send_when_idle(Survey(open_workspace(sys.argv[1])), sys.argv[2])
