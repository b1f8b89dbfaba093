"""A press of a button is carried out once, however many copies of its request arrive."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.responses import Response

_REMEMBERED = 1000


class Presses:
    def __init__(self) -> None:
        self._outcomes: dict[str, asyncio.Future[Response]] = {}
        self.progress: dict[str, str] = {}
        """The latest step of each press that is still being carried out, by the press's id."""

    async def once(self, press: str, work: Callable[[], Awaitable[Response]]) -> Response:
        """A copy waits for the first to finish, and gets its answer. A press with no id is always new."""
        if not press:
            return await work()
        if press not in self._outcomes:
            self._outcomes[press] = asyncio.ensure_future(work())
            if len(self._outcomes) > _REMEMBERED:
                del self._outcomes[next(iter(self._outcomes))]
        shared = await asyncio.shield(self._outcomes[press])
        return Response(shared.body, shared.status_code, media_type=shared.media_type)
