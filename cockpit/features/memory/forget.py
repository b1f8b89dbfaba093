"""Forgetting a thread: its words leave every place in which Cockpit holds them of its own accord."""

import os

from cockpit.agents.index.forget import forget_words
from cockpit.base.workspace.root import root_around
from cockpit.core.requests import queue
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.insights import remove_insights
from cockpit.features.memory.recall.engine import notes_index


def forget_thread(survey: Survey, thread: str) -> None:
    workspace = survey.workspace
    folders = {source.summary.head.cwd for source in survey.threads.sources(thread).values()}
    forget_words(survey.threads.index, thread, survey.now)
    for root in {str(workspace.root), *map(root_around, filter(os.path.isdir, folders))}:
        if remove_insights(root, thread):
            notes_index(root).delete()
    for reply in queue.read_queue(workspace):
        if reply.thread == thread:
            queue.change(workspace, reply.id, drop=True)
