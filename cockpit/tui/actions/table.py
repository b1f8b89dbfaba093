"""Which function carries out each action of the catalog."""

from collections.abc import Awaitable, Callable
from functools import partial

from cockpit.core.board.records import BoardRow
from cockpit.tui.actions import cycle, inspect, launch, lifecycle, menus, recall, staff, supervise
from cockpit.tui.host import ActionTable, Host

_ON_ROW: dict[str, Callable[[Host, BoardRow], Awaitable[object]]] = {
    "go": launch.go,
    "resume": partial(launch.reopen, kind="resume"),
    "original": partial(launch.reopen, kind="original"),
    "bank": partial(launch.fork, kind="bank"),
    "wrap-up": partial(launch.fork, kind="wrap-up"),
    "copy": launch.copy_command,
    "cycle": cycle.cycle,
    "compact": partial(cycle.cycle, keep_thread=True),
    "file": lifecycle.file_thread,
    "successor": lifecycle.new_session,
    "rename": lifecycle.rename,
    "end": lifecycle.end,
    "reopen": lifecycle.reopen,
    "archive": lifecycle.archive,
    "snooze": lifecycle.snooze,
    "allow": supervise.allow,
    "view": inspect.view,
    "diff": inspect.diff,
    "evidence": inspect.evidence,
}
_ON_APP: dict[str, Callable[[Host], Awaitable[object]]] = {
    "restore": cycle.restore,
    "end-of-day": cycle.end_of_day,
    "new": lifecycle.new_session,
    "route": supervise.route_task,
    "edit": inspect.edit,
    "source": inspect.source,
    "next": inspect.select_next,
    "filter": inspect.start_filter,
    "ended": inspect.toggle_ended,
    "recall": recall.recall,
    "ask": staff.ask,
    "dock": menus.dock,
    "palette": menus.palette,
    "theme": menus.toggle_theme,
    "help": menus.show_help,
    "quit": menus.leave,
}
TABLE = ActionTable(_ON_ROW, _ON_APP, staff.note_use, staff.look_for_jobs)
