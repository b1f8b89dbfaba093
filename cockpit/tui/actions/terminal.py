"""Looking at a thread's own terminal."""

import textwrap

from cockpit.core.board.records import BoardRow
from cockpit.core.launch.tmux import pane_of
from cockpit.tui.host import Host

_LONGEST_DIALOG = 30


def dialog_on_screen(app: Host, row: BoardRow) -> list[str]:
    """This gives the end of the thread's screen, without blank lines, or nothing if it cannot be seen."""
    pane = pane_of(row.process) if row.process and not app.demo else None
    lines = [line.rstrip() for line in (pane.screen() if pane else "").split("\n") if line.strip()]
    return textwrap.dedent("\n".join(lines[-_LONGEST_DIALOG:])).splitlines()
