"""Which function carries out each action of the catalog."""

from collections.abc import Awaitable, Callable
from functools import partial

from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.catalog import BY_ID
from cockpit.core.board.records import BoardRow
from cockpit.tui.actions import (
    cases,
    changes,
    inspect,
    launch,
    lifecycle,
    menus,
    notes,
    staff,
    supervise,
    workspaces,
)
from cockpit.tui.host import Host


async def _recall(app: Host) -> None:
    """Search is forty modules, which the app does without until it is used."""
    from cockpit.tui.actions.recall import recall

    await recall(app)


ON_ROW: dict[str, Callable[[Host, BoardRow], Awaitable[object]]] = {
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
ON_APP: dict[str, Callable[[Host], Awaitable[object]]] = {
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
    "recall": _recall,
    "ask": staff.ask,
    "dock": menus.dock,
    "palette": menus.palette,
    "theme": menus.toggle_theme,
    "help": menus.show_help,
    "quit": menus.leave,
}


async def carry_out(name: str, app: Host, row: BoardRow | None) -> None:
    why_not = BY_ID[name].why_not
    if why_not is None:
        await ON_APP[name](app)
    elif row is None:
        raise CockpitError("No session is selected.")
    elif reason := why_not(row):
        raise CockpitError(reason)
    else:
        await ON_ROW[name](app, row)
