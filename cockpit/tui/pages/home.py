"""The home page: a narrow list of the sessions, and beside it the selected one's conversation."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from cockpit.base.files.errors import CockpitError
from cockpit.core.board.marks import mark_read
from cockpit.core.board.records import BoardRow
from cockpit.core.board.wording import state_words
from cockpit.core.sessions.records import Session
from cockpit.core.triage.records import Item
from cockpit.tui.host import Host, Source
from cockpit.tui.pages.answering import WithAnswers
from cockpit.tui.pages.conversation_tab import ConversationTab
from cockpit.tui.pages.foot_panes import FootPanes
from cockpit.tui.pages.session_tabs import BanksTab, ChangesTab, PendingTab
from cockpit.tui.pages.standing_tab import StandingTab
from cockpit.tui.pages.tab import Tab
from cockpit.tui.views import bars, detail, sessions
from cockpit.tui.views.request import answers_to
from cockpit.tui.views.sessions import GroupLine, SessionList
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.messages import Linked
from cockpit.widgets.spans import Line

_WELCOME = """No sessions or threads here yet.

A session is a numbered workstream that lives in one markdown file. A thread is one Claude Code conversation.

Press {new} and type a task to start one. Or run claude in this folder as usual: its thread shows up here, \
and {file} files it.

To put your other projects on this board, press {palette} and choose “workspaces”.

