"""The box that searches a conversation. It stays open, so that no letter is taken for an action."""

import asyncio

from textual.app import ComposeResult

from cockpit.tui.pages.conversation_tab import ConversationTab
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import Dialog
from cockpit.widgets.spans import Span
from cockpit.widgets.text_line import TextLine

_KEYS = [("enter", "earlier"), ("up", "earlier"), ("down", "later"), ("escape", "close")]


class SearchBox(Dialog[None]):
    def __init__(self, tab: ConversationTab) -> None:
        super().__init__("Search the conversation", _KEYS, "-dock -clear")
        self._tab, self._marked, self._outcome = tab, "", ""
        self._input = TextLine(placeholder="Words, in any thread of the session", compact=True)
        self._note = Drawing(lambda *_: [[Span(f" {self._outcome}", "warn")]], classes="bar")
        self._note.display = False
        self._turn = asyncio.Lock()

    def body(self) -> ComposeResult:
        yield from (self._note, self._input)

    def _say(self, outcome: str) -> None:
        self._outcome, self._note.display = outcome, bool(outcome)
        self._note.redraw()

    def on_input_changed(self) -> None:
        if self._input.value != self._marked:
            self._marked = self._input.value
            self._tab.mark(self._marked)
            self._say("")

    def pressed(self, key: str) -> None:
        self.on_input_changed()
        self.run_worker(self._find(earlier=key != "down"))

    async def _find(self, *, earlier: bool) -> None:
        async with self._turn:
            self._say("Searching…")
            is_found = await self._tab.find(earlier=earlier)
            self._say("" if is_found else f"Nothing {'earlier' if earlier else 'later'} has these words.")
