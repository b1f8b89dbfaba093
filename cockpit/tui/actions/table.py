"""Which function carries out each action of the catalog."""

from collections.abc import Awaitable, Callable
from functools import partial

from cockpit.core.board.records import BoardRow
from cockpit.tui.actions import (
    cases,
    changes,
    inspect,
    launch,
    lifecycle,
    menus,
    notes,
    recall,
    staff,
    supervise,
    workspaces,
)
from cockpit.tui.host import ActionTable, Host

_ON_ROW: dict[str, Callable[[Host, BoardRow], Awaitable[object]]] = {
    "go": launch.go,
    "resume": partial(launch.reopen, kind="resume"),
    "original": partial(launch.reopen, kind="original"),
    "switch": partial(launch.reopen, kind="resume", switch=True),
    "bank": partial(launch.fork, kind="bank"),
    "wrap-up": partial(launch.fork, kind="wrap-up"),
    "copy": launch.copy_command,
    "cycle": launch.cycle_session,
    "compact": partial(launch.cycle_session, keep_thread=True),
    "file": lifecycle.file_thread,
    "successor": lifecycle.new_session,
    "rename": lifecycle.rename,
    "end": partial(lifecycle.end, verb="end"),
    "reopen": lifecycle.reopen,
    "archive": partial(lifecycle.end, verb="archive"),
    "snooze": lifecycle.snooze,
    "case": cases.make_case,
    "allow": supervise.allow,
    "view": inspect.view,
    "diff": inspect.diff,
    "changes": changes.review_changes,
    "git": changes.open_git_tool,
    "evidence": inspect.evidence,
}
_ON_APP: dict[str, Callable[[Host], Awaitable[object]]] = {
    "restore": launch.restore_all,
    "end-of-day": launch.close_the_day,
    "new": lifecycle.new_session,
    "worktree": partial(lifecycle.new_session, worktree=True),
    "gather": lifecycle.gather_leftovers,
    "workspaces": workspaces.choose_workspaces,
    "route": supervise.route_task,
    "add": notes.add_pending,
    "remember": notes.remember,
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
