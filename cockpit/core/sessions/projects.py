"""The projects in which threads have run, to offer them as workspaces."""

import os
from pathlib import Path

from cockpit.agents.threads import Threads
from cockpit.base.workspace.boundary import may_see
from cockpit.base.workspace.known import listed_workspaces
from cockpit.base.workspace.root import root_around
from cockpit.base.workspace.workspace import Workspace

_SAMPLE = 3


def other_projects(workspace: Workspace) -> list[Path]:
    """The projects that are not listed yet, the one that was used last first."""
    threads, used = Threads(workspace, lambda _: None), dict[Path, float]()
    threads.refresh()
    for files in threads.transcripts.by_folder.values():
        for thread in sorted({file.thread for file in files}, key=threads.modified)[-_SAMPLE:]:
            head = threads.head(thread)
            if os.path.isdir(head.cwd) and not head.scripted and may_see(root_around(head.cwd)):
                root = Path(root_around(head.cwd))
                used[root] = max(used.get(root, 0), threads.modified(thread))
    return sorted(used.keys() - set(listed_workspaces().values()), key=lambda root: -used[root])
