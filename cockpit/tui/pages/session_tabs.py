"""The tabs that only show something: Changes, Banks and Pending."""

from collections.abc import Callable, Iterable
from functools import partial

from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.triage.records import AgedItem
from cockpit.tui.host import Host, Source
from cockpit.tui.loader import Loader
from cockpit.tui.pages.tab import Tab
from cockpit.tui.views import detail, lists
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, prose

Writer = Callable[[int], Iterable[Line]]
_LINES_OF_CHANGES = 2000


def _read_changes(wanted: tuple[Host, str, int]) -> Writer:
    from cockpit.tui.actions.changes import read_lines
    from cockpit.tui.views.changes import changes_tab

    host, number, _ = wanted
    try:
        reading = read_lines(host, number, _LINES_OF_CHANGES)
    except CockpitError as error:
        return partial(prose, str(error), role="dim")
    return partial(changes_tab, reading.changes, reading.lines, reading.facts, host.keys["changes"])


class ChangesTab(Tab):
    NAME = "Changes"

    def __init__(self, changed: Callable[[], None], host: Callable[[], Host]) -> None:
        self._reader = Reader(classes="")
        super().__init__(self._reader, changed)
        self._loader: Loader[tuple[Host, str, int], Writer] = Loader(host, _read_changes, changed)

    def hints(self) -> tuple[str, ...]:
        return ("changes", "merge")

    def show(self, host: Host, row: BoardRow) -> None:
        loader = self._loader
        loader.want((host, row.id, host.edition))
        if loader.value and loader.key and loader.key[:2] == (host, row.id):
            self._reader.show(row.key, loader.value)
        else:
            self._reader.show(row.key, partial(prose, loader.failure or "Reading…", role="dim"))


class BanksTab(Tab):
    NAME = "Banks"

    def __init__(self, changed: Callable[[], None]) -> None:
        self._reader = Reader(classes="")
        super().__init__(self._reader, changed)

    def count(self, board: Board, row: BoardRow) -> int:
        return len(row.session.banks) if row.session else 0

    def hints(self) -> tuple[str, ...]:
        return "bank", "diff"

    def show(self, host: Host, row: BoardRow) -> None:
        self._reader.show(row.key, partial(detail.banks, host.board, row))


def _pending_of(board: Board, row: BoardRow) -> list[AgedItem]:
    return [one for one in board.pending if one.item.open and row.id and one.item.session == row.id]


class PendingTab(Tab):
    NAME = "Pending"

    def __init__(self, changed: Callable[[], None]) -> None:
        draw = partial(lists.pending_line, session=False)
        self.list: LineList[AgedItem] = LineList(draw, lambda one: one.item.id, quiet=True, classes="")
        super().__init__(self.list, changed)

    def count(self, board: Board, row: BoardRow) -> int:
        return len(_pending_of(board, row))

    def hints(self) -> tuple[str, ...]:
        return ("new", "add") if self.list.has_focus else ("add",)

    def show(self, host: Host, row: BoardRow) -> None:
        self.list.show(_pending_of(host.board, row), "Nothing is pending.")

    @property
    def source(self) -> Source | None:
        pending = self.list.item if self.list.has_focus else None
        return Source(pending.item.path, pending.item.line) if pending else None
