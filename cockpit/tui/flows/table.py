"""Which flow carries out each action of the catalog."""

from collections.abc import Awaitable, Callable
from functools import partial

from cockpit.core.board.records import BoardRow
from cockpit.tui.app import Cockpit
from cockpit.tui.flows import cycling, keeping, launching, looking, menus, recalling, staffing, supervising

ROW_FLOWS: dict[str, Callable[[Cockpit, BoardRow], Awaitable[object]]] = {
    "go": launching.go,
    "resume": partial(launching.reopen, kind="resume"),
    "original": partial(launching.reopen, kind="original"),
    "bank": partial(launching.fork, kind="bank"),
    "wrap-up": partial(launching.fork, kind="wrap-up"),
    "copy": launching.copy_command,
    "cycle": cycling.cycle,
    "compact": partial(cycling.cycle, keep_thread=True),
    "file": keeping.file_thread,
    "successor": keeping.new_session,
    "rename": keeping.rename,
    "end": keeping.end,
    "reopen": keeping.reopen,
    "archive": keeping.archive,
    "snooze": keeping.snooze,
    "allow": supervising.allow,
    "view": looking.view,
    "diff": looking.diff,
    "evidence": looking.evidence,
}
APP_FLOWS: dict[str, Callable[[Cockpit], Awaitable[object]]] = {
    "restore": cycling.restore,
    "end-of-day": cycling.end_of_day,
    "new": keeping.new_session,
    "route": supervising.route_task,
    "edit": looking.edit,
    "source": looking.source,
    "next": looking.select_next,
    "filter": looking.start_filter,
    "ended": looking.toggle_ended,
    "recall": recalling.recall,
    "ask": staffing.ask,
    "dock": menus.dock,
    "palette": menus.palette,
    "theme": menus.toggle_theme,
    "help": menus.show_help,
    "quit": menus.leave,
}
