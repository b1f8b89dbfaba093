"""The Conversation tab: it follows the selected row's transcript, and reads back as far as is looked at."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cockpit.base.files.paths import stamp
from cockpit.core.board.records import BoardRow
from cockpit.tui.host import Host
from cockpit.tui.loader import Loader
from cockpit.tui.pages.tab import Tab
from cockpit.widgets.scrollback import TO_END, Scrollback
from cockpit.widgets.spans import Line, Span

if TYPE_CHECKING:
    from cockpit.tui.conversation import ShownConversation
    from cockpit.tui.views.conversation import Entry

_LOOK_EVERY = 0.2
"""The board waits for a run of changes to end, so the one transcript in sight is looked at more often."""
_OUTPUT_EVERY, _SCREEN_EVERY = 0.5, 2
_FOOT = "foot"


class _Dialog(NamedTuple):
    """This is what could be learned of a dialog that Cockpit cannot answer."""

    screen: Sequence[str] = ()
    can_install: bool = False


def _read_dialog(wanted: tuple[Host, BoardRow, float]) -> _Dialog:
    from cockpit.core.actions.answer import install_offer
    from cockpit.tui.actions.terminal import dialog_on_screen

    host, row, _ = wanted
    if row.request:
        return _Dialog(can_install=not host.demo and bool(install_offer(host.workspace)))
    return _Dialog(dialog_on_screen(host, row))


def _is_at_a_dialog(row: BoardRow) -> bool:
    """This tells whether the thread waits at something that Cockpit cannot answer."""
    is_held = row.state.live == "needs-you" or row.state.reason == "starting"
    return is_held and row.process is not None and not (row.request and row.request.answerable)


class ConversationTab(Tab):
    """The tab imports its readers and its markdown only after the first screen has been painted."""

    NAME = "Conversation"

    def __init__(self, changed: Callable[[], None], host: Callable[[], Host]) -> None:
        self.scrollback: Scrollback[Entry | None] = Scrollback(
            self._draw, lambda entry: entry.key if entry else _FOOT, self._read_earlier
        )
        super().__init__(self.scrollback, changed)
        self._host = host
        self.shown: ShownConversation | None = None
        self._is_started = False
        self._dialog: Loader[tuple[Host, BoardRow, float], _Dialog] = Loader(host, _read_dialog, changed)

    def start(self) -> None:
        host, self._is_started = self._host(), True
        threading.Thread(target=self._watch, args=(host,), name="conversation", daemon=True).start()
        self.changed()

    def _watch(self, host: Host) -> None:
        before: object = None
        while not host.stopping.wait(_LOOK_EVERY):
            if self.shown and (signs := self._signs(self.shown)) != before:
                before = signs
                host.call_later(self.changed)

    def _signs(self, shown: "ShownConversation") -> object:
        """These differ whenever the conversation may. A command's output and a dialog go by the clock."""
        row, now = shown.row, time.monotonic()
        if _is_at_a_dialog(row):
            tick = now // _SCREEN_EVERY
        else:
            tick = now // _OUTPUT_EVERY if shown.has_running_call else 0
        return row.thread and row.thread.path and stamp(row.thread.path), tick

    def show(self, host: Host, row: BoardRow) -> None:
        if not self._is_started:
            self.scrollback.hold([None])
            return
        from cockpit.tui.conversation import ShownConversation

        shown = self.shown if self.shown and self.shown.row.key == row.key else ShownConversation(row)
        is_new, self.shown = shown is not self.shown, shown
        shown.update(row, host.board.now, self._signs(shown))
        if _is_at_a_dialog(row):
            self._dialog.want((host, row, time.monotonic() // _SCREEN_EVERY))
        self._hold(shown)
        if is_new:
            self.scrollback.to_end()
        else:
            self.scrollback.redraw()

    def _hold(self, shown: "ShownConversation") -> None:
        self.scrollback.hold([*shown.entries, None])

    def _read_earlier(self) -> bool:
        if self.shown and self.shown.read_earlier():
            self._hold(self.shown)
            return True
        return False

    def _draw(self, entry: "Entry | None", width: int) -> Sequence[Line]:
        if self.shown is None:
            return [[Span("Reading…", "dim")]]
        return self.shown.lines_of(entry, width) if entry else self._foot(self.shown.row, width)

    def _foot(self, row: BoardRow, width: int) -> list[Line]:
        from cockpit.tui.views.conversation_foot import remarks, request_box

        host, read = self._host(), self._dialog
        then = read.key[1] if read.key else None
        is_read = then is not None and (then.key, then.state) == (row.key, row.state) and _is_at_a_dialog(row)
        screen, can_install = read.value if is_read and read.value else _Dialog()
        lines = [
            *remarks(host.board, row, host.keys, width),
            *request_box(row, host.keys, width, self.pane.size.height, screen, can_install=can_install),
        ]
        return [[], *lines] if lines and self.shown and self.shown.entries else lines

    @property
    def shows_whole_request(self) -> bool:
        from cockpit.tui.views.conversation_foot import shows_whole

        request, pane = self.shown.row.request if self.shown else None, self.scrollback
        is_in_sight = pane.display and pane.size.height >= 6 and pane.is_at_end
        return bool(request and is_in_sight and shows_whole(request, pane.text_width, pane.size.height))

    def hints(self) -> tuple[str, ...]:
        return ("sessions-open", "filter") if self.pane.has_focus else ()

    def take_key(self, key: str) -> bool:
        if key in ("home", "g") and self.pane.has_focus:
            self._host().run_worker(self._to_beginning())
            return True
        return False

    def follow(self, link: str) -> None:
        from cockpit.tui.views.conversation import OPEN

        if link == TO_END:
            self.scrollback.to_end()
        elif link.startswith(OPEN) and self.shown:
            self.scrollback.stay()
            self.shown.opened ^= {link.removeprefix(OPEN)}
            self.scrollback.redraw()

    def open_at_cursor(self) -> None:
        self.follow(next((span.link for span in self.scrollback.line_at_cursor if span.link), ""))

    async def _to_beginning(self) -> None:
        if shown := self.shown:
            await shown.read_back_to(None, self._host().in_own_thread)
            if shown is self.shown and shown.entries:
                self._hold(shown)
                self.scrollback.reveal(shown.entries[0].key, 0)

    def mark(self, words: str) -> None:
        """This marks the words wherever they are in sight, and starts the next search from the end."""
        if self.shown:
            self.shown.sought, self.shown.found = words, ""
            self.scrollback.redraw()

    async def find(self, *, earlier: bool) -> bool:
        """This goes to the next block that has the marked words, and says whether there was one."""
        shown = self.shown
        if not (shown and shown.sought):
            return False
        if earlier and not shown.next_match(earlier=True):
            await shown.read_back_to(shown.sought, self._host().in_own_thread)
        if shown is not self.shown or not (entry := shown.next_match(earlier=earlier)):
            return False
        self._hold(shown)
        self.scrollback.reveal(entry.key, shown.open_match(entry, self.scrollback.text_width))
        return True
