"""Starting the app."""

import contextlib
import gc
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from cockpit.base.files.errors import CockpitError
from cockpit.base.system.heap import give_memory_back
from cockpit.base.workspace.known import last_board_had, listed_workspaces, remember_board
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.warm import warming

if TYPE_CHECKING:
    from cockpit.tui.app import Cockpit
    from cockpit.tui.workspace_host import WorkspaceHost


def _listed_hosts(rows: int, clock: Callable[[], float]) -> "list[WorkspaceHost]":
    """Return the listed workspaces, with only those opened that fill the first screen, or None if
    none opens.
    """
    from cockpit.tui.workspace_host import WorkspaceHost

    hosts = [WorkspaceHost(root, name) for name, root in listed_workspaces().items()]
    for host in hosts:
        host.open(clock, rows)
        rows -= 1 + sum(not row.ended for row in host.board.rows)
        if rows <= 0 and any(one.is_open for one in hosts):
            break
    return hosts if any(host.is_open for host in hosts) else []


def make_app(
    builder: BoardBuilder | None,
    *,
    demo: bool = False,
    rows: int = 0,
    here: Workspace | None = None,
    clock: Callable[[], float] = time.time,
) -> "Cockpit":
    """With no builder, or an empty workspace, it shows the listed workspaces, or failing that `here`."""
    from cockpit.tui.app import Cockpit
    from cockpit.tui.workspace_host import WorkspaceHost

    own = [WorkspaceHost(builder.workspace.root).use(builder)] if builder else []
    hosts = own if own and (own[0].board.rows or demo) else _listed_hosts(rows, clock) or own
    if here and not hosts:
        hosts = [WorkspaceHost(here.root).use(BoardBuilder(here))]
    return Cockpit(hosts, demo=demo)


def run_app(workspace: Workspace, *, demo: bool = False, everything: bool | None = None) -> None:
    """With None for `everything`, it opens the board that the user last had."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CockpitError("The app needs a terminal. `cockpit status` and `cockpit brief` print instead.")
    if everything is None:
        everything = not demo and last_board_had(workspace.root)
    else:
        with contextlib.suppress(CockpitError):
            remember_board(several=everything)
    # Transcripts are read in a thread, which must not keep a key press waiting.
    sys.setswitchinterval(0.001)
    # The bars, the table's frame and its header take five lines. A terminal that gives no size gets all.
    rows = max(0, os.get_terminal_size().lines - 5)
    with contextlib.ExitStack() as helper:
        first = next(iter(listed_workspaces().values()), workspace.root) if everything else workspace.root
        helper.callback(give_memory_back)
        helper.enter_context(warming(first))
        builder = None if everything else BoardBuilder(workspace, first=rows)
        # Only now, so that the helper has the time that importing Textual takes.
        app = make_app(builder, demo=demo, rows=rows, here=workspace)
        app.when_read = helper.close
        if everything and not app.host.name:
            app.call_after_refresh(app.perform, "workspaces")
        # The modules stay for good, and looking through them would make each collection a felt pause.
        gc.freeze()
        app.run()
    sys.exit(app.return_code)
