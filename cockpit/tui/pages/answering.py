"""The half of Sessions that takes answers, so that a key lands on the request that was in sight."""

import time

from cockpit.base.files.errors import CockpitError
from cockpit.tui.pages.page import Page
from cockpit.tui.views.request import request_lines
from cockpit.widgets.reader import Reader

SETTLES_IN = 1.0
"""For this long, a key cannot have been meant for a request that has just come to the front of its row."""


class WithAnswers(Page):
    def __init__(self) -> None:
        super().__init__()
        self.detail = Reader()
        self._in_front: dict[str, float] = {}
        self._answering: set[str] = set()

    def note_requests(self) -> None:
        now, requests = time.monotonic(), (row.request for row in self.cockpit.whole.rows)
        self._in_front = {r.id: self._in_front.get(r.id, now) for r in requests if r}

    def answer_hints(self) -> tuple[str, ...]:
        row = self.row
        if row and row.request and row.request.answerable:
            always = ["sessions-always"] * bool(row.request.asked.rules)
            return "sessions-allow", "sessions-deny", "sessions-explain", *always, "next"
        return ("sessions-reply",) if row and (row.question or row.unread or row.replies) else ()

    async def _answer(self, verb: str) -> None:
        row = self.row
        if not (row and row.request) or row.request.id in self._answering:
            raise CockpitError("The selected session is not asking anything.")
        request, size = row.request, self.detail.size
        if time.monotonic() - self._in_front.get(request.id, time.monotonic()) < SETTLES_IN:
            raise CockpitError("This request has only just appeared. Read it, then press the key again.")
        lines = zip(range(size.height + 1), request_lines(request, max(4, size.width - 2)), strict=False)
        is_read = self.detail.display and self.detail.is_at_top and len(list(lines)) < size.height
        from cockpit.tui.actions.answer import answer_request

        self._answering.add(request.id)
        try:
            await answer_request(self.cockpit, row, request, verb, is_read=is_read)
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

        if self.row is None:
            raise CockpitError("No session is selected.")
        await reply_to(self.cockpit, self.row)
