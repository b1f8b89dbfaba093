"""What is around every page: the bars, the filter, and work in the background."""

from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from cockpit.core.board.records import Board
from cockpit.features.catalog import PAGES, SCREENS, keyed_actions
from cockpit.features.record import Action
from cockpit.tui.host import Host
from cockpit.tui.views import bars
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span
from cockpit.widgets.textual_private import SurvivesErrors

if TYPE_CHECKING:
    from textual.widgets import Input


class Frame(SurvivesErrors, Screen[None]):
    NAME: ClassVar[str]
    HINTS: ClassVar[tuple[str, ...]] = ("go", "edit", "filter", "sessions")
    COVERS_ALL: ClassVar[bool] = False
    """Whether the page shows every workspace on the board at once."""
    ENTER: ClassVar[str] = "open"
    """What the key bar calls Enter."""
    EMPTY_HINTS: ClassVar[tuple[str, ...]] = ("sessions",)
    """The keys that still do something once `lay_out` has found nothing to list."""

    def __init__(self) -> None:
        super().__init__()
        self.host: Host | None = None
        """The workspace that it shows. A page that covers all has none, and follows what is selected."""
        self.filter = ""
        self._blank = False
        self._filter_box: Input | None = None
        self._number = ""
        """The digits typed so far, which the key bar shows."""
        self._tabs = Drawing(self._draw_tabs, id="tabs", classes="bar")
        self.strip = Drawing(self._draw_strip, id="strip", classes="bar")
        self._keys = Drawing(self._draw_keys, id="keys", classes="bar")

    @property
    def cockpit(self) -> Host:
        at_home = self.host or cast("Host", cast("Any", self.app).host)
        return at_home.host_named(self.selected_workspace) if self.selected_workspace else at_home

    @property
    def selected_workspace(self) -> str:
        """On a page that covers several workspaces, this names the one of the selected line."""
        return ""

    @property
    def board(self) -> Board:
        return self.cockpit.board

    @property
    def places(self) -> tuple[str, ...]:
        """Whose keys work now. A later one takes a key over from an earlier one."""
        return "", self.NAME

    @property
    def keyed(self) -> dict[str, Action]:
        """This says what each key does now."""
        return keyed_actions(self.places, self.cockpit.keys, self.cockpit.workspace.config.keys)

    def labels(self) -> dict[str, str]:
        """The key bar has other words than the usual ones for these actions."""
        return {"go": self.ENTER}

    @property
    def _has_parts(self) -> bool:
        return len(SCREENS[PAGES[self.NAME].screen]) > 1

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self) -> None:
        """Bring the panes up to date with the board and the filter."""
        raise NotImplementedError

    def hints(self) -> tuple[str, ...]:
        return self.EMPTY_HINTS if self._blank else self.HINTS

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self.strip
        if self._has_parts:
            yield Drawing(
                lambda width, _: [bars.part_bar(self.NAME, self.cockpit.keys, width)], classes="bar"
            )
        yield from self.body()
        yield self._keys

    def _draw_tabs(self, width: int, _: int) -> list[Line]:
        app = self.cockpit
        name = app.name or app.root.name
        if app.name and not self.host:
            name = f"only {app.only}" if app.only else "all workspaces"
        return [bars.tab_bar(name, self.NAME, app.demo, app.keys, width)]

    def _draw_strip(self, width: int, _: int) -> list[Line]:
        app = self.cockpit
        risks = {host.name: host.risks for host in app.covered}
        return [bars.alert_strip(app.whole, risks, app.is_snoozed, app.keys, width)]

    def _draw_keys(self, width: int, _: int) -> list[Line]:
        typed = [Span(f" {self._number}… ", "tab")] if self._number else []
        room = width - 6 if typed else width
        keys = {action.id: key for key, action in self.keyed.items()}
        return [[*typed, *bars.key_bar(self.hints(), keys, room, self.labels())]]

    def refresh_board(self) -> None:
        if self.is_mounted:
            with self.cockpit.surviving(once=True):
                self.show()
            self._tabs.redraw()
            self.strip.redraw()
            self._keys.redraw()

    def refresh_if_shown(self) -> None:
        if self.is_current:
            self.refresh_board()

    def redraw_keys(self) -> None:
        self._keys.redraw()

    def on_line_list_moved(self) -> None:
        """The cursor of the page's first list, its main one, has moved."""

    def lay_out(self, main: LineList[Any], *others: Widget, most: int | None = None) -> None:
        """An empty list gets the page to itself. With `most`, it takes only the rows it needs, up to that."""
        main.resized = self.on_line_list_moved
        if self.filter:
            return
        self._blank = not main.items
        for pane in others:
            pane.display = not self._blank
        if self._blank and self.focused is not main and self._filter_box is None:
            self.set_focus(main)
        main.styles.height = "1fr" if self._blank or most is None else max(3, min(main.full_height, most))
        self._keys.redraw()

    def share(self, part: float) -> int | None:
        """Return that part of the rows between the bars, or None where panes stand side by side."""
        width, height = self.app.size
        return round((height - 3 - self._has_parts) * part) if width < 100 else None

    def on_mount(self) -> None:
        for pane in self.query(LineList)[:1]:
            pane.moved = self.on_line_list_moved
        self.show()

    def on_screen_resume(self) -> None:
        self.refresh_board()

    def matches(self, *texts: str) -> bool:
        if not self.filter:
            return True
        text = " ".join(texts).casefold()
        return all(word in text for word in self.filter.casefold().split())

    def titled(self, title: str) -> str:
        return f"{title} · /{self.filter}" if self.filter else title

    def or_no_match(self, empty: str) -> str:
        return f"Nothing matches “{self.filter}”. Escape clears the filter." if self.filter else empty

    def filter_place(self) -> Widget:
        """The bar that gives way to the filter's box."""
        return self._keys

    async def start_filter(self) -> None:
        from textual.widgets import Input

        if self._filter_box is None:
            self._filter_box = Input(self.filter, placeholder="Filter", id="filter", compact=True)
            await self.mount(self._filter_box, before=self.filter_place())
            self.filter_place().display = False
        self.set_focus(self._filter_box)

    def on_input_changed(self, event: "Input.Changed") -> None:
        if self._filter_box is not None:
            self.filter = event.value.strip()
            self.show()

    def _close_filter(self) -> None:
        if self._filter_box is not None:
            self.filter, box, self._filter_box = self._filter_box.value.strip(), self._filter_box, None
            self.set_focus(next(pane for pane in self.focus_chain if pane is not box))
            box.remove()
            self.filter_place().display = True

    def on_key(self, event: events.Key) -> None:
        """What the filter box leaves unhandled."""
        if self._filter_box is not None and event.key in ("enter", "down", "tab", "escape"):
            event.stop()
            self._close_filter()
            self.filter = "" if event.key == "escape" else self.filter
            self.refresh_board()
