"""The Standing tab of a session: its cursor, and the keys that add, correct and retire a line."""

import asyncio
from collections.abc import Callable
from functools import partial

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.entry_parts import DECISION, FAILED, GOAL, INSTRUCTION, LOOP
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import StandingLine, what_stands
from cockpit.core.sessions.standing_section import LABELS, TASK
from cockpit.features.record import STANDING_TAB
from cockpit.tui.host import Host, Source
from cockpit.tui.pages.tab import Tab
from cockpit.tui.views.standing import LINK, standing_lines
from cockpit.widgets.dialogs import Ask, Option, Picker
from cockpit.widgets.reader import Reader

_KINDS = {
    INSTRUCTION: "What every later thread is to do, or not to do",
    DECISION: "What was chosen, and why",
    LOOP: "Work that is still owed; it counts as pending",
    FAILED: "What nobody should try again",
    GOAL: "What the session is for",
    TASK: "What the next fresh thread is to start on",
}


class StandingTab(Tab):
    NAME, PLACE = "Standing", STANDING_TAB

    def __init__(self, changed: Callable[[], None]) -> None:
        self._reader = Reader(classes="")
        self._reader.steer = self._steer
        super().__init__(self._reader, changed)
        self._session: Session | None = None
        self._sessions: list[Session] = []
        self.lines: list[StandingLine] = []
        self._cursor = 0
        self._awaited = ""
        self._retired: list[StandingLine] = []

    def hints(self) -> tuple[str, ...]:
        return "standing-add", "standing-correct", "standing-retire"

    @property
    def source(self) -> Source | None:
        line = self.selected if self.pane.has_focus else None
        return Source(line.session.path, line.line) if line else None

    def follow(self, link: str) -> None:
        if link.startswith(LINK) and self.select(link.removeprefix(LINK)):
            self._steer(0)

    def _steer(self, lines: int) -> None:
        self.pane.screen.set_focus(self.pane)
        self.step(lines)
        self.changed()

    def show(self, host: Host, row: BoardRow) -> None:
        if session := row.session:
            self._read(host, session)
            selected = self.selected.id if self.selected and self.pane.has_focus else ""
            self._reader.show(row.key, partial(standing_lines, session, self.lines, selected))

    def _read(self, host: Host, session: Session) -> None:
        sessions = [row.session for row in host.board.rows if row.session]
        if session is not self._session or sessions != self._sessions:
            if self._session is None or self._session.path != session.path:
                self._cursor, self._retired, self.lines = 0, [], []
            before = self.selected.id if self.selected else ""
            self._session, self._sessions, self.lines = session, sessions, what_stands(session, sessions)
            self.step(0)
            self.select(before)
        if self._awaited and self.select(self._awaited):
            self._awaited = ""

    @property
    def selected(self) -> StandingLine | None:
        return self.lines[self._cursor] if self.lines else None

    def select(self, key: str) -> bool:
        found = next((index for index, line in enumerate(self.lines) if line.id == key), None)
        self._cursor = self._cursor if found is None else found
        return found is not None

    def step(self, lines: int) -> None:
        self._cursor = max(0, min(self._cursor + lines, len(self.lines) - 1))

    def _chosen(self) -> StandingLine:
        if self.selected is None:
            raise CockpitError("Nothing stands yet.")
        return self.selected

    async def add(self, host: Host, session: Session) -> None:
        from cockpit.core.actions.standing import add_line

        def find(typed: str) -> list[Option[tuple[str, str]]]:
            return [Option((kind, typed), LABELS[kind], note) for kind, note in _KINDS.items()]

        title = f"Add to what stands in {session.label}"
        if choice := await host.push_screen_wait(
            Picker(title, "Keep prices in pence.", find, classes="-wide")
        ):
            self._awaited = await asyncio.to_thread(add_line, session, *choice, host.builder.clock())
            host.report("Added. The next thread is told.")

    async def correct(self, host: Host, session: Session) -> None:
        from cockpit.core.actions.standing import correct_line

        line = self._chosen()
        ask = Ask(f"Correct: {LABELS[line.kind]}", line.text, replaces=False)
        if (text := await host.push_screen_wait(ask)) and text != line.text:
            self._awaited = await asyncio.to_thread(correct_line, session, line, text, host.builder.clock())
            host.report("Corrected.")

    async def retire(self, host: Host, session: Session) -> None:
        from cockpit.core.actions.standing import retire_lines

        line = self._chosen()
        await asyncio.to_thread(retire_lines, session, [line], host.builder.clock())
        self._retired.append(line)
        host.report(f"Retired “{shorten(line.text, 60)}”. {host.keys['standing-undo']} brings it back.")

    async def undo(self, host: Host, session: Session) -> None:
        from cockpit.core.actions.standing import add_line

        if not self._retired:
            raise CockpitError("You have retired no line here.")
        line = self._retired.pop()
        self._awaited = await asyncio.to_thread(add_line, session, line.kind, line.text, host.builder.clock())
        host.report(f"“{shorten(line.text, 60)}” stands again.")
