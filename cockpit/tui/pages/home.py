"""The home page: the sessions, the selected one in detail, and three small live panes."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from cockpit.agents.transcript import Said
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import Bank, BoardRow
from cockpit.core.board.wording import state_words
from cockpit.core.sessions.records import Session
from cockpit.core.triage.records import AgedItem
from cockpit.features.record import STANDING_TAB
from cockpit.tui.host import Host, Source
from cockpit.tui.loader import Loader, SurveyLoader
from cockpit.tui.pages.answering import WithAnswers
from cockpit.tui.pages.standing_tab import HINTS, StandingTab
from cockpit.tui.views import detail, lists, sessions
from cockpit.tui.views.standing import LINK
from cockpit.widgets.line_list import LineList
from cockpit.widgets.messages import Linked
from cockpit.widgets.spans import Line, prose

_WELCOME = """No sessions or threads here yet.

A session is a numbered workstream that lives in one markdown file. A thread is one Claude Code conversation.

Press {new} to make a session, then {resume} to start Claude Code on it. Or run claude in this folder \
as usual: its thread shows up here, and {file} files it.

Press {workspaces} to put your other projects on this board.

To look around first, quit and run: cockpit demo"""
_ALL_ENDED = "Every session has ended. Press {ended} to show them, or {new} to make one."
_SAID, _CHANGES = detail.TABS.index("Last said"), detail.TABS.index("Changes")
_STANDING = detail.TABS.index("Standing")
_LINES_IN_THE_TAB = 2000


def _read_changes(wanted: tuple[Host, str, int]) -> Callable[[int], Iterable[Line]]:
    from cockpit.tui.actions.changes import read_lines
    from cockpit.tui.views.changes import changes_tab

    host, number, _ = wanted
    try:
        changes, lines = read_lines(host, number, _LINES_IN_THE_TAB)
    except CockpitError as error:
        return partial(prose, str(error), role="dim")
    return partial(changes_tab, changes, lines, host.keys["changes"])


class Home(WithAnswers):
    NAME = "sessions"
    ENTER = "go"

    def __init__(self) -> None:
        super().__init__()
        self.show_ended = self.zoomed = False
        self._picked = self._awaited = ""
        self.walked: tuple[str, list[str]] | None = None
        """The row that `next` last selected, and those that were held up then."""
        self._tab = 0
        self._panes_of: Host | None = None
        self._said: SurveyLoader[tuple[str, float], list[Said]] = SurveyLoader(
            lambda: self.cockpit, lambda survey, key: survey.threads.conversation(key[0]), self._show_detail
        )
        self._changes: Loader[tuple[Host, str, int], Callable[[int], Iterable[Line]]] = Loader(
            lambda: self.cockpit, _read_changes, self._show_detail
        )
        self._standing = StandingTab()
        self._arranged: object = None
        self.table: LineList[BoardRow | sessions.GroupLine] = LineList(
            self._draw_row, lambda row: row.key, header=sessions.header
        )
        self.pending: LineList[AgedItem] = LineList(lists.pending_line, lambda p: p.item.id, quiet=True)
        self.fanout: LineList[lists.Density] = LineList(self._draw_density, lambda d: d.owner, quiet=True)
        self.banks: LineList[Bank] = LineList(self._draw_bank, lambda bank: bank, "Live bank log", quiet=True)
        self._bottom = Horizontal(self.pending, self.fanout, self.banks)

    def _draw_row(self, row: BoardRow | sessions.GroupLine, width: int) -> Line:
        if isinstance(row, sessions.GroupLine):
            return sessions.heading_line(row)
        host = self.cockpit.host_of(row)
        return sessions.session_line(row, width, host.board.now, host.board.budget, host.is_snoozed(row))

    def _draw_density(self, density: lists.Density, width: int) -> Line:
        return lists.density_line(density, width, self.board.now, self.board.budget)

    def _draw_bank(self, bank: Bank, width: int) -> Line:
        return lists.bank_line(bank, width, self.board.now)

    def body(self) -> ComposeResult:
        yield Container(self.table, self.detail, classes="split")
        yield self._bottom

    @property
    def row(self) -> BoardRow | None:
        return self.table.item if isinstance(self.table.item, BoardRow) else None

    @property
    def source(self) -> Source | None:
        if self._standing_of and self.detail.has_focus and (line := self._standing.selected):
            return Source(line.session.path, line.line)
        if self.pending.has_focus and (pending := self.pending.item):
            return Source(pending.item.path, pending.item.line)
        if self.banks.has_focus and (bank := self.banks.item):
            return Source(bank.path, bank.line)
        return super().source

    @property
    def _standing_of(self) -> Session | None:
        """The session whose Standing tab is shown."""
        session = self.row.session if self.row and self._tab == _STANDING else None
        return session if session and not session.unreadable else None

    @property
    def places(self) -> tuple[str, ...]:
        return (*super().places, STANDING_TAB) if self._standing_of else super().places

    async def change_standing(
        self,
        change: Callable[[StandingTab], Callable[[Host, Session], Awaitable[None]]],
        *,
        on_line: bool = False,
    ) -> None:
        """A change that works `on_line` waits until the cursor is in sight."""
        if self._standing_of is None:
            raise CockpitError("That works on the Standing tab.")
        if on_line and not self.detail.has_focus:
            self.set_focus(self.detail)
            self.cockpit.report("Select the line, and press the key again.")
        else:
            await change(self._standing)(self.cockpit, self._standing_of)

    def _step_standing(self, lines: int) -> None:
        self.set_focus(self.detail)
        self._standing.step(lines)
        self._show_detail()

    def on_descendant_focus(self) -> None:
        if self._standing_of:
            self._show_detail()

    def hints(self) -> tuple[str, ...]:
        row = self.row
        if row is None:
            return "new", "brief", "quit"
        if row.session is None:
            return *self.answer_hints(), "file", "go", "new", "next", "brief", "filter"
        first = "go" if row.process else "resume"
        own = HINTS if self._standing_of else ()
        usual = (
            first,
            "bank",
            "wrap-up",
            "cycle",
            "view",
            "next",
            "sessions-reply",
            "brief",
            "filter",
            "ended",
            "quit",
        )
        return tuple(dict.fromkeys((*self.answer_hints(), *own, *usual)))

    def open(self) -> None:
        small = self.pending.has_focus or self.banks.has_focus
        self.cockpit.perform("source" if small else "fanout" if self.fanout.has_focus else "go")

    def pick(self, row: BoardRow) -> None:
        self._picked, self._awaited = row.key, ""
        if row not in self.table.items:
            self.filter = ""
            self.show()
        self.table.select(row.key)
        if not self.zoomed:
            self.set_focus(self.table)

    def back(self) -> None:
        self.zoom(False)

    def pick_when_listed(self, key: str) -> None:
        """For a row that the board may not have caught up with yet."""
        self._awaited = key
        self.show()

    def toggle_ended(self) -> None:
        self.show_ended, self._picked = not self.show_ended, ""
        self.show()

    def zoom(self, zoomed: bool, *, last_said: bool = False) -> None:
        self.zoomed, self._tab = zoomed, _SAID if last_said else self._tab
        self.show()
        self.set_focus(self.detail if zoomed else self.table)

    def take_key(self, key: str) -> bool:
        if key not in ("left", "h", "right", "l"):
            return super().take_key(key)
        self._turn(self._tab + (1 if key in ("right", "l") else -1))
        return True

    def _turn(self, tab: int) -> None:
        self._tab = tab % len(detail.TABS)
        if self.detail.size.height < 8:
            self.zoom(True)
        self._show_detail()
        self.redraw_keys()

    def on_linked(self, event: Linked) -> None:
        if event.link.startswith("tab:"):
            self._turn(int(event.link[4:]))
        elif event.link.startswith(LINK) and self._standing.select(event.link.removeprefix(LINK)):
            self._step_standing(0)

    def on_line_list_moved(self) -> None:
        self._show_detail()
        self._caption()
        self.redraw_keys()
        if self.cockpit is not self._panes_of:
            self._show_panes()

    def on_resize(self) -> None:
        self._arrange()
        self.call_after_refresh(self._caption)

    def _is_listed(self, row: BoardRow) -> bool:
        visible = self.show_ended or not row.ended or row.process or row.key == self._picked
        return bool(visible) and self.matches(
            row.label, state_words(row)[1], "" if row.session else "unfiled"
        )

    def _listed(self) -> list[BoardRow | sessions.GroupLine]:
        listed: list[BoardRow | sessions.GroupLine] = []
        for host in self.cockpit.hosts:
            rows = [row for row in host.board.rows if self._is_listed(row)]
            is_empty = not (rows or host.failure or host.board.partial)
            note = host.failure or f"{host.keys['new']} makes a session" * is_empty
            if host.name and (rows or not self.filter):
                listed.append(
                    sessions.GroupLine(host.name, note, bool(host.failure), host.name if is_empty else None)
                )
            listed += rows
        return listed

    def show(self) -> None:
        board = self.cockpit.whole
        self.note_requests()
        empty = (_ALL_ENDED if board.rows else _WELCOME).format_map(self.cockpit.keys)
        self.table.show(self._listed(), self.or_no_match(empty))
        if board.row(self._awaited):
            self.table.select(self._awaited)
            self._awaited = ""
        self._caption()
        self._show_detail()
        self._show_panes()

    def _show_panes(self) -> None:
        """They hold what is pending in the selected row's workspace."""
        board, self._panes_of = self.board, self.cockpit
        items, densities = board.open_items, lists.densities(board.calls)
        gated, stale = (sum(flag in item.flags for item in items) for flag in ("gated", "stale"))
        self.pending.show(items)
        self.pending.caption(f"Triage · {gated} waiting on you, {stale} stale")
        self.fanout.show(densities)
        self.fanout.caption(f"Fan-out · {sum(sum(d.hours) for d in densities)} today")
        self.banks.show(board.banks)
        self._arrange()

    def _caption(self) -> None:
        board = self.cockpit.whole
        if board.partial:
            self.table.caption("Sessions · reading…")
            return
        ended, live = sum(row.ended for row in board.rows), sum(bool(row.process) for row in board.rows)
        title = f"Sessions · {len(board.sessions) - ended} active, {live} live"
        title += f" · reading transcripts, {1 + (board.unread >> 20)} MB left" if board.unread else ""
        hidden = f"{self.cockpit.keys['ended']} {'hides' if self.show_ended else 'shows'} {ended} ended"
        self.table.caption(
            self.titled(title), " · ".join(filter(None, (self.table.position, hidden * bool(ended))))
        )

    def _show_detail(self) -> None:
        board, row, tab, zoomed = self.board, self.row, self._tab, self.zoomed
        if row is None:
            self.detail.caption("")
            self.detail.show(None, lambda _: ())
            return
        tab = tab if row.session or tab == 2 else _SAID
        read = (
            self._changes_of(row)
            if tab == _CHANGES
            else partial(detail.last_said, self._last_said(row) if tab == _SAID else None)
        )
        self.detail.steer = None
        if session := self._standing_of:
            self._standing.show(self.cockpit, session)
            read = self._standing.writer(session, has_focus=self.detail.has_focus)
            self.detail.steer = self._step_standing
        self.detail.caption(
            row.label, "esc back · ← → tabs" if zoomed else f"{self.cockpit.keys['view']} view · ← → tabs"
        )
        self.detail.show(
            (row.key, tab, row.request and row.request.id),
            lambda width: detail.detail(board, row, tab, read, width, full=zoomed),
        )

    def _changes_of(self, row: BoardRow) -> Callable[[int], Iterable[Line]]:
        host, loader = self.cockpit, self._changes
        loader.want((host, row.id, host.edition))
        is_read = loader.key and loader.key[:2] == (host, row.id)
        return (
            loader.value
            if loader.value and is_read
            else partial(prose, loader.failure or "Reading…", role="dim")
        )

    def _last_said(self, row: BoardRow) -> list[Said] | None:
        if row.thread is None:
            return []
        self._said.want((row.thread.id, row.thread.last_active))
        return self._said.value if self._said.key and self._said.key[0] == row.thread.id else None

    def _arrange(self) -> None:
        """The sessions get their rows first; the detail and the panes that hold anything share the rest."""
        width, height = self.app.size
        listed = sum(self.show_ended or not row.ended for row in self.cockpit.whole.rows)
        listed += sum(bool(host.name) for host in self.cockpit.hosts)
        room, wanted = height - 3, listed + 3 if listed else 12
        panes = (self.pending, self.fanout, self.banks)
        held = [pane for pane in panes if pane.items and not self.zoomed][: 3 if width >= 76 else 1]
        filled = 2 + min(7, max(len(pane.items) for pane in held)) if held else 0
        if self._arranged == (key := (width, height, wanted, self.zoomed, held, filled)):
            return
        self._arranged = key
        if width >= 100:
            bottom = min(max(room - wanted, 7 * (room >= 30)), filled)
            self.table.styles.width, self.table.styles.height = min(120, width * 13 // 20), "1fr"
        else:
            spare = room - wanted
            bottom = min(filled, spare - 8) if spare >= 13 else 0
            table = wanted if spare >= 0 else room if room < 24 else room - 8
            self.table.styles.width, self.table.styles.height = "1fr", table if listed else "1fr"
        self.table.display = not self.zoomed
        self.detail.set_class(width < 100 and room - table < 5 and not self.zoomed, "-slim")
        self.detail.display = self.zoomed or (bool(listed) and (width >= 100 or table < room))
        self._bottom.display = bottom >= 3
        self._bottom.styles.height = bottom
        for pane in panes:
            pane.display = pane in held
            if pane.has_focus and not pane.display:
                self.set_focus(self.table)
        self.fanout.styles.width = min(39, width // 4 + 3) if held[1:] else "1fr"
