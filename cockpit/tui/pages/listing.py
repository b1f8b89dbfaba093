"""A page that is a list, with the detail of the selected item beside or below it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files.errors import CockpitError
from cockpit.tui.pages.page import Page
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line

T = TypeVar("T")


class ListPage(Page, Generic[T]):
    header: Callable[[int], Line] | None = None

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[T] = LineList(self.line, self.key, header=self.header, classes="pane major")
        self.detail = Reader(classes="pane minor")
        self._title = self._footer = ""

    def key(self, item: T) -> Hashable:
        raise NotImplementedError

    def line(self, item: T, width: int) -> Line:
        raise NotImplementedError

    def heading(self, item: T) -> str:
        """The title of the item's detail."""
        raise NotImplementedError

    def describe(self, item: T, width: int) -> Iterable[Line]:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Container(self.list, self.detail, classes="split")

    def selected(self, otherwise: str) -> T:
        if self.list.item is None:
            raise CockpitError(otherwise)
        return self.list.item

    def fill(self, items: Sequence[T], title: str, empty: str, footer: str = "") -> None:
        self._title, self._footer = title, footer
        self.list.show(items, empty)
        self.place_panes()
        self.on_line_list_moved()

    def place_panes(self) -> None:
        self.lay_out(self.list, self.detail, most=self.share(0.5))

    def on_resize(self) -> None:
        self.place_panes()

    def on_line_list_moved(self) -> None:
        item = self.list.item
        footer = " · ".join(filter(None, (self._footer, self.list.position)))
        self.list.caption(self.titled(self._title), footer)
        self.detail.caption("" if item is None else self.heading(item))
        self.detail.show(
            None if item is None else self.key(item),
            lambda width: () if item is None else self.describe(item, width),
        )
        self.redraw_keys()
