"""Looking at a thread's own terminal, going into it, and stopping the thread."""

import asyncio
import subprocess
import textwrap
from functools import partial

from textual.app import SuspendNotSupported

from cockpit.agents.records import Process
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.programs import runnable
from cockpit.core.actions import steering
from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import unbanked_words
from cockpit.tui.host import Host

_LONGEST_DIALOG = 24
_TIME_TO_READ = 1.0
_ways_back: set[str] = set()
"""The user has been told of these since the app began."""


def dialog_on_screen(app: Host, row: BoardRow) -> list[str]:
    """This gives the end of the thread's screen without blank lines, from the rule that begins a dialog."""
    screen = steering.screen_of(app.survey(), row.process) if row.process and not app.demo else []
    lines = [line.rstrip() for line in screen if line.strip()][-_LONGEST_DIALOG:]
    rules = [index for index, line in enumerate(lines[:-2]) if line.lstrip().startswith("────────")]
    words = [line for line in lines[rules[0] if rules else 0 :] if line.strip("─╌ ")]
    return textwrap.dedent("\n".join(words)).splitlines()


async def attach(app: Host, process: Process) -> None:
    """The thread gets the terminal until the user leaves it, and the board goes on being read meanwhile."""
    way = await app.in_own_thread(lambda: steering.attachment(app.survey(), process))
    app.report(f"{way.way_back} brings you back from the thread, and leaves it running.")
    if way.way_back not in _ways_back:
        _ways_back.add(way.way_back)
        await asyncio.sleep(_TIME_TO_READ)
    run, failure = partial(subprocess.call, runnable(way.argv), env=way.env), ""
    try:
        # An app that paints while it is suspended never comes back.
        with app.batch_update(), app.suspend():
            try:
                failure = f"it ended with status {code}" if (code := await app.in_own_thread(run)) else ""
            except OSError as error:
                # Textual takes the terminal back only if the block ends normally.
                failure = str(error)
    except SuspendNotSupported:
        raise CockpitError("This terminal cannot be handed to another program.") from None
    app.repaint()
    if failure:
        raise CockpitError(f"{way.argv[0]} could not show the thread: {failure}.")


def closing_words(row: BoardRow) -> str:
    working = "Its turn is cut short. " if row.state.live in ("working", "needs-you") else ""
    unbanked = f"Not banked yet: {unbanked_words(row)}. " if row.unbanked else ""
    return f"{working}{unbanked}The conversation and the worktree stay, and a reply reopens it."
