"""The half of Sessions that takes answers, so that a key lands on the request that was in sight."""

import time
from contextlib import AbstractContextManager

from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import NEEDS_YOU, BoardRow
from cockpit.tui.pages.page import Page
from cockpit.tui.views.request import answers_to
from cockpit.tui.views.sessions import waiting_order

_EDITOR = 8
SETTLES_IN = 1.0
"""For this long, a key cannot have been meant for a request that has just come to the front of its row."""


class WithAnswers(Page):
    def __init__(self) -> None:
        super().__init__()
        self._in_front: dict[str, float] = {}
        self._answering: set[str] = set()

    def shows_whole_request(self) -> bool:
        raise NotImplementedError

    def room_below(self, lines: int) -> AbstractContextManager[None]:
        """This keeps the conversation's end in sight above a box that is so many lines high."""
        raise NotImplementedError

    def _move_on(self, answered: BoardRow) -> None:
        """This selects the next thread that waits, unless the user has moved, or this one asks more."""
        app, selected = self.cockpit, self.row
        others = [row for row in app.whole.rows if row.need == NEEDS_YOU and row.key != answered.key]
        waiting = min((row for row in others if not app.is_snoozed(row)), key=waiting_order, default=None)
        if (
            waiting
            and selected
            and selected.key == answered.key
            and not answered.requests[1:]
            and self.is_active
        ):
            if waiting.request:
                # A key that was pressed twice must not answer it unread.
                self._in_front[waiting.request.id] = time.monotonic()
            self.pick(waiting)

    def note_requests(self) -> None:
        now, requests = time.monotonic(), (row.request for row in self.cockpit.whole.rows)
        self._in_front = {r.id: self._in_front.get(r.id, now) for r in requests if r}

    def answer_hints(self) -> tuple[str, ...]:
        row = self.row
        if row and row.request:
            return *(action for action, _ in answers_to(row.request)), "next"
        return ("sessions-reply",) if row and (row.question or row.unread or row.replies) else ()

    async def _answer(self, verb: str) -> None:
        row = self.row
        if not (row and row.request) or row.request.id in self._answering:
            raise CockpitError("The selected session is not asking anything.")
        request = row.request
        if time.monotonic() - self._in_front.get(request.id, time.monotonic()) < SETTLES_IN:
            raise CockpitError("This request has only just appeared. Read it, then press the key again.")
        from cockpit.tui.actions.answer import answer_request

        self._answering.add(request.id)
        try:
            if await answer_request(self.cockpit, row, request, verb, is_read=self.shows_whole_request()):
                self._move_on(row)
        finally:
            self._answering.discard(request.id)

    async def do_allow(self) -> None:
        await self._answer("allow")

    async def do_always(self) -> None:
        await self._answer("always")

    async def do_deny(self) -> None:
        await self._answer("deny")

    async def do_explain(self) -> None:
        await self._answer("explain")

    async def do_reply(self) -> None:
        from cockpit.tui.actions.answer import reply_to

        if (row := self.row) is None:
            raise CockpitError("No session is selected.")
        with self.room_below(_EDITOR):
            has_replied = await reply_to(self.cockpit, row)
        if has_replied and row.asks:
            self._move_on(row)
