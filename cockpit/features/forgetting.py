"""Forgetting a thread: its words leave every place in which Cockpit holds them of its own accord."""

import os

from cockpit.agents.index.forget import forget_words
from cockpit.base.files import jsonl
from cockpit.base.workspace.root import root_around
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.core.requests import queue
from cockpit.core.requests.held import sweep_requests
from cockpit.core.sessions.status_file import remove_status
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.log import NAME, OURS
from cockpit.features.registry import FEATURES


def _forget_in(workspace: Workspace, thread: str, now: float) -> None:
    remove_status(workspace.state, thread)
    sweep_requests(workspace.state, now)
    for reply in queue.read_queue(workspace):
        if reply.thread == thread:
            queue.change(workspace, reply.id, drop=True)
    for feature in FEATURES:
        if feature.forget:
            feature.forget(workspace, thread)
    jsonl.blank(workspace.path(workspace.config.fanout_log), "task_subject", {"parent_session": thread})
    for path in TimelineFolders(workspace).files(NAME):
        jsonl.blank(path, "title", {"event": "answer", "source": OURS, "session": thread})


def forget_thread(survey: Survey, thread: str) -> None:
    folders = {source.summary.head.cwd for source in survey.threads.sources(thread).values()}
    forget_words(survey.threads.index, thread, survey.now)
    for root in {str(survey.workspace.root), *map(root_around, filter(os.path.isdir, folders))}:
        _forget_in(open_workspace(root), thread, survey.now)
