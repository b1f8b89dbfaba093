"""Starting the app."""

import gc
import os
import sys
from typing import TYPE_CHECKING

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.sessions.warm import warming

if TYPE_CHECKING:
    from cockpit.tui.app import Cockpit
    from cockpit.tui.host import ActionTable


def _actions() -> "ActionTable":
    from cockpit.tui.actions.table import TABLE

    return TABLE


def make_app(builder: BoardBuilder, *, demo: bool = False) -> "Cockpit":
    from cockpit.tui.app import Cockpit

    return Cockpit(builder, _actions, demo=demo)


def run_app(workspace: Workspace, *, demo: bool = False) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CockpitError("The app needs a terminal. `cockpit status` and `cockpit brief` print instead.")
    # Transcripts are read in a thread, which must not keep a key press waiting.
    sys.setswitchinterval(0.001)
    # The bars, the table's frame and its header take five lines. A terminal that gives no size gets all.
    rows = max(0, os.get_terminal_size().lines - 5)
    with warming(workspace.root):
        builder = BoardBuilder(workspace, first=rows)
        # Only now, so that the helper has the time that importing Textual takes.
        app = make_app(builder, demo=demo)
        # The modules stay for good, and looking through them would make each collection a felt pause.
        gc.freeze()
        app.run()
    sys.exit(app.return_code)
