"""A page: the way keys become actions on what it has selected."""

import time
from functools import partial

from textual import events

from cockpit.core.board.records import BoardRow
from cockpit.core.triage.records import Item
from cockpit.features.catalog import BY_ID, PAGES, SCREENS
from cockpit.features.record import LOOK, OPEN, Action
from cockpit.tui.host import Source
from cockpit.tui.pages.frame import Frame
from cockpit.widgets.messages import Linked
from cockpit.widgets.scroller import Scroller

_TYPING_PAUSE = 1.5
_BOXES = ("new", "sessions-reply")
"""These open at once, for the user to type on. The box itself guards against a stray sentence."""
_HARMLESS = ("help", "dock", "sessions-open", "triage-mark")
_IN_RUNS = ("triage-close", "triage-keep", "triage-undo", "supervisor-dismiss", "brief-keep", "brief-undo")
"""These work down a list, so their key may be pressed several times in a row."""


def _only_shows(action: Action) -> bool:
    return action.group in (LOOK, OPEN) or action.id in _HARMLESS


def _meant_row(sessions: list[BoardRow], number: str, start: str) -> BoardRow:
    """Typing the selected row's own number again steps on to the next workspace that uses it."""
    here = next((row for row in sessions if row.key == start), None)
    alike = [row for row in sessions if row.id == number and (not row.ended or row is here)]
    if here in alike:
        return alike[(alike.index(here) + 1) % len(alike)]
    rows, workspace = (row for row in sessions if row.id.startswith(number)), here and here.workspace
    return min(rows, key=lambda row: (row.id != number, row.workspace != workspace, row.ended))


class Page(Frame):
    _typed_at = 0.0
    _typed_on = ""
    """This is the key of the row that was selected when the number was begun."""

    @property
    def row(self) -> BoardRow | None:
        """The session that row actions apply to."""
        return None

    @property
    def source(self) -> Source | None:
        """The file behind what is selected."""
        row = self.row
        return Source(row.session.path) if row and row.session else None

    @property
    def pending_item(self) -> Item | None:
        """New work starts from this item, while one is selected."""
        return None

    def open(self) -> None:
        """Enter, or a double click."""
        self.cockpit.perform("source")

    def arrive(self, action: str) -> None:
        """The page was opened by that action, which may be about one thing on it."""

    def back(self) -> None:
        """Escape, once there is no filter left to clear."""
        self.cockpit.perform("sessions")

    async def press(self, event: events.Key) -> bool:
        """Handle a key in full before the next one arrives; False leaves it to the focused widget."""
        printable = event.is_printable and event.key != "space"
        key = event.character if printable and event.character else event.key
        if self.focused is not None and not isinstance(self.focused, Scroller):
            return False
        self._close_filter()
        if key == "escape":
            busy, self.filter, self._number = self.filter or self._number, "", ""
            if busy:
                self.refresh_board()
            else:
                self.back()
            return True
        if self._take_number(key) or (self.focused and self.focused.press(key)):
            return True
        if key == "tab":
            self.focus_next()
            return True
        if key == "shift+tab":
            self.focus_previous()
            return True
        if key == self.cockpit.keys["filter"]:
            await self.start_filter()
            return True
        action = self.keyed.get(key)
        if key in ("h", "l") or (printable and action and action.group == OPEN):
            self.cockpit.typing.note_turn()
        return self.take_key(key)

    def _take_number(self, key: str) -> bool:
        """Digits select a session, and so does a letter that continues the id of one."""
        fresh = time.monotonic() - self._typed_at < _TYPING_PAUSE
        before = self._number if fresh else ""
        sessions = (self.board if self.host else self.cockpit.whole).sessions
        number = (before + key.upper()).lstrip("0")
        is_shared = sum(row.id == before for row in sessions) > 1
        if is_shared and key == before[0] and not any(row.id.startswith(number) for row in sessions):
            before, number = "", key
        rows = [row for row in sessions if row.id.startswith(number)]
        if key.isdecimal() or (before and len(key) == 1 and rows):
            if not before:
                selected = self.row or self.cockpit.home.row
                self._typed_on = selected.key if selected else ""
            self._number, self._typed_at = number, time.monotonic()
            self.set_timer(_TYPING_PAUSE, self._forget_number)
            if rows and number:
                self.pick(_meant_row(sessions, number, self._typed_on))
            self._keys.redraw()
            return True
        if not self._number:
            return False
        self._number = ""
        self._keys.redraw()
        # The key was meant for the number, so it must not fall on whichever row happens to be selected.
        missed = bool(before) and not (self.row and self.row.id.startswith(before))
        if missed:
            self.cockpit.report(f"There is no session {before} here.", ok=False)
        return missed

    def _forget_number(self) -> None:
        if time.monotonic() - self._typed_at >= _TYPING_PAUSE - 0.05:
            self._number = ""
            self._keys.redraw()

    def pick(self, row: BoardRow) -> None:
        """Select a session: on this page if it lists them, else at home."""
        self.cockpit.home.pick(row)
        self.cockpit.perform("sessions")

    def take_key(self, key: str) -> bool:
        if key in ("[", "]"):
            order = list(SCREENS)
            screen = order[(order.index(PAGES[self.NAME].screen) + (1 if key == "]" else -1)) % len(order)]
            self.cockpit.perform(SCREENS[screen][0].id)
            return True
        action = BY_ID["dock"] if key == ":" else self.keyed.get(key)
        guard, is_letter = self.cockpit.typing, len(key) == 1 or key == "space"
        if action is None:
            if is_letter:
                guard.note_stray()
            return False
        if is_letter and action.id in _BOXES:
            guard.note_box()
            self.act(action.id)
        elif is_letter and not _only_shows(action):
            # Few words have a j as their second letter, but "cc", "www" and "aah" begin with one twice.
            hastened_by = ("j", key) if action.id in _IN_RUNS else ("j",)
            guard.hold(partial(self._act_if_still_on, action.id, self.row), hastened_by)
        else:
            self.act(action.id)
        return True

    def _act_if_still_on(self, name: str, row: BoardRow | None) -> None:
        """A key that has waited must not fall on a row or a dialog that came meanwhile."""
        if self.is_active and (self.row and self.row.key) == (row and row.key):
            self.act(name)

    def act(self, name: str) -> None:
        if name == "go":
            self.open()
        else:
            self.cockpit.perform(name)

    def on_linked(self, event: Linked) -> None:
        kind, _, value = event.link.partition(":")
        if kind == "row" and (row := self.cockpit.whole.row(value)):
            if row.workspace == self.cockpit.name:
                self.pick(row)
            else:
                Page.pick(self, row)
        elif not value:
            self.act(kind)

    def on_line_list_chosen(self) -> None:
        self.open()