To look around first, quit and run: cockpit demo"""
_ALL_ENDED = "Every session has ended. Press {ended} to show them, or {new} to make one."
_SIDE_BY_SIDE, _LOWEST_SIDE, _BARS = 70, 9, 3
READ_AFTER = 2.0
"""A finished turn counts as seen once the user has moved to it and stayed this long."""


class Home(WithAnswers):
    NAME = "sessions"

    def __init__(self) -> None:
        super().__init__()
        self.show_ended = self.zoomed = False
        self._picked = self._awaited = ""
        self._moved_at = 0.0
        self._listed_before: set[str] | None = None
        self._panes_of: Host | None = None
        self._arranged: object = None
        self._room = 0
        self.table = SessionList(self._draw_row)
        self.conversation = ConversationTab(self._show_tab, lambda: self.cockpit)
        self._standing, self._pending = StandingTab(self._show_tab), PendingTab(self._show_tab)
        changes, banks = ChangesTab(self._show_tab, lambda: self.cockpit), BanksTab(self._show_tab)
        self.tabs: list[Tab] = [self.conversation, changes, self._standing, banks, self._pending]
        self._chosen: Tab = self.conversation
        self._heading = Drawing(self._draw_heading, id="heading")
        self._side = Vertical(self._heading, *(tab.pane for tab in self.tabs), id="side")
        self._split = Container(self.table, self._side, id="home")
        self.foot = FootPanes(lambda: self.board)

    def body(self) -> ComposeResult:
        yield from (self._split, self.foot.row, self.foot.line)

    def on_mount(self) -> None:
        self.set_focus(self.table)

    def _draw_row(self, row: BoardRow | GroupLine, width: int) -> Line:
        if isinstance(row, GroupLine):
            return sessions.heading_line(row)
        host = self.cockpit.host_of(row)
        return sessions.session_line(row, width, host.board.now, host.is_snoozed(row))

    def _draw_heading(self, width: int, _: int) -> list[Line]:
        if (row := self.row) is None:
            return []
        tabs = [(tab.NAME, tab.count(self.board, row)) for tab in self._tabs_of(row)]
        return detail.heading(self.board, row, tabs, self.tab.NAME, width)

    # What is selected.

    @property
    def row(self) -> BoardRow | None:
        return self.table.item if isinstance(self.table.item, BoardRow) else None

    def _tabs_of(self, row: BoardRow | None) -> list[Tab]:
        return self.tabs if row and row.session and not row.session.unreadable else [self.conversation]

    @property
    def tab(self) -> Tab:
        return self._chosen if self._chosen in self._tabs_of(self.row) else self.conversation

    @property
    def source(self) -> Source | None:
        return self.tab.source or self.foot.source or super().source

    @property
    def pending_item(self) -> Item | None:
        lists = self._pending.list, self.foot.pending
        return next((pane.item.item for pane in lists if pane.has_focus and pane.item), None)

    @property
    def places(self) -> tuple[str, ...]:
        return (*super().places, self.tab.PLACE) if self.tab.PLACE else super().places

    def shows_whole_request(self) -> bool:
        return self._side.display and self.tab is self.conversation and self.conversation.shows_whole_request

    @contextlib.contextmanager
    def room_below(self, lines: int) -> Iterator[None]:
        covered = max(0, lines - (self.size.height - self._side.region.bottom))
        self._side.styles.padding = (0, 0, covered, 0)
        try:
            yield
        finally:
            self._side.styles.padding = 0

    def labels(self) -> dict[str, str]:
        labels, row = {"sessions-explain": "say why", "sessions-always": "always"}, self.row
        labels |= dict(answers_to(row.request)) if row and row.request else {}
        labels |= {"filter": "search"} if self.conversation.pane.has_focus else {"sessions-open": "read"}
        if self.pending_item:
            labels["new"] = "start it"
        return labels

    def hints(self) -> tuple[str, ...]:
        row = self.row
        if row is None:
            return "new", "brief", "quit"
        return tuple(dict.fromkeys((*self.answer_hints(), *self.tab.hints(), *bars.row_hints(row))))

    # What the user does.

    async def change_standing(
        self,
        change: Callable[[StandingTab], Callable[[Host, Session], Awaitable[None]]],
        *,
        on_line: bool = False,
    ) -> None:
        """A change that works `on_line` waits until the cursor is in sight."""
        if self.tab is not self._standing or not (self.row and self.row.session):
            raise CockpitError("That works on the Standing tab.")
        if on_line and not self._standing.pane.has_focus:
            self.set_focus(self._standing.pane)
            self.cockpit.report("Select the line, and press the key again.")
        else:
            await change(self._standing)(self.cockpit, self.row.session)

    async def do_open(self) -> None:
        if self.conversation.pane.has_focus:
            self.conversation.open_at_cursor()
        else:
            self._read_conversation()

    async def do_search(self) -> None:
        from cockpit.tui.pages.search_box import SearchBox

        self._read_conversation()
        await self.cockpit.push_screen_wait(SearchBox(self.conversation))
        self.conversation.mark("")

    def _read_conversation(self) -> None:
        if self.row is None:
            raise CockpitError("No session is selected.")
        self._turn(self.conversation)
        self.set_focus(self.conversation.pane)

    async def start_filter(self) -> None:
        if self.conversation.pane.has_focus:
            self.act("sessions-search")
        else:
            self.zoom(False)
            await super().start_filter()

    def open(self) -> None:
        if self.foot.fanout.has_focus:
            self.cockpit.perform("fanout")
        else:
            self.cockpit.perform("source" if self.foot.source or self.pending_item else "go")

    def pick(self, row: BoardRow) -> None:
        self._picked, self._awaited = row.key, ""
        if row not in self.table.items:
            self.filter = ""
            self.show()
        if row.request or row.asks:
            self._chosen = self.conversation
        self.table.select(row.key)
        self.conversation.scrollback.to_end()
        self.set_focus(self.tab.pane if self.zoomed else self.table)

    def pick_when_listed(self, key: str) -> None:
        """Select a row as soon as the board has caught up with it."""
        self._awaited, self._chosen, self.filter = key, self.conversation, ""
        self.show()

    def pick_new_session(self, *, is_expected: bool) -> None:
        """While one is expected, the next session that appears is selected, unless the user moves first."""
        self._listed_before = {row.key for row in self.cockpit.whole.sessions} if is_expected else None

    def back(self) -> None:
        self.conversation.scrollback.to_end()
        self.zoom(False)

    def toggle_ended(self) -> None:
        self.show_ended, self._picked = not self.show_ended, ""
        self.show()

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self.show()
        self.set_focus(self.tab.pane if zoomed else self.table)

    def take_key(self, key: str) -> bool:
        if key in ("left", "h", "right", "l"):
            tabs = self._tabs_of(self.row)
            self._turn(tabs[(tabs.index(self.tab) + (1 if key in ("right", "l") else -1)) % len(tabs)])
            return True
        return self.tab.take_key(key) or super().take_key(key)

    async def press(self, event: events.Key) -> bool:
        """The list is short, so its paging keys go to what stands beside it."""
        if event.key in ("pageup", "pagedown") and self.table.has_focus and self._side.display:
            return self.tab.pane.press(event.key)
        return await super().press(event)

    def _turn(self, tab: Tab) -> None:
        had_focus, self._chosen = self.tab.pane.has_focus, tab
        if self.row and not self._side.display:
            self.zoom(True)
        self._show_tab()
        if had_focus:
            self.set_focus(tab.pane)
        self.redraw_keys()

    def on_linked(self, event: Linked) -> None:
        if tab := next((tab for tab in self.tabs if event.link == f"tab:{tab.NAME}"), None):
            self._turn(tab)
        else:
            self.tab.follow(event.link)

    def on_descendant_focus(self) -> None:
        self._show_tab()
        self.redraw_keys()

    def on_line_list_moved(self) -> None:
        self._moved_at, self._listed_before = time.monotonic(), None
        self._show_tab()
        self.redraw_keys()
        if self.cockpit is not self._panes_of:
            self._show_panes()
        if (row := self.row) and row.unread:
            self.set_timer(READ_AFTER, lambda: self._mark_read(row))

    async def _mark_read(self, row: BoardRow) -> None:
        has_stayed = time.monotonic() - self._moved_at >= READ_AFTER - 0.05
        if has_stayed and self.is_current and self._side.display and self.tab is self.conversation:
            await asyncio.to_thread(
                mark_read, self.cockpit.host_of(row).workspace, row.owner, row.answered_at
            )

    def on_resize(self) -> None:
        self.refresh_board()

    # What is drawn.

    def _is_listed(self, row: BoardRow) -> bool:
        visible = self.show_ended or not row.ended or row.process or row.key == self._picked
        return bool(visible) and self.matches(
            row.label, state_words(row)[1], "" if row.session else "unfiled"
        )

    def _workspace_lines(self) -> list[GroupLine]:
        """A workspace gets a line of its own only if it is broken, or has no row to select."""
        lines = []
        for host in self.cockpit.covered if self.cockpit.only else self.cockpit.hosts:
            if host.name and host.failure:
                lines.append(GroupLine(host.name, f"✗ {host.failure}", "alarm"))
            elif host.name and not (
                self.filter or host.board.partial or any(map(self._is_listed, host.board.rows))
            ):
                lines.append(GroupLine(host.name, f"{host.keys['new']} starts work", key=host.name))
        return lines

    def _remarks(self) -> list[GroupLine]:
        board, key = self.cockpit.whole, self.cockpit.keys["ended"]
        lines = []
        if board.partial or board.unread:
            lines.append(
                GroupLine("", f"reading… {1 + (board.unread >> 20)} MB left" if board.unread else "reading…")
            )
        if ended := sum(row.ended for row in board.rows):
            lines.append(GroupLine("", f"{key} {'hides' if self.show_ended else 'shows'} {ended} ended"))
        return lines

    def show(self) -> None:
        board, keys = self.cockpit.whole, self.cockpit.keys
        self.note_requests()
        if (known := self._listed_before) is not None and (
            new := [r for r in board.sessions if r.key not in known]
        ):
            self._awaited, self._chosen, self.filter = new[0].key, self.conversation, ""
        rows, workspaces = list(filter(self._is_listed, board.rows)), self._workspace_lines()
        self._show_panes()
        self._arrange(rows, len(workspaces))
        above = [GroupLine("", f"/{self.filter}", "accent")] if self.filter and rows else []
        listed = [*above, *sessions.grouped(rows, self._room - len(above) - len(workspaces)), *workspaces]
        if rows:
            listed += self._remarks()[: max(0, self._room - len(listed))]
        empty = (_ALL_ENDED if board.rows else _WELCOME).format_map(bars.key_names(keys))
        self.table.show(listed, self.or_no_match(empty))
        if board.row(self._awaited):
            self.table.select(self._awaited)
            self._awaited = ""
        self._show_tab()

    def _show_panes(self) -> None:
        """They hold what is pending in the selected row's workspace."""
        self._panes_of = self.cockpit
        self.foot.show()

    def _show_tab(self) -> None:
        if not self.is_current:
            return
        row, shown = self.row, self.tab
        had_focus = any(tab.pane.has_focus for tab in self.tabs)
        for tab in self.tabs:
            tab.pane.display = row is not None and tab is shown
        if had_focus and not shown.pane.has_focus:
            self.set_focus(shown.pane)
        self._heading.redraw()
        if row:
            shown.show(self.cockpit, row)

    def _arrange(self, rows: list[BoardRow], more: int) -> None:
        """The conversation takes most of the width. In a sidebar it gets what is left below the list."""
        width, height = self.app.size
        wanted = len(rows) + len({row.need for row in rows}) + more + 1
        held = [len(pane.items[:9]) for pane in self.foot.panes]
        if self._arranged == (key := (width, height, wanted, self.zoomed, held, self._panes_of)):
            return
        self._arranged, is_beside = key, width >= _SIDE_BY_SIDE
        self._room = height - _BARS - self.foot.arrange(width, height, hidden=self.zoomed)
        self._side.display = self.zoomed or (
            bool(rows) and (is_beside or self._room - wanted >= _LOWEST_SIDE)
        )
        self.table.display = not self.zoomed
        self._split.set_class(not is_beside, "-stacked")
        self._split.set_class(self.zoomed, "-zoomed")
        self.table.styles.width, self.table.styles.height = "1fr", "1fr"
        if self._side.display and is_beside:
            self.table.styles.width = min(44, 14 + width // 6) + (4 if self.cockpit.name else 0)
        elif self._side.display:
            self.table.styles.height = self._room = wanted
        if self.focused in self.foot.panes and not self.focused.display:
            self.set_focus(self.table)
