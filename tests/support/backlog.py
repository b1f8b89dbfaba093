"""Looking at a project's pending items."""

import time

from cockpit.base.files.dates import DAY, local_day
from cockpit.core.sessions.folder import read_sessions
from cockpit.core.triage.backlog import Backlog

REGISTRY = "pending-tasks-registry.md"


def day(back):
    return local_day(time.time() - back * DAY)


def items(project, *arguments):
    return {item["title"]: item for item in project.json("triage", *arguments)["items"]}


def read(project, now=None):
    return Backlog(project.workspace).pending(read_sessions(project.workspace), now or time.time())
